// Legal programs that keep many bundles in flight on a small piece of memory, so that hands wrap,
// storage is reused, and transfers overlap each other and the scalar core's accesses.
#pragma once

#include <cstdint>
#include <string>

#include "tb/sim/config.hpp"

namespace pto::test {

// The program works on the symbol `arena`, and ends with `ending` and then an ebreak.
std::string random_program(const sim::Config& config, uint64_t seed, unsigned steps,
                           const std::string& ending = "");

}  // namespace pto::test
