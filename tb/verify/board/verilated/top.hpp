#pragma once

#include <cstdint>
#include <memory>

#include "tb/verify/board/device.hpp"

namespace pto::rig {

// The RTL of the ULX3S's top level. Registers and RAMs start with contents that the seed chooses.
std::unique_ptr<Device> make_verilated_board(uint64_t seed);

}  // namespace pto::rig
