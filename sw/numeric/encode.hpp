// Rounds a number to an element of any type, by the formats in isa/types.tbl.
#pragma once

#include <cstdint>
#include <optional>

#include "sw/isa/types.hpp"
#include "sw/numeric/exact.hpp"

namespace pto::numeric {

// The numeric status flags. Overflow and underflow are also inexact.
using Flags = unsigned;
inline constexpr Flags kInvalid = 1U << code(isa::NumericFlag::kNV);
inline constexpr Flags kInexact = 1U << code(isa::NumericFlag::kNX);
inline constexpr Flags kOverflow = 1U << code(isa::NumericFlag::kOF) | kInexact;
inline constexpr Flags kUnderflow = 1U << code(isa::NumericFlag::kUF) | kInexact;

struct Control {
  isa::Rounding rounding = isa::Rounding::kRNE;  // RNONE rounds as RNE
  bool saturate = false;
};

struct Element {
  uint64_t bits = 0;  // zero above the element's width
  Flags flags = 0;

  bool operator==(const Element&) const = default;
};

// Converts as the vector unit does: as in IEEE 754, with tininess detected after rounding. A
// signalling NaN represents an invalid operation, and sets NV.
Element round_to(isa::DataType type, const Exact& value, Control control = {});

inline uint64_t one_of(isa::DataType type) { return round_to(type, {.significand = 1}).bits; }

// Converts a user's number, to nearest with ties to even. Nothing if it is out of range, if it is a
// NaN or an infinity that the type lacks, or if an integer type or E8M0 cannot hold it exactly.
std::optional<uint64_t> encode(isa::DataType type, Number number);

// The same for an integer of `width` bits, but sign-extended to 64 bits.
std::optional<uint64_t> encode_integer(unsigned width, bool is_signed, Number number);

// The magnitude of a finite value in units of 2^place, rounded. Only its low 128 bits are kept.
struct Units {
  Uint128 count = 0;
  bool inexact = false;
};
Units round_to_units(const Exact& value, int place, isa::Rounding rounding);

double round_to_integer(double value, isa::Rounding rounding);

// The exponent of the smallest normal value. HiF8's normal range is symmetric.
constexpr int min_exponent(const isa::FloatFormatInfo& format) {
  return format.coding == isa::FloatCoding::kTapered ? -format.max_exponent : 1 - format.bias;
}

}  // namespace pto::numeric
