// Finds the data races that lockstep cannot. The model takes the order of the PEs from the RTL, so
// the two can agree on a result that another order would change.
#pragma once

#include "tb/sim/config.hpp"
#include "tb/sim/run.hpp"

namespace pto::sim {

// Runs the model from the memory `start`, with the PEs in three different orders. If a run ends
// with another memory than `program`, the outcome becomes a mismatch. A kernel that may depend on
// the order by design is skipped: one that uses atomics or the cycle counter, or whose PEs share a
// word by scalar accesses.
void check_order(const Program& program, const std::vector<uint8_t>& start, const Config& config,
                 Outcome& outcome);

}  // namespace pto::sim
