// What the bits of an element mean, and how a value is rounded to an element.
//
// Values are doubles. One holds any element of up to 32 bits exactly, and also its product with
// another, with an MX scale or with an FP19 parameter, so nothing rounds but where it says.
#pragma once

#include <cstdint>

#include "isa/tables.hpp"

namespace pto::model {

using Flags = unsigned;
inline constexpr Flags kInvalid = 1U << code(isa::NumericFlag::kNV);
inline constexpr Flags kInexact = 1U << code(isa::NumericFlag::kNX);
inline constexpr Flags kOverflow = 1U << code(isa::NumericFlag::kOF) | kInexact;
inline constexpr Flags kUnderflow = 1U << code(isa::NumericFlag::kUF) | kInexact;

struct Encoded {
  uint32_t bits = 0;  // zero above the element's width
  Flags flags = 0;

  bool operator==(const Encoded&) const = default;
};

struct Control {
  isa::Rounding rounding = isa::Rounding::kRNE;  // RNONE rounds as RNE
  bool saturate = false;
};

constexpr unsigned element_bits(isa::DataType type) { return 1U << info(type).bits_log2; }
constexpr bool is_float(isa::DataType type) { return info(type).kind == isa::NumberKind::kFloat; }

inline constexpr uint32_t kCanonicalNan = 0x7fc00000;

constexpr bool is_signalling_nan(uint32_t fp32) {
  return (fp32 & kCanonicalNan) == 0x7f800000 && (fp32 & 0x3fffff) != 0;
}

// For any type of up to 32 bits. Reserved bits are ignored.
double decode(isa::DataType type, uint32_t bits);

// An FP19 is the upper 19 bits of an FP32.
double decode_fp19(uint64_t bits);

// To a whole number.
double round_to_integer(double value, isa::Rounding rounding);

// A finite value as an integer of up to 32 bits, FP32, FP16, BF16, E4M3 or HiF8. Zero becomes +0.
Encoded encode(isa::DataType type, double value, Control control);

// A NaN or an infinity as one of those types.
Encoded encode_nan(isa::DataType type, bool signalling, bool saturate);
Encoded encode_infinity(isa::DataType type, bool negative, bool saturate);

// HiF8 has only one zero.
uint32_t negative_zero(isa::DataType type);

}  // namespace pto::model
