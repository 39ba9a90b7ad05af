// What an element function must give, worked out with MPFR and from lists of the narrow formats'
// values. It uses the model's types and none of its arithmetic.
#pragma once

#include "sw/model/element.hpp"

namespace pto::element {

// The fields of a float, as the hardware profile gives them. HiF8 and E8M0 have only the last two.
struct Fields {
  int exponent_bits = 0;
  int fraction_bits = 0;
  int bias = 0;
  int padding = 0;
  bool infinity = false;
  uint64_t nan = 0;  // the canonical one, if there is any

  [[nodiscard]] int sign_bit() const { return exponent_bits + fraction_bits + padding; }
};

Fields fields_of(isa::DataType type);

numeric::Element expected(const model::ElementOperation& operation, uint64_t a, uint64_t b,
                          uint64_t c);

}  // namespace pto::element
