// What the special functions should give, by MPFR, with no help from the model.
#pragma once

#include <array>
#include <string>

#include "sw/numeric/encode.hpp"

namespace pto::test {

using Function = isa::VectorFunction;
using Type = isa::DataType;
using isa::Rounding;

struct Case {
  Function function;
  Type type;
  uint64_t a;
  uint64_t b = 0;
  Rounding rounding = Rounding::kRNE;
};

std::string describe(const Case& c);

struct Format {
  Type type;
  int exponent_bits;
  int fraction_bits;
  int padding;
  uint64_t nan;  // the profile's canonical one

  [[nodiscard]] int bits() const { return 1 + exponent_bits + fraction_bits; }
  [[nodiscard]] int bias() const { return (1 << (exponent_bits - 1)) - 1; }

  [[nodiscard]] double decode(uint64_t element) const;
  // Truncated towards zero, for a value in the normal range.
  [[nodiscard]] uint64_t encode(double value) const;
};

inline constexpr std::array kFormats{
    Format{Type::kFP64, 11, 52, 0, 0x7ff8000000000000},
    Format{Type::kFP32, 8, 23, 0, 0x7fc00000},
    Format{Type::kTF32, 8, 10, 13, 0x7fc00000},
    Format{Type::kHF32, 8, 11, 12, 0x7fc00000},
    Format{Type::kFP16, 5, 10, 0, 0x7e00},
    Format{Type::kBF16, 8, 7, 0, 0x7fc0},
    Format{Type::kE4M3, 4, 3, 0, 0x7f},
    Format{Type::kE5M2, 5, 2, 0, 0x7e},
};

struct Accuracy {
  bool value_right;      // correctly rounded, down to the sign of a zero and the bits of a NaN
  numeric::Flags flags;  // of the correctly rounded result
  double ulps;           // from the exact result; infinite for a wrong result that is not finite
};

// For RNE, RTZ, RTM and RTP.
Accuracy accuracy_of(const Format& format, const Case& c, uint64_t result);

// How far value * 2^-point is from a constant, in units of 2^-point.
double error_in_log2e(numeric::Uint128 value, int point);
double error_in_factor_log(numeric::Uint128 value, int point, int k);  // ln(1 + 2^-k)
// The coefficient of this order in the series of 2^t about t.
double error_in_coefficient(numeric::Uint128 value, int point, double t, int order);

}  // namespace pto::test
