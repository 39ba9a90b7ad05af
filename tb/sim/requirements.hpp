// Checks a program's declared requirements, such as its tile storage, against a configuration.
#pragma once

#include "sw/elf/declaration.hpp"
#include "tb/sim/backend.hpp"

namespace pto::sim {

// An InputError that names a suitable configuration, unless the backend's meets them.
void check_requirements(const elf::Requirements& needs, const Backend& backend);

}  // namespace pto::sim
