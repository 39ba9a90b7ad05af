// Exact numbers, between the elements that a vector operation reads and the one that it writes.
// They round as IEEE 754 does, which the matrix operations (number.hpp) do not.
#pragma once

#include <cstdint>

#include "sw/model/number.hpp"

namespace pto::model {

__extension__ using Uint128 = unsigned __int128;

struct Element {
  uint64_t bits = 0;  // zero above the element's width
  Flags flags = 0;

  bool operator==(const Element&) const = default;
};

// If finite, significand * 2^exponent. What does not fit may stand as a 1 in the lowest bit, if
// that is three places or more below the last that the destination keeps.
struct Exact {
  enum class Kind : uint8_t { kFinite, kInfinite, kQuietNan, kSignallingNan };

  Kind kind = Kind::kFinite;
  bool negative = false;    // never for an unpacked NaN
  Uint128 significand = 0;  // below 2^127
  int exponent = 0;

  [[nodiscard]] bool is_finite() const { return kind == Kind::kFinite; }
  [[nodiscard]] bool is_infinite() const { return kind == Kind::kInfinite; }
  [[nodiscard]] bool is_nan() const { return !is_finite() && !is_infinite(); }
  [[nodiscard]] bool is_signalling() const { return kind == Kind::kSignallingNan; }
  [[nodiscard]] bool is_zero() const { return is_finite() && significand == 0; }

  // The exponent of the leading one of a finite number other than zero.
  [[nodiscard]] int leading() const;
};

// For any type. Reserved bits, and bits above the element, are ignored.
Exact unpack(isa::DataType type, uint64_t bits);

// To any type. A signalling NaN stands for an invalid operation, and sets NV.
Element round_to(isa::DataType type, const Exact& value, Control control = {});

// The magnitude of a finite value in units of 2^place, rounded. Only its low 128 bits are kept.
struct Units {
  Uint128 count = 0;
  bool inexact = false;
};
Units round_to_units(const Exact& value, int place, isa::Rounding rounding);

inline uint64_t one_of(isa::DataType type) { return round_to(type, {.significand = 1}).bits; }

}  // namespace pto::model
