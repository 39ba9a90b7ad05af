#pragma once

#include <optional>

#include "sw/tileop/api/target.hpp"
#include "sw/tileop/lower/flow.hpp"

namespace pto::tileop {

struct OutOfReach {
  uint32_t variable;
  uint32_t write;
  uint32_t statement;
  bool paths_differ;  // otherwise newer tiles push it out
};

// Given the destinations' hands, names every source, and adds fillers where paths would otherwise
// disagree on a name. This is exact, so the choice of hands need not be.
std::optional<OutOfReach> settle_ages(const Flow& flow, const Target& target);

}  // namespace pto::tileop
