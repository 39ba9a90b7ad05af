#include "sw/tileop/api/element.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "sw/tileop/lower/recording.hpp"
#include "sw/tileop/schema/tile_type.hpp"

namespace pto::tileop {
namespace {

using isa::DataType;

struct Format {
  DataType type;
  int exponent_bits;
  int fraction_bits;
};

constexpr std::array<Format, 7> kFormats{{{DataType::kFP32, 8, 23},
                                          {DataType::kTF32, 8, 10},
                                          {DataType::kHF32, 8, 11},
                                          {DataType::kFP16, 5, 10},
                                          {DataType::kBF16, 8, 7},
                                          {DataType::kE4M3, 4, 3},
                                          {DataType::kE5M2, 5, 2}}};

std::optional<uint64_t> encode_float(const Format& format, double number) {
  const int width = element_bits(format.type);
  const int reserved = width - 1 - format.exponent_bits - format.fraction_bits;
  const uint64_t largest = info(format.type).pad_max >> reserved;
  const bool has_infinity = format.type != DataType::kE4M3;

  uint64_t magnitude = largest + 1;
  if (std::isnan(number)) {
    return (magnitude | uint64_t{1} << (format.fraction_bits - 1)) << reserved;
  }
  if (std::isinf(number)) {
    if (!has_infinity) return std::nullopt;
  } else {
    const int least = 2 - (1 << (format.exponent_bits - 1));
    const int exponent = number == 0 ? least : std::max(least, std::ilogb(number));
    const double units =
        std::nearbyint(std::ldexp(std::abs(number), format.fraction_bits - exponent));
    // The leading one, and a carry out of the fraction, add to the exponent field.
    magnitude = (static_cast<uint64_t>(exponent - least) << format.fraction_bits) +
                static_cast<uint64_t>(units);
    if (magnitude > largest) return std::nullopt;
  }
  return magnitude << reserved | (std::signbit(number) ? uint64_t{1} << (width - 1) : 0);
}

std::optional<uint64_t> encode_integer(DataType type, double number, bool bitwise) {
  const double half = std::ldexp(1, element_bits(type) - 1);
  const bool is_signed = info(type).kind == isa::NumberKind::kSigned;
  const double least = is_signed || bitwise ? -half : 0;
  const double limit = is_signed && !bitwise ? half : 2 * half;
  if (number != std::trunc(number) || number >= limit || number < least) return std::nullopt;
  return number < 0 ? static_cast<uint64_t>(static_cast<int64_t>(number))
                    : static_cast<uint64_t>(number);
}

void require_numbers(DataType type, Site site) {
  if (!takes_numbers(type)) {
    fail(site, fmt::format("a number is not converted to {}; use from_bits", name(type)));
  }
}

bool is_float(DataType type) { return info(type).kind == isa::NumberKind::kFloat; }

}  // namespace

bool takes_numbers(DataType type) {
  if (!is_float(type)) return element_bits(type) >= 8;
  return type == DataType::kFP64 || std::ranges::count(kFormats, type, &Format::type) != 0;
}

uint64_t encode_element(DataType type, double number, Site site, bool bitwise) {
  require_numbers(type, site);
  if (type == DataType::kFP64) return std::bit_cast<uint64_t>(number);
  const auto* format = std::ranges::find(kFormats, type, &Format::type);
  const auto bits = format == kFormats.end() ? encode_integer(type, number, bitwise)
                                             : encode_float(*format, number);
  if (!bits) fail(site, fmt::format("{} cannot hold {}", name(type), number));
  return *bits;
}

Value element_of(DataType type, const Value& number, Site site, bool bitwise) {
  require_numbers(type, site);
  if (const auto known = number.known()) {
    // A double would round a 64-bit integer.
    if (type == DataType::kS64 || (type == DataType::kU64 && (*known >= 0 || bitwise))) {
      return number;
    }
    return encode_element(type, static_cast<double>(*known), site, bitwise);
  }
  if (!is_float(type)) return number;
  return Value(Recording::current().expressions.convert(ScalarOp::kFromS64, number.scalar(), type));
}

Value element_of(DataType type, const FloatValue& number, Site site) {
  require_numbers(type, site);
  if (!is_float(type)) {
    fail(site, fmt::format("a floating argument is given to a tile of {}; make it an integer one",
                           name(type)));
  }
  if (type == number.type) return number.bits;
  const ScalarOp op = number.type == DataType::kFP32 ? ScalarOp::kFromFP32 : ScalarOp::kFromFP64;
  return Value(Recording::current().expressions.convert(op, number.bits.scalar(), type));
}

}  // namespace pto::tileop
