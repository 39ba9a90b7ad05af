// The programs that are measured. A matmul is the kernel that `pto matmul` runs for that problem.
#pragma once

#include <string>

#include "sw/kernels/attention.hpp"
#include "sw/kernels/matmul.hpp"
#include "tb/sim/config.hpp"
#include "tb/sim/run.hpp"

namespace pto::bench {

// With seeded inputs that keep every sum finite.
sim::Program matmul_program(const sim::Config& config, const kernels::Matmul& problem);
sim::Program attention_program(const sim::Config& config, const kernels::Attention& problem);

// `body` runs `count` times after `setup`. It may use a0 and a1, which start at address `data`,
// of `data_bytes`, and at 0.
sim::Program loop_program(const std::string& setup, const std::string& body, unsigned count,
                          uint64_t data_bytes);

// In lockstep unless the options say otherwise. Throws if the run does not end well.
sim::Counters counters_of(sim::Program& program, sim::Options options);

}  // namespace pto::bench
