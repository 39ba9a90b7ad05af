#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "tb/verify/board/device.hpp"

namespace pto::rig {

// The ULX3S's top level, from the flat netlist of ECP5 cells that Yosys writes as JSON. Anything
// that it cannot simulate exactly is an InputError, which begins with `file_name`.
std::unique_ptr<Device> make_netlist_board(std::string_view text, const std::string& file_name);

}  // namespace pto::rig
