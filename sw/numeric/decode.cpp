#include "sw/numeric/decode.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "sw/base/bits.hpp"

namespace pto::numeric {
namespace {

using isa::DataType;
using isa::FloatCoding;
using Kind = Exact::Kind;

static_assert(std::numeric_limits<Number>::digits >= 64);

Exact normalised(bool negative, uint64_t significand, int exponent) {
  if (significand == 0) return {.negative = negative};
  const int zeros = std::countr_zero(significand);
  return {Kind::kFinite, negative, significand >> zeros, exponent + zeros};
}

// After the sign, a prefix gives the width of the exponent field. That field is a sign and a
// magnitude whose leading one is implicit. Codes 1 to 7 are the subnormals, all powers of two.
Exact unpack_hif8(uint64_t bits) {
  constexpr const auto& kFormat = float_format(DataType::kHiF8);
  const bool negative = field(bits, 7, 1) != 0;
  const uint64_t magnitude = field(bits, 0, 7);
  if (magnitude == 0) return {negative ? Kind::kQuietNan : Kind::kFinite};
  if (magnitude == kFormat.infinity) return {Kind::kInfinite, negative};
  if (magnitude < 8)
    return {Kind::kFinite, negative, 1, static_cast<int>(magnitude) - kFormat.bias};
  const auto exponent_bits =
      static_cast<unsigned>(magnitude < 32 ? magnitude / 16 : magnitude / 32 + 1);
  const unsigned fraction_bits = std::min(5 - exponent_bits, 3U);
  int exponent = 0;
  if (exponent_bits > 0) {
    const unsigned stored = exponent_bits - 1;
    exponent = static_cast<int>(uint64_t{1} << stored | field(magnitude, fraction_bits, stored));
    if (field(magnitude, fraction_bits + stored, 1)) exponent = -exponent;
  }
  return normalised(negative, uint64_t{1} << fraction_bits | field(magnitude, 0, fraction_bits),
                    exponent - static_cast<int>(fraction_bits));
}

Exact unpack_e8m0(uint64_t bits) {
  constexpr const auto& kFormat = float_format(DataType::kE8M0);
  const auto biased = static_cast<int>(field(bits, 0, kFormat.exponent_bits));
  if (biased == kFormat.nan) return {Kind::kQuietNan};
  return {.significand = 1, .exponent = biased - kFormat.bias};
}

// A sign, a biased exponent and a fraction, with subnormals.
inline Exact unpack_binary(const isa::FloatFormatInfo& format, uint64_t bits) {
  const unsigned sign_bit = format.exponent_bits + format.fraction_bits;
  const bool negative = field(bits, format.padding + sign_bit, 1) != 0;
  const uint64_t magnitude = field(bits, format.padding, sign_bit);
  if (magnitude > format.largest) {
    if (magnitude == format.infinity) return {Kind::kInfinite, negative};
    return {magnitude >= format.nan ? Kind::kQuietNan : Kind::kSignallingNan};
  }
  const auto biased = static_cast<int>(magnitude >> format.fraction_bits);
  const uint64_t hidden = static_cast<uint64_t>(biased != 0) << format.fraction_bits;
  return normalised(negative, hidden | field(magnitude, 0, format.fraction_bits),
                    std::max(biased, 1) - format.bias - format.fraction_bits);
}

}  // namespace

Exact unpack(DataType type, uint64_t bits) {
  const isa::FloatFormatInfo& format = float_format(type);
  if (format.coding == FloatCoding::kTapered) return unpack_hif8(bits);
  if (format.coding == FloatCoding::kPower) return unpack_e8m0(bits);
  if (format.coding != FloatCoding::kInteger) return unpack_binary(format, bits);
  const unsigned width = element_bits(type);
  const bool negative = is_signed_integer(type) && field(bits, width - 1, 1) != 0;
  return {.negative = negative, .significand = field(negative ? -bits : bits, 0, width)};
}

Exact unpack(double value) {
  return unpack_binary(float_format(DataType::kFP64), std::bit_cast<uint64_t>(value));
}

double decode(DataType type, uint64_t bits) {
  const isa::FloatFormatInfo& format = float_format(type);
  if (format.coding == FloatCoding::kInteger) {
    const unsigned width = element_bits(type);
    return is_signed_integer(type) ? static_cast<double>(sign_extend(bits, width))
                                   : static_cast<double>(field(bits, 0, width));
  }
  // The host's own formats are faster, and keep a NaN's sign and payload.
  if (type == DataType::kFP64) return std::bit_cast<double>(bits);
  if (format.fraction_bits + format.padding == float_format(DataType::kFP32).fraction_bits) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits >> format.padding << format.padding));
  }
  const Exact value = unpack(type, bits);
  if (value.is_nan()) return std::numeric_limits<double>::quiet_NaN();
  const double magnitude =
      value.is_infinite() ? std::numeric_limits<double>::infinity()
                          : std::ldexp(static_cast<uint32_t>(value.significand), value.exponent);
  return value.negative ? -magnitude : magnitude;
}

Number decode_wide(DataType type, uint64_t bits) {
  if (type == DataType::kS64) return static_cast<Number>(static_cast<int64_t>(bits));
  return type == DataType::kU64 ? static_cast<Number>(bits) : decode(type, bits);
}

double decode_fp19(uint64_t bits) {
  return decode(DataType::kTF32, bits << float_format(DataType::kTF32).padding);
}

}  // namespace pto::numeric
