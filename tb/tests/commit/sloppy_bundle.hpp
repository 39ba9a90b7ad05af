// Programs that end in one vector operation, written by someone who is right most of the time.
#pragma once

#include <cstdint>
#include <string>

#include "isa/tables.hpp"

namespace pto::test {

// Each choice of type, shape, layout, size, binding and register is wrong now and then, so some
// programs are legal, and many break several rules at once. The sources are loaded from the symbol
// `data`, which the caller fills.
std::string sloppy_bundle(isa::TileOp op, uint64_t seed);

}  // namespace pto::test
