// Holds what a program was built for against a configuration.
#pragma once

#include "sw/elf/declaration.hpp"
#include "tb/sim/config.hpp"
#include "tb/sim/run.hpp"

namespace pto::sim {

// An InputError that names a suitable configuration, unless this one is.
void check_requirements(const elf::Requirements& needs, const Config& config,
                        const Options& options);

}  // namespace pto::sim
