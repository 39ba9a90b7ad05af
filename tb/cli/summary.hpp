// Prints a run's outcome on standard output, as text or as JSON.
#pragma once

#include <nlohmann/json.hpp>

#include "tb/sim/backend.hpp"

namespace pto::cli {

// `compared` has an object for each --expect.
void print_json(const sim::Outcome& outcome, const sim::Backend& backend,
                const nlohmann::json& compared, const std::vector<std::string>& warnings);
void print_summary(const sim::Outcome& outcome, const sim::Backend& backend,
                   const nlohmann::json& compared, const std::vector<std::string>& warnings);

// Where the CUBE's cycles went, as whole lines.
std::string describe_account(const sim::Outcome& outcome);

}  // namespace pto::cli
