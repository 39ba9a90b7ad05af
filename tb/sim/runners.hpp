// The ways in which run() proceeds, and what they have in common.
#pragma once

#include "sw/model/machine.hpp"
#include "tb/sim/config.hpp"
#include "tb/sim/run.hpp"

namespace pto::sim {

// Each gives kFault for an overrun and kOk for any halt, whose fault run() then judges.
Outcome run_model(Program& program, const Options& options);
Outcome run_rtl(Program& program, const Options& options);
Outcome run_board(Program& program, const Options& options);

model::Config model_config(const Config& config);

// The same, with a record of reads if the run's checks need one.
model::Config model_config(const Config& config, const Options& options);

// Why a run was given up.
std::string limit_reached(uint64_t max_cycles);
inline constexpr std::string_view kEndlessLoop =
    "the kernel never ends: it keeps returning to the same PC, registers and memory";

}  // namespace pto::sim
