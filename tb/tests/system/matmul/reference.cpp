#include "tb/tests/system/matmul/reference.hpp"

#include <mpfr.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace pto::reference {
namespace {

constexpr auto kTypes = std::to_array<Type>({
    {"FP32", 24, 0x1p-149, 0x1.fffffep127},
    {"HF32", 12, 0x1p-137, 0x1.ffep127},
    {"TF32", 11, 0x1p-136, 0x1.ffcp127},
    {"BF16", 8, 0x1p-133, 0x1.fep127},
    {"FP16", 11, 0x1p-24, 65504},
    {"HiF8", 4, 0x1p-22, 32768},
    {"E5M2", 3, 0x1p-16, 57344},
    {"E4M3", 4, 0x1p-9, 448},
    {"E3M2", 3, 0.0625, 28},
    {"E2M3", 4, 0.125, 7.5},
    {"E2M1X2", 2, 0.5, 6},
    {"E1M2X2", 3, 0.25, 1.75},
    {"S32", 0, -0x1p31, 0x1p31 - 1},
    {"S16", 0, -32768, 32767},
    {"S8", 0, -128, 127},
    {"S4X2", 0, -8, 7},
    {"U32", 0, 0, 0x1p32 - 1},
    {"U16", 0, 0, 65535},
    {"U8", 0, 0, 255},
    {"U4X2", 0, 0, 15},
});

double round_to_whole(double y, std::string_view mode) {
  const double down = std::floor(y);
  const double up = std::ceil(y);
  const bool down_is_even = std::fmod(down, 2) == 0;
  if (mode == "RTZ") return std::trunc(y);
  if (mode == "RTM") return down;
  if (mode == "RTP") return up;
  if (mode == "RTO") return down_is_even ? up : down;
  if (y != down + 0.5 || mode == "RNA") return std::round(y);
  return mode == "RNE" && down_is_even ? down : up;
}

double to_11_bits(double f) { return round_to({"", 11, 0x1p-1000, kInfinity}, f, "RNE"); }

bool keeps_factors(const Type& output) {
  return output.name == "FP32" || output.name == "S32" || output.name == "S16";
}

// c + a b, rounded once. The precision spans every exponent that a scaled term can have.
double fused(double a, double b, double c) {
  MPFR_DECL_INIT(exact, 1024);
  mpfr_set_d(exact, a, MPFR_RNDN);
  mpfr_mul_d(exact, exact, b, MPFR_RNDN);
  MPFR_DECL_INIT(addend, 64);
  mpfr_set_d(addend, c, MPFR_RNDN);
  mpfr_add(exact, exact, addend, MPFR_RNDN);
  return mpfr_get_flt(exact, MPFR_RNDN);
}

double scale_at(const std::vector<uint8_t>& codes, size_t index) {
  if (codes.empty()) return 1;
  return codes[index] == 255 ? kNan : std::ldexp(1, codes[index] - 127);
}

double sum_at(const Product& p, size_t i, size_t j) {
  double s = p.initial.empty() ? 0 : p.initial[(i * p.n + j) % p.initial.size()];
  const size_t blocks = (p.k + 31) / 32;
  for (size_t k = 0; k < p.k; ++k) {
    const double a = p.a[i * p.k + k] * scale_at(p.a_scale, i * blocks + k / 32);
    const double b = p.b[k * p.n + j] * scale_at(p.b_scale, k / 32 * p.n + j);
    s = p.sum.is_float() ? fused(a, b, s) : s + a * b;
  }
  if (p.sum.is_float()) return s;
  const auto low = static_cast<uint32_t>(static_cast<int64_t>(s));
  return p.sum.name == "S32" ? static_cast<double>(static_cast<int32_t>(low)) : low;
}

double factor(const Product& p, size_t j, bool negative) {
  const double f = (negative ? p.slopes[j % p.slopes.size()] : 1) * p.scales[j % p.scales.size()];
  return keeps_factors(p.output) ? f : to_11_bits(f);
}

std::optional<double> convert(const Product& p, double y) {
  const Type& type = p.output;
  if (std::isnan(y) && (p.saturate || !type.is_float())) return std::nullopt;
  const double rounded = round_to(type, y, p.rounding);
  if (!type.is_float()) return std::clamp(rounded + p.offset, type.least, type.largest) + 0.0;

  const bool one_byte = type.name == "E4M3" || type.name == "HiF8";
  if (std::abs(rounded) <= type.largest) {
    const bool loses_sign = type.name == "HiF8" || (one_byte && !p.vector_unit && y != 0);
    return rounded == 0 && loses_sign ? 0 : rounded;
  }
  if (one_byte && !p.vector_unit && !p.saturate) return std::nullopt;
  if (std::isnan(y)) return y;
  const bool inwards =
      p.rounding == "RTZ" || p.rounding == "RTO" || p.rounding == (y > 0 ? "RTM" : "RTP");
  if (p.saturate || (inwards && std::isfinite(y))) return std::copysign(type.largest, y);
  return type.name == "E4M3" ? kNan : std::copysign(kInfinity, y);
}

// A sign, a biased exponent and a fraction, as if every exponent were finite.
double decode_binary(const Type& type, uint32_t bits, int width) {
  const int fraction_bits = type.precision - 1;
  const uint32_t magnitude = bits & ((1U << (width - 1)) - 1);
  const auto exponent = static_cast<int>(magnitude >> fraction_bits);
  const uint32_t fraction = magnitude & ((1U << fraction_bits) - 1);
  double value =
      type.least *
      (exponent == 0 ? fraction : std::ldexp(fraction + (1U << fraction_bits), exponent - 1));
  if (value > type.largest && fraction != 0) return std::copysign(kNan, bits == magnitude ? 1 : -1);
  if (value > type.largest) value = kInfinity;
  return bits == magnitude ? value : -value;
}

// After the sign, a prefix gives the width of the exponent, which has a sign and a hidden one.
double decode_hif8(uint32_t bits) {
  const uint32_t body = bits & 0x7f;
  const double sign = bits == body ? 1 : -1;
  if (body == 0) return bits == 0 ? 0 : kNan;
  if (body == 0x6f) return sign * kInfinity;
  if (body < 0x08) return std::ldexp(sign, static_cast<int>(body) - 23);
  if (body < 0x10) return sign * body / 8;
  const int width = body < 0x20 ? 1 : body < 0x40 ? 2 : body < 0x60 ? 3 : 4;
  const int fraction_bits = std::min(3, 5 - width);
  const uint32_t hidden = 1U << (width - 1);
  const uint32_t field = body >> fraction_bits;
  const auto size = static_cast<int>(hidden + field % hidden);
  const double significand = 1 + std::ldexp(body % (1U << fraction_bits), -fraction_bits);
  return sign * std::ldexp(significand, (field & hidden) != 0 ? -size : size);
}

int width_of(const Type& type) {
  if (type.name == "S4X2") return 4;
  return type.name.ends_with("32") ? 32 : type.name.ends_with("16") ? 16 : 8;
}

}  // namespace

const Type& type_named(std::string_view name) {
  return kTypes.at(
      static_cast<size_t>(std::ranges::find(kTypes, name, &Type::name) - kTypes.begin()));
}

double round_to(const Type& type, double y, std::string_view mode) {
  if (!std::isfinite(y) || y == 0) return y;
  if (!type.is_float()) return round_to_whole(y, mode);
  const int e = std::ilogb(y);
  const int size = std::abs(e);
  const int precision = type.name != "HiF8" ? type.precision
                        : size <= 3         ? 4
                        : size <= 7         ? 3
                        : size <= 15        ? 2
                                            : 1;
  const double unit = std::max(type.least, std::ldexp(1, e + 1 - precision));
  return std::copysign(round_to_whole(y / unit, mode) * unit, y);
}

bool is_refused(const Product& p) {
  if (p.vector_unit) return false;
  const Type& type = p.output;
  if (!type.is_float() && std::abs(p.offset) > -type.least) return true;
  const bool directed = p.rounding == "RTM" || p.rounding == "RTP" ||
                        (p.sum.is_float() && (p.rounding == "RTZ" || p.rounding == "RTO"));
  const double largest_sum = std::max(p.sum.largest, -p.sum.least);
  for (size_t j = 0; j < p.n; ++j) {
    for (const bool negative : {false, true}) {
      const double f = factor(p, j, negative);
      if (f != to_11_bits(f) || (type.name == "S32" && f > 1)) return true;
      if (type.is_float() && !p.saturate && directed && f * largest_sum > type.largest) return true;
    }
  }
  return false;
}

std::optional<std::vector<double>> result(const Product& p) {
  std::vector<double> d;
  for (size_t i = 0; i < p.m; ++i) {
    for (size_t j = 0; j < p.n; ++j) {
      const double s = sum_at(p, i, j);
      const double f = factor(p, j, !std::isnan(s) && std::signbit(s));
      const auto element = convert(p, f == 0 ? 0 : s * f);
      if (!element) return std::nullopt;
      d.push_back(*element);
    }
  }
  return d;
}

std::vector<double> decode(const Type& type, std::string_view bytes, size_t rows, size_t columns) {
  const auto width = static_cast<size_t>(width_of(type));
  const size_t row_bytes = (columns * width + 7) / 8;
  std::vector<double> d;
  if (bytes.size() != rows * row_bytes) return d;
  for (size_t index = 0; index < rows * columns; ++index) {
    const size_t bit = index % columns * width;
    uint32_t bits = 0;
    std::memcpy(&bits, &bytes[index / columns * row_bytes + bit / 8], (width + 7) / 8);
    if (width == 4) bits = bits >> bit % 8 & 15;
    if (type.name == "HiF8") {
      d.push_back(decode_hif8(bits));
    } else if (type.is_float()) {
      d.push_back(decode_binary(type, bits, width_of(type)));
    } else {
      d.push_back(bits > type.largest ? bits + 2 * type.least : bits);
    }
  }
  return d;
}

}  // namespace pto::reference
