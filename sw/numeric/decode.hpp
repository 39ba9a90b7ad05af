// Decodes the bits of an element of any type, by the formats in isa/types.tbl. Reserved bits, and
// bits above the element, are ignored.
#pragma once

#include <cstdint>

#include "sw/isa/types.hpp"
#include "sw/numeric/exact.hpp"

namespace pto::numeric {

// A float's significand has no trailing zeros.
Exact unpack(isa::DataType type, uint64_t bits);
Exact unpack(double value);

// Exact for every type but S64 and U64, which need decode_wide().
double decode(isa::DataType type, uint64_t bits);
Number decode_wide(isa::DataType type, uint64_t bits);

// FP19, the format of quantisation scales and ReLU slopes, is a TF32 without its padding.
double decode_fp19(uint64_t bits);

}  // namespace pto::numeric
