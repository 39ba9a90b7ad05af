// An unpacked number of any element type: sign, integer significand and exponent. Decoding
// produces one, the model's arithmetic works on them without rounding, and encoding rounds one.
#pragma once

#include <bit>
#include <cstdint>

namespace pto::numeric {

__extension__ using Uint128 = unsigned __int128;

// A host type that holds every element exactly, including the 64-bit integers.
using Number = long double;

// A finite value is significand * 2^exponent. The lowest bit may be a sticky bit, if it is at least
// three places below the last bit that the destination keeps.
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

  // The exponent of the leading one of a finite, non-zero value.
  [[nodiscard]] int leading() const {
    const auto high = static_cast<uint64_t>(significand >> 64);
    return exponent + (high != 0 ? 127 - std::countl_zero(high)
                                 : 63 - std::countl_zero(static_cast<uint64_t>(significand)));
  }
};

}  // namespace pto::numeric
