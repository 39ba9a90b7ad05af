#include "sw/model/exact.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "sw/model/bits.hpp"

namespace pto::model {
namespace {

using isa::DataType;
using isa::Rounding;
using Kind = Exact::Kind;

// The codes are those of a positive value, without the reserved bits below them.
struct Format {
  unsigned sign_bit;
  int fraction_bits;
  int least_normal;  // an exponent
  uint64_t largest;
  uint64_t infinity = 0;  // if there is one
  uint64_t nan = 0;       // likewise
  unsigned padding = 0;
};

constexpr Format ieee(unsigned exponent_bits, unsigned fraction_bits, unsigned padding = 0) {
  const uint64_t infinity = ones(exponent_bits) << fraction_bits;
  return {exponent_bits + fraction_bits,
          static_cast<int>(fraction_bits),
          2 - (1 << (exponent_bits - 1)),
          infinity - 1,
          infinity,
          infinity | uint64_t{1} << (fraction_bits - 1),
          padding};
}

// For the floats that have a sign.
Format format_of(DataType type) {
  switch (type) {
    case DataType::kFP64:
      return ieee(11, 52);
    case DataType::kFP32:
      return ieee(8, 23);
    case DataType::kTF32:
      return ieee(8, 10, 13);
    case DataType::kHF32:
      return ieee(8, 11, 12);
    case DataType::kFP16:
      return ieee(5, 10);
    case DataType::kBF16:
      return ieee(8, 7);
    case DataType::kE5M2:
      return ieee(5, 2);
    case DataType::kE4M3:
      return {7, 3, -6, 0x7e, 0, 0x7f};
    case DataType::kHiF8:  // with the fraction of its outermost binades
      return {7, 1, -15, 0x6e, 0x6f, 0x80};
    case DataType::kE3M2:
      return {5, 2, -2, 0x1f};
    case DataType::kE2M3:
      return {5, 3, 0, 0x1f};
    case DataType::kE2M1X2:
      return {3, 1, 0, 0x7};
    default:
      return {3, 2, 0, 0x7};
  }
}

// How the part that is cut off compares with half a unit.
enum class Rest : uint8_t { kNothing, kBelowHalf, kHalf, kAboveHalf };

bool rounds_away(Rest rest, bool odd, bool negative, Rounding rounding) {
  if (rest == Rest::kNothing) return false;
  switch (rounding) {
    case Rounding::kRTZ:
      return false;
    case Rounding::kRTM:
      return negative;
    case Rounding::kRTP:
      return !negative;
    case Rounding::kRTO:
      return !odd;
    case Rounding::kRNA:
      return rest != Rest::kBelowHalf;
    case Rounding::kRHB:
      return rest == Rest::kHalf ? !negative : rest == Rest::kAboveHalf;
    default:
      return rest == Rest::kHalf ? odd : rest == Rest::kAboveHalf;
  }
}

struct Cut {
  Uint128 count;
  Rest rest;
};

Cut cut_at(const Exact& value, int place) {
  const int drop = place - value.exponent;
  if (value.significand == 0 || drop <= -128) return {0, Rest::kNothing};
  if (drop <= 0) return {value.significand << -drop, Rest::kNothing};
  if (drop >= 128) return {0, Rest::kBelowHalf};
  const Uint128 count = value.significand >> drop;
  const Uint128 rest = value.significand - (count << drop);
  const Uint128 half = Uint128{1} << (drop - 1);
  if (rest == 0) return {count, Rest::kNothing};
  if (rest == half) return {count, Rest::kHalf};
  return {count, rest < half ? Rest::kBelowHalf : Rest::kAboveHalf};
}

Element round_to_integer_type(DataType type, const Exact& value, Control control) {
  const uint64_t mask = ones(element_bits(type));
  const bool is_signed = info(type).kind == isa::NumberKind::kSigned;
  const uint64_t most = is_signed ? mask >> 1 : mask;
  const uint64_t least = mask - most;  // both its magnitude and its code
  const uint64_t limit = value.negative ? least : most;
  if (value.is_zero()) return {};
  if (value.is_finite() && value.leading() < 64) {
    const auto [count, inexact] = round_to_units(value, 0, control.rounding);
    const auto low = static_cast<uint64_t>(count);
    if (count <= limit) return {(value.negative ? -low : low) & mask, inexact ? kInexact : 0};
  }
  if (!control.saturate) return {is_signed ? least : most, kInvalid};
  return value.is_nan() ? Element{0, kInvalid} : Element{limit, kOverflow};
}

// It is the logarithm that is rounded, and its range is checked first.
Element round_to_e8m0(const Exact& value, Control control) {
  constexpr int kBias = 127;
  constexpr uint64_t kNan = 0xff;
  if (value.is_nan() || value.is_zero() || value.negative) return {kNan, kInvalid};
  const Element overflow{control.saturate ? kNan - 1 : kNan, kOverflow};
  if (value.is_infinite()) return overflow;
  const int floor = value.leading();
  const bool exact = (value.significand & (value.significand - 1)) == 0;
  if (floor < -kBias) return {control.saturate ? 0 : kNan, kUnderflow};
  if (floor + !exact > kBias) return overflow;
  if (exact) return {static_cast<uint64_t>(floor + kBias), 0};
  // No logarithm is halfway, so a quarter or three stand for its fraction.
  const bool upper = (value.significand * value.significand >> (2 * (floor - value.exponent))) > 1;
  const double rounded = round_to_integer(floor + (upper ? 0.75 : 0.25), control.rounding);
  return {static_cast<uint64_t>(rounded + kBias), kInexact};
}

// The code of a rounded magnitude, unless it overflows.
struct Magnitude {
  uint64_t code = 0;
  bool inexact = false;
  bool overflows = false;
};

Magnitude round_binary(const Format& format, const Exact& value, Rounding rounding) {
  const int exponent = std::max(value.leading(), format.least_normal);
  const auto [count, inexact] = round_to_units(value, exponent - format.fraction_bits, rounding);
  // The hidden bit, and any carry out of the fraction, add to the exponent.
  const Uint128 code =
      (static_cast<Uint128>(exponent - format.least_normal) << format.fraction_bits) + count;
  return {static_cast<uint64_t>(code), inexact, code > format.largest};
}

// Neighbouring values have codes of alternating parity, so it is the code that is odd or even.
Magnitude round_hif8(const Exact& value, Rounding rounding) {
  static const std::map<double, uint64_t> kCodes = [] {
    std::map<double, uint64_t> codes;
    for (uint32_t code = 0; code < 0x80; ++code) codes[decode(DataType::kHiF8, code)] = code;
    return codes;
  }();
  const int exponent = std::max(value.leading(), -22);
  if (exponent > 15) return {.overflows = true};
  const int distance = std::abs(exponent);
  const int place = exponent - (distance <= 3) - (distance <= 7) - (distance <= 15);
  const auto [count, rest] = cut_at(value, place);
  auto rung = kCodes.lower_bound(std::ldexp(static_cast<double>(count), place));
  if (std::isinf(rung->first)) return {.overflows = true};
  if (rounds_away(rest, rung->second % 2 != 0, value.negative, rounding)) ++rung;
  return {rung->second, rest != Rest::kNothing, std::isinf(rung->first)};
}

// Whether it stays below the least normal when rounded as if the exponent had no lower bound.
bool is_tiny(const Format& format, const Exact& value, Rounding rounding) {
  if (value.leading() >= format.least_normal) return false;
  const int place = value.leading() - format.fraction_bits;
  const Exact rounded{.significand = round_to_units(value, place, rounding).count,
                      .exponent = place};
  return rounded.leading() < format.least_normal;
}

Element round_to_float(DataType type, const Exact& value, Control control) {
  const Format format = format_of(type);
  const uint64_t nan = format.nan << format.padding;
  const auto with_sign = [&](uint64_t code) -> uint64_t {
    if (code == 0 && type == DataType::kHiF8) return 0;
    return (static_cast<uint64_t>(value.negative) << format.sign_bit | code) << format.padding;
  };
  const auto beyond = [&](bool clamp) -> Element {
    if (clamp || control.saturate || nan == 0) return {with_sign(format.largest), kOverflow};
    if (format.infinity == 0) return {nan, kOverflow};
    return {with_sign(format.infinity), value.is_infinite() ? 0 : kOverflow};
  };

  if (value.is_nan()) {
    return {control.saturate ? 0 : nan, value.is_signalling() || nan == 0 ? kInvalid : 0};
  }
  if (value.is_infinite()) return beyond(false);
  if (value.is_zero()) return {with_sign(0), 0};
  const auto [code, inexact, overflows] = type == DataType::kHiF8
                                              ? round_hif8(value, control.rounding)
                                              : round_binary(format, value, control.rounding);
  if (overflows) {
    return beyond(!rounds_away(Rest::kAboveHalf, true, value.negative, control.rounding));
  }
  if (!inexact) return {with_sign(code), 0};
  // The ISA gives the 4-bit floats no subnormals, and so no tininess.
  const bool tiny = element_bits(type) > 4 && is_tiny(format, value, control.rounding);
  return {with_sign(code), tiny ? kUnderflow : kInexact};
}

}  // namespace

int Exact::leading() const {
  const auto high = static_cast<uint64_t>(significand >> 64);
  return exponent + (high != 0 ? 127 - std::countl_zero(high)
                               : 63 - std::countl_zero(static_cast<uint64_t>(significand)));
}

Exact unpack(DataType type, uint64_t bits) {
  const unsigned width = element_bits(type);
  bits &= ones(width);
  if (!is_float(type)) {
    const bool negative = info(type).kind == isa::NumberKind::kSigned && bits >> (width - 1) != 0;
    return {.negative = negative, .significand = negative ? -bits & ones(width) : bits};
  }
  const double value =
      width == 64 ? std::bit_cast<double>(bits) : decode(type, static_cast<uint32_t>(bits));
  if (std::isinf(value)) return {Kind::kInfinite, value < 0};
  if (std::isnan(value)) {
    // Where there are signalling NaNs, they lack a bit of the canonical one.
    const uint64_t quiet = round_to(type, {Kind::kQuietNan}).bits;
    return {(bits & quiet) == quiet ? Kind::kQuietNan : Kind::kSignallingNan};
  }
  if (value == 0) return {.negative = std::signbit(value)};
  const auto wide = std::bit_cast<uint64_t>(value);
  const auto biased = static_cast<int>(field(wide, 52, 11));
  const uint64_t significand = field(wide, 0, 52) | static_cast<uint64_t>(biased != 0) << 52;
  const int zeros = std::countr_zero(significand);
  return {Kind::kFinite, value < 0, significand >> zeros, std::max(biased, 1) - 1075 + zeros};
}

Units round_to_units(const Exact& value, int place, Rounding rounding) {
  const auto [count, rest] = cut_at(value, place);
  return {count + rounds_away(rest, count % 2 != 0, value.negative, rounding),
          rest != Rest::kNothing};
}

Element round_to(DataType type, const Exact& value, Control control) {
  if (type == DataType::kE8M0) return round_to_e8m0(value, control);
  if (is_float(type)) return round_to_float(type, value, control);
  return round_to_integer_type(type, value, control);
}

}  // namespace pto::model
