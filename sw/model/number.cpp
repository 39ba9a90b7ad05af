#include "sw/model/number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <vector>

#include "sw/model/bits.hpp"

namespace pto::model {
namespace {

using isa::DataType;
using isa::Rounding;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

[[noreturn]] void refuse(DataType type, std::string_view action) {
  throw std::logic_error(fmt::format("the model cannot {} {}", action, name(type)));
}

// A sign, a biased exponent and a fraction, with subnormals.
struct Binary {
  unsigned exponent_bits;
  unsigned fraction_bits;

  [[nodiscard]] int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] unsigned sign_bit() const { return exponent_bits + fraction_bits; }

  // As if every exponent were finite.
  [[nodiscard]] double finite(uint32_t bits) const {
    const auto exponent = static_cast<int>(field(bits, fraction_bits, exponent_bits));
    const uint64_t hidden = exponent == 0 ? 0 : uint64_t{1} << fraction_bits;
    const double magnitude =
        std::ldexp(hidden | field(bits, 0, fraction_bits),
                   std::max(exponent, 1) - bias() - static_cast<int>(fraction_bits));
    return field(bits, sign_bit(), 1) ? -magnitude : magnitude;
  }

  [[nodiscard]] double ieee(uint32_t bits) const {
    if (field(bits, fraction_bits, exponent_bits) != ones(exponent_bits)) return finite(bits);
    if (field(bits, 0, fraction_bits) != 0) return kNan;
    return field(bits, sign_bit(), 1) ? -kInfinity : kInfinity;
  }
};

constexpr Binary kFp32{8, 23};
constexpr Binary kFp16{5, 10};
constexpr Binary kBf16{8, 7};

// After the sign, a prefix says how many bits the exponent has: its own sign, then its magnitude
// without the leading one.
double decode_hif8(uint32_t bits) {
  const double sign = field(bits, 7, 1) ? -1 : 1;
  const uint64_t body = field(bits, 0, 7);
  if (body == 0) return sign < 0 ? kNan : 0;
  if (body == 0x6f) return sign * kInfinity;
  if (body < 8) return std::ldexp(sign, static_cast<int>(body) - 23);
  const auto exponent_bits = static_cast<unsigned>(body < 32 ? body / 16 : body / 32 + 1);
  const unsigned fraction_bits = std::min(5 - exponent_bits, 3U);
  int exponent = 0;
  if (exponent_bits > 0) {
    const unsigned stored = exponent_bits - 1;
    exponent = static_cast<int>(uint64_t{1} << stored | field(body, fraction_bits, stored));
    if (field(body, fraction_bits + stored, 1)) exponent = -exponent;
  }
  const uint64_t significand = uint64_t{1} << fraction_bits | field(body, 0, fraction_bits);
  return sign * std::ldexp(significand, exponent - static_cast<int>(fraction_bits));
}

// The positive codes that overflow and NaNs give. E4M3 has no infinity, and gives its NaN.
struct Limits {
  uint32_t largest;
  uint32_t infinity;
  uint32_t nan;
};

Limits limits(DataType type) {
  switch (type) {
    case DataType::kFP32:
      return {0x7f7fffff, 0x7f800000, kCanonicalNan};
    case DataType::kFP16:
      return {0x7bff, 0x7c00, 0x7e00};
    case DataType::kBF16:
      return {0x7f7f, 0x7f80, 0x7fc0};
    case DataType::kE4M3:
      return {0x7e, 0x7f, 0x7f};
    case DataType::kHiF8:
      return {0x6e, 0x6f, 0x80};
    default:
      refuse(type, "round to");
  }
}

uint32_t with_sign(DataType type, bool negative, uint32_t magnitude) {
  return static_cast<uint32_t>(negative) << (element_bits(type) - 1) | magnitude;
}

// The rounding mode has no say: even towards zero, overflow gives an infinity.
Encoded overflow(DataType type, bool negative, bool saturate) {
  const Limits limit = limits(type);
  if (saturate) return {with_sign(type, negative, limit.largest), kOverflow};
  return {with_sign(type, negative && limit.infinity != limit.nan, limit.infinity), kOverflow};
}

// Tininess is judged before rounding.
Flags rounding_flags(bool exact, bool tiny) {
  if (exact) return 0;
  return tiny ? kUnderflow : kInexact;
}

Encoded encode_binary(DataType type, Binary format, double value, Control control) {
  const int least = 1 - format.bias();
  const int exponent = std::max(std::ilogb(value), least);
  const double scaled = std::ldexp(value, static_cast<int>(format.fraction_bits) - exponent);
  const double rounded = round_to_integer(scaled, control.rounding);
  // The hidden bit, and any carry out of the fraction, add to the exponent.
  const uint64_t magnitude = (static_cast<uint64_t>(exponent - least) << format.fraction_bits) +
                             static_cast<uint64_t>(std::abs(rounded));
  if (magnitude > limits(type).largest) return overflow(type, value < 0, control.saturate);
  return {with_sign(type, value < 0, static_cast<uint32_t>(magnitude)),
          rounding_flags(rounded == scaled, std::ilogb(value) < least)};
}

struct Rung {
  double value;
  uint32_t code;
};

// The finite magnitudes of an 8-bit type, rising. A rung's place and its code have the same parity.
std::vector<Rung> make_ladder(DataType type) {
  std::vector<Rung> ladder;
  for (uint32_t code = 0; code < 0x80; ++code) {
    const double value = decode(type, code);
    if (std::isfinite(value)) ladder.push_back({value, code});
  }
  std::sort(ladder.begin(), ladder.end(), [](Rung a, Rung b) { return a.value < b.value; });
  return ladder;
}

// Unlike the wider types, these overflow before rounding, and never round to -0.
Encoded encode_fp8(DataType type, const std::vector<Rung>& ladder, double value, Control control) {
  constexpr size_t kLeastNormal = 8;
  const double magnitude = std::abs(value);
  if (magnitude > ladder.back().value) return overflow(type, value < 0, control.saturate);
  const auto above = std::partition_point(ladder.begin(), ladder.end(),
                                          [&](Rung rung) { return rung.value < magnitude; });
  const bool exact = above->value == magnitude;
  auto place = static_cast<double>(above - ladder.begin());
  if (!exact) {
    // Rounding needs to know only the side of the midpoint.
    const double middle = (above[-1].value + above->value) / 2;
    place -= 0.5;
    if (magnitude != middle) place += magnitude > middle ? 0.25 : -0.25;
  }
  const double rounded = round_to_integer(std::copysign(place, value), control.rounding);
  return {with_sign(type, rounded < 0, ladder[static_cast<size_t>(std::abs(rounded))].code),
          rounding_flags(exact, magnitude < ladder[kLeastNormal].value)};
}

struct Range {
  double least;
  double most;
};

Range range(DataType type) {
  const auto count = static_cast<double>(uint64_t{1} << element_bits(type));
  const double least = info(type).kind == isa::NumberKind::kSigned ? -count / 2 : 0;
  return {least, least + count - 1};
}

uint32_t wrap(DataType type, double whole) {
  const auto low = static_cast<int64_t>(std::fmod(whole, 0x1p32));
  return static_cast<uint32_t>(field(static_cast<uint64_t>(low), 0, element_bits(type)));
}

Encoded encode_integer(DataType type, double value, Control control) {
  const auto [least, most] = range(type);
  const double rounded = round_to_integer(value, control.rounding);
  const double clamped = std::clamp(rounded, least, most);
  return {wrap(type, control.saturate ? clamped : rounded),
          clamped != rounded ? kOverflow : rounding_flags(rounded == value, false)};
}

// What an invalid conversion gives.
uint32_t indefinite(DataType type) {
  const auto [least, most] = range(type);
  return wrap(type, least < 0 ? least : most);
}

}  // namespace

double decode(DataType type, uint32_t bits) {
  switch (type) {
    case DataType::kFP32:
      return std::bit_cast<float>(bits);
    case DataType::kTF32:
      return std::bit_cast<float>(bits & 0xffffe000);
    case DataType::kHF32:
      return std::bit_cast<float>(bits & 0xfffff000);
    case DataType::kFP16:
      return kFp16.ieee(bits);
    case DataType::kBF16:
      return kBf16.ieee(bits);
    case DataType::kHiF8:
      return decode_hif8(bits);
    case DataType::kE4M3:
      return field(bits, 0, 7) == 0x7f ? kNan : Binary{4, 3}.finite(bits);
    case DataType::kE5M2:
      return Binary{5, 2}.ieee(bits);
    case DataType::kE3M2:
      return Binary{3, 2}.finite(bits);
    case DataType::kE2M3:
      return Binary{2, 3}.finite(bits);
    case DataType::kE2M1X2:
      return Binary{2, 1}.finite(bits);
    case DataType::kE1M2X2:
    case DataType::kHiF4X2:
      return Binary{1, 2}.finite(bits) / 2;
    case DataType::kE8M0:
      return bits == 0xff ? kNan : std::ldexp(1, static_cast<int>(bits) - 127);
    case DataType::kS32:
    case DataType::kS16:
    case DataType::kS8:
    case DataType::kS4X2:
      return static_cast<double>(sign_extend(bits, element_bits(type)));
    case DataType::kU32:
    case DataType::kU16:
    case DataType::kU8:
    case DataType::kU4X2:
      return static_cast<double>(field(bits, 0, element_bits(type)));
    default:
      refuse(type, "decode");
  }
}

double decode_fp19(uint64_t bits) {
  return std::bit_cast<float>(static_cast<uint32_t>(field(bits, 0, 19) << 13));
}

double round_to_integer(double value, Rounding rounding) {
  const double lower = std::floor(value);
  if (lower == value) return value;
  const double middle = lower + 0.5;
  const bool lower_is_odd = (static_cast<int64_t>(lower) & 1) != 0;
  bool up = false;
  switch (rounding) {
    case Rounding::kRNONE:
    case Rounding::kRNE:
      up = value > middle || (value == middle && lower_is_odd);
      break;
    case Rounding::kRTZ:
      up = value < 0;
      break;
    case Rounding::kRTM:
      up = false;
      break;
    case Rounding::kRTP:
      up = true;
      break;
    case Rounding::kRNA:
      up = value > middle || (value == middle && value > 0);
      break;
    case Rounding::kRTO:
      up = !lower_is_odd;
      break;
    case Rounding::kRHB:
      up = value >= middle;
      break;
  }
  return up ? lower + 1 : lower;
}

Encoded encode(DataType type, double value, Control control) {
  if (value == 0) return {};
  if (!is_float(type)) return encode_integer(type, value, control);
  static const std::vector<Rung> kE4m3 = make_ladder(DataType::kE4M3);
  static const std::vector<Rung> kHif8 = make_ladder(DataType::kHiF8);
  switch (type) {
    case DataType::kFP32:
      return encode_binary(type, kFp32, value, control);
    case DataType::kFP16:
      return encode_binary(type, kFp16, value, control);
    case DataType::kBF16:
      return encode_binary(type, kBf16, value, control);
    case DataType::kE4M3:
      return encode_fp8(type, kE4m3, value, control);
    case DataType::kHiF8:
      return encode_fp8(type, kHif8, value, control);
    default:
      refuse(type, "round to");
  }
}

Encoded encode_nan(DataType type, bool signalling, bool saturate) {
  if (!is_float(type)) return {saturate ? 0 : indefinite(type), kInvalid};
  return {saturate ? 0 : limits(type).nan, signalling ? kInvalid : 0};
}

Encoded encode_infinity(DataType type, bool negative, bool saturate) {
  if (!is_float(type)) {
    if (!saturate) return {indefinite(type), kInvalid};
    return {wrap(type, negative ? range(type).least : range(type).most), kOverflow};
  }
  Encoded result = overflow(type, negative, saturate);
  if (std::isinf(decode(type, result.bits))) result.flags = 0;
  return result;
}

uint32_t negative_zero(DataType type) { return with_sign(type, type != DataType::kHiF8, 0); }

}  // namespace pto::model
