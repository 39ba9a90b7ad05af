// Range checks of a call's scalar arguments. Types are checked at compile time, in schema/.
#pragma once

#include <optional>
#include <string>

#include "sw/tileop/api/call.hpp"

namespace pto::tileop {

// Why the core would be sure to fault on a call whose types are right. Run-time values pass.
std::optional<std::string> illegal_value(const Signature& call, const Arguments& arguments);

}  // namespace pto::tileop
