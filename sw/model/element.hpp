// The arithmetic of one element of a vector operation, for every type.
#pragma once

#include <cstdint>

#include "sw/model/number.hpp"

namespace pto::model {

struct ElementOperation {
  isa::VectorFunction function = isa::VectorFunction::kCopy;
  isa::DataType source = isa::DataType::kFP32;
  // Differs from the source only in Convert, Quant, Dequant and a widening floating Sub.
  isa::DataType destination = source;
  // Integer arithmetic ignores it. RNONE is RTZ where Convert takes a float to an integer.
  Control control{};
  isa::Comparison comparison = isa::Comparison::kEQ;
};

// The functions from Copy to Dequant. Bits above an operand's type are ignored, and so are reserved
// bits, except by Copy and Select.
//
//   Fma      a * b + c
//   Compare  1 or 0
//   Select   a if bit 0 of c is set, otherwise b
//   Quant    a * b + c, with the FP32 scale b and the zero point c
//   Dequant  (a - c) * b, likewise
//
// Whether the flags are recorded is up to the tile operation.
Element evaluate(const ElementOperation& operation, uint64_t a, uint64_t b = 0, uint64_t c = 0);

}  // namespace pto::model
