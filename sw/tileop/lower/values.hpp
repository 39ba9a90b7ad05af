// The checks of a call that need its arguments, and so wait until it is recorded.
#pragma once

#include <optional>
#include <string>

#include "sw/tileop/api/call.hpp"

namespace pto::tileop {

// Why the core would be sure to fault on a call whose types are right. Run-time values pass.
std::optional<std::string> illegal_value(const Signature& call, const Arguments& arguments);

}  // namespace pto::tileop
