#include "sw/numeric/encode.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "sw/base/bits.hpp"
#include "sw/numeric/decode.hpp"

namespace pto::numeric {
namespace {

using isa::DataType;
using isa::FloatCoding;
using isa::Rounding;
using Format = isa::FloatFormatInfo;

// How the discarded part compares with half a unit.
enum class Remainder : uint8_t { kZero, kBelowHalf, kHalf, kAboveHalf };

inline bool rounds_away(Remainder remainder, bool odd, bool negative, Rounding rounding) {
  if (remainder == Remainder::kZero) return false;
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
      return remainder != Remainder::kBelowHalf;
    case Rounding::kRHB:
      return remainder == Remainder::kHalf ? !negative : remainder == Remainder::kAboveHalf;
    default:
      return remainder == Remainder::kHalf ? odd : remainder == Remainder::kAboveHalf;
  }
}

struct Truncated {
  Uint128 count;
  Remainder remainder;
};

inline Truncated truncate(const Exact& value, int place) {
  const int drop = place - value.exponent;
  if (value.significand == 0 || drop <= -128) return {0, Remainder::kZero};
  if (drop <= 0) return {value.significand << -drop, Remainder::kZero};
  if (drop >= 128) return {0, Remainder::kBelowHalf};
  const Uint128 count = value.significand >> drop;
  const Uint128 remainder = value.significand - (count << drop);
  const Uint128 half = Uint128{1} << (drop - 1);
  if (remainder == 0) return {count, Remainder::kZero};
  if (remainder == half) return {count, Remainder::kHalf};
  return {count, remainder < half ? Remainder::kBelowHalf : Remainder::kAboveHalf};
}

Element round_to_integer_type(DataType type, const Exact& value, Control control) {
  const uint64_t mask = ones(element_bits(type));
  const bool is_signed = is_signed_integer(type);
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

// E8M0 rounds the base-2 logarithm, after checking its range.
Element round_to_e8m0(const Exact& value, Control control) {
  constexpr int kBias = float_format(DataType::kE8M0).bias;
  constexpr uint64_t kNan = float_format(DataType::kE8M0).nan;
  if (value.is_nan() || value.is_zero() || value.negative) return {kNan, kInvalid};
  const Element overflow{control.saturate ? kNan - 1 : kNan, kOverflow};
  if (value.is_infinite()) return overflow;
  const int floor = value.leading();
  const bool exact = (value.significand & (value.significand - 1)) == 0;
  if (floor < -kBias) return {control.saturate ? 0 : kNan, kUnderflow};
  if (floor + !exact > kBias) return overflow;
  if (exact) return {static_cast<uint64_t>(floor + kBias), 0};
  // The logarithm is never a tie, so 0.25 or 0.75 can replace its fraction.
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
  const int exponent = std::max(value.leading(), min_exponent(format));
  const auto [count, inexact] = round_to_units(value, exponent - format.fraction_bits, rounding);
  // The hidden bit, and any carry out of the fraction, add to the exponent.
  const Uint128 code =
      (static_cast<Uint128>(exponent - min_exponent(format)) << format.fraction_bits) + count;
  return {static_cast<uint64_t>(code), inexact, code > format.largest};
}

// HiF8's fraction is narrower the further the exponent is from zero.
int fraction_bits_at(const Format& format, int exponent) {
  if (format.coding != FloatCoding::kTapered) return format.fraction_bits;
  const int distance = std::abs(exponent);
  return (distance <= 3) + (distance <= 7) + (distance <= 15);
}

// Adjacent values have codes of alternating parity, so ties go by the parity of the code.
Magnitude round_hif8(const Exact& value, Rounding rounding) {
  static constexpr const Format& kFormat = float_format(DataType::kHiF8);
  // The code of each power of two, by its biased exponent.
  static const auto kPowers = [] {
    std::array<uint8_t, kFormat.bias + kFormat.max_exponent + 1> codes{};
    for (uint8_t code = 1; code < 0x80; ++code) {
      const Exact power = unpack(DataType::kHiF8, code);
      const int biased = power.exponent + kFormat.bias;
      if (power.significand == 1) codes.at(static_cast<size_t>(biased)) = code;
    }
    return codes;
  }();
  const int exponent = std::max(value.leading(), 1 - kFormat.bias);
  if (exponent > kFormat.max_exponent) return {.overflows = true};
  const int fraction_bits = fraction_bits_at(kFormat, exponent);
  const auto code_of = [&](Uint128 count) -> uint64_t {
    const auto fraction = static_cast<uint64_t>(count % (1U << fraction_bits));
    const int carry = count >> fraction_bits > 1;
    const int biased = exponent + carry + kFormat.bias;
    return count == 0 ? 0 : kPowers.at(static_cast<size_t>(biased)) + fraction;
  };
  const auto [count, remainder] = truncate(value, exponent - fraction_bits);
  uint64_t code = code_of(count);
  if (code != kFormat.infinity && rounds_away(remainder, code % 2 != 0, value.negative, rounding)) {
    code = code_of(count + 1);
  }
  return {code, remainder != Remainder::kZero, code == kFormat.infinity};
}

// Tininess after rounding: the value is below the normal range even when it is rounded with an
// unbounded exponent.
bool is_tiny(const Format& format, const Exact& value, Rounding rounding) {
  if (value.leading() >= min_exponent(format)) return false;
  const int place = value.leading() - fraction_bits_at(format, min_exponent(format));
  const Exact rounded{.significand = round_to_units(value, place, rounding).count,
                      .exponent = place};
  return rounded.leading() < min_exponent(format);
}

inline Element round_to_float(const Format& format, const Exact& value, Control control) {
  const bool tapered = format.coding == FloatCoding::kTapered;
  const int sign_bit = format.exponent_bits + format.fraction_bits;
  const uint64_t nan = format.nan << format.padding;
  const auto with_sign = [&](uint64_t code) -> uint64_t {
    if (code == 0 && tapered) return 0;  // HiF8 has only one zero
    const uint64_t sign = uint64_t{value.negative} << sign_bit;
    return (sign | code) << format.padding;
  };
  const auto overflow = [&](bool clamp) -> Element {
    if (clamp || control.saturate || nan == 0) return {with_sign(format.largest), kOverflow};
    if (format.infinity == 0) return {nan, kOverflow};
    return {with_sign(format.infinity), value.is_infinite() ? 0 : kOverflow};
  };

  if (value.is_nan()) {
    return {control.saturate ? 0 : nan, value.is_signalling() || nan == 0 ? kInvalid : 0};
  }
  if (value.is_infinite()) return overflow(false);
  if (value.is_zero()) return {with_sign(0), 0};
  const auto [code, inexact, overflows] =
      tapered ? round_hif8(value, control.rounding) : round_binary(format, value, control.rounding);
  if (overflows) {
    return overflow(!rounds_away(Remainder::kAboveHalf, true, value.negative, control.rounding));
  }
  if (!inexact) return {with_sign(code), 0};
  // The ISA gives the 4-bit floats no subnormals, and so no tininess.
  const bool tiny = sign_bit >= 4 && is_tiny(format, value, control.rounding);
  return {with_sign(code), tiny ? kUnderflow : kInexact};
}

// Rounding the result to a narrower type gives the same as rounding `number` directly.
double round_to_odd(Number number) {
  const auto near = static_cast<double>(number);
  if (near == number || std::isnan(near) || std::bit_cast<uint64_t>(near) % 2 != 0) return near;
  return std::nexttoward(near, number);
}

}  // namespace

Units round_to_units(const Exact& value, int place, Rounding rounding) {
  const auto [count, remainder] = truncate(value, place);
  return {count + rounds_away(remainder, count % 2 != 0, value.negative, rounding),
          remainder != Remainder::kZero};
}

Element round_to(DataType type, const Exact& value, Control control) {
  const Format& format = float_format(type);
  if (format.coding == FloatCoding::kInteger) return round_to_integer_type(type, value, control);
  if (format.coding == FloatCoding::kPower) return round_to_e8m0(value, control);
  return round_to_float(format, value, control);
}

double round_to_integer(double value, Rounding rounding) {
  if (!(std::abs(value) < 0x1p52)) return value;
  const auto whole = static_cast<int64_t>(value);
  const double fraction = std::abs(value - static_cast<double>(whole));
  if (fraction == 0) return value;
  const Remainder remainder = fraction == 0.5  ? Remainder::kHalf
                              : fraction < 0.5 ? Remainder::kBelowHalf
                                               : Remainder::kAboveHalf;
  const int64_t step = rounds_away(remainder, whole % 2 != 0, value < 0, rounding);
  return static_cast<double>(value < 0 ? whole - step : whole + step);
}

std::optional<uint64_t> encode_integer(unsigned width, bool is_signed, Number number) {
  const Number span = Number{1} + ones(width);
  const Number least = is_signed ? -span / 2 : 0;
  if (number != std::trunc(number) || number < least || number >= least + span) return std::nullopt;
  return number < 0 ? -static_cast<uint64_t>(-number) : static_cast<uint64_t>(number);
}

std::optional<uint64_t> encode(DataType type, Number number) {
  if (!is_float(type)) {
    const auto bits = encode_integer(element_bits(type), is_signed_integer(type), number);
    return bits ? std::optional(*bits & ones(element_bits(type))) : bits;
  }
  if (type == DataType::kFP64) return std::bit_cast<uint64_t>(static_cast<double>(number));
  const Format& format = float_format(type);
  if (std::isnan(number) && format.nan != 0) return format.nan << format.padding;
  // HiF8's range ends halfway to the next value, taking the step to be that below its largest.
  constexpr Number kHif8Limit = 0x1.2p15;
  if (type == DataType::kHiF8 && std::isfinite(number) && std::abs(number) >= kHif8Limit) {
    return std::nullopt;
  }
  const auto [bits, flags] = round_to(type, unpack(round_to_odd(number)));
  const bool refused =
      type == DataType::kE8M0 ? flags != 0 : flags == kOverflow || flags == kInvalid;
  return refused ? std::nullopt : std::optional(bits);
}

}  // namespace pto::numeric
