// In the build with probes, sim::run sends every run through here, so that any test adds its bins
// to the counts that its process leaves.
#pragma once

#include "tb/sim/run.hpp"

namespace pto::coverage {

bool is_recorded(const sim::Options& options);
sim::Outcome run_recorded(sim::Program& program, sim::Options options);

}  // namespace pto::coverage
