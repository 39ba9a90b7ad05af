// Division, remainder, roots, exp and log of one element. docs/maintainers/special.md has the
// algorithms, and docs/numerics.md the special values.
#pragma once

#include <cstdint>

#include "sw/model/number.hpp"

namespace pto::model {

// ExpDif is not among them: it is a Sub, then an Exp.
constexpr bool is_special(isa::VectorFunction function) {
  return function == isa::VectorFunction::kExp ||
         info(function).engine == isa::FunctionEngine::kIterative;
}

// Div and Rem take a and b, of a floating or an integer type; the rest take a float a. An integer
// divided by zero gives zero. Exp, Log and Rsqrt round to nearest whatever the mode.
//
// Whether the flags are recorded is up to the operation.
Element special(isa::VectorFunction function, isa::DataType type, uint64_t a, uint64_t b = 0,
                isa::Rounding rounding = isa::Rounding::kRNE);

}  // namespace pto::model
