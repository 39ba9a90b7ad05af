#include "tb/tests/rtl/element/oracle.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

// MPFR declares its functions on intmax_t only after <cstdint>.
#include <mpfr.h>

#include "sw/base/bits.hpp"
#include "sw/numeric/encode.hpp"

namespace pto::element {
namespace {

using isa::DataType;
using isa::Rounding;
using model::ElementOperation;
using numeric::Control;
using numeric::Element;
using numeric::kInexact;
using numeric::kInvalid;
using numeric::kOverflow;
using numeric::kUnderflow;
using Function = isa::VectorFunction;

// Precise enough for any product of two FP32 numbers, plus an integer.
class Real {
 public:
  static constexpr mpfr_prec_t kBits = 319;

  explicit Real(double value = 0) {
    mpfr_custom_init_set(value_, MPFR_ZERO_KIND, 0, kBits, limbs_.data());
    if (value != 0 || std::signbit(value)) mpfr_set_d(value_, value, MPFR_RNDN);
  }
  Real(const Real& other) : Real() { mpfr_set(value_, other, MPFR_RNDN); }
  Real& operator=(const Real&) = delete;

  operator mpfr_ptr() const { return value_; }
  mpfr_ptr operator->() const { return value_; }

  [[nodiscard]] bool nan() const { return mpfr_nan_p(value_); }
  [[nodiscard]] bool infinite() const { return mpfr_inf_p(value_); }
  [[nodiscard]] bool zero() const { return mpfr_zero_p(value_); }
  [[nodiscard]] bool negative() const { return !nan() && mpfr_signbit(value_); }
  [[nodiscard]] long leading() const { return mpfr_get_exp(value_) - 1; }
  [[nodiscard]] double truncated() const { return mpfr_get_d(value_, MPFR_RNDZ); }

 private:
  std::array<mp_limb_t, kBits / GMP_NUMB_BITS + 1> limbs_;
  mutable mpfr_t value_;
};

// To a multiple of 2^place.
Real rounded(const Real& value, long place, Rounding rounding) {
  Real scaled;
  Real whole;
  mpfr_mul_2si(scaled, value, -place, MPFR_RNDN);
  if (rounding == Rounding::kRTZ || rounding == Rounding::kRTO) mpfr_trunc(whole, scaled);
  if (rounding == Rounding::kRTM) mpfr_floor(whole, scaled);
  if (rounding == Rounding::kRTP) mpfr_ceil(whole, scaled);
  if (rounding == Rounding::kRNA) mpfr_round(whole, scaled);
  if (rounding == Rounding::kRNE || rounding == Rounding::kRNONE) mpfr_roundeven(whole, scaled);
  if (rounding == Rounding::kRHB) {
    mpfr_add_d(whole, scaled, 0.5, MPFR_RNDD);
    mpfr_floor(whole, whole);
  }
  if (rounding == Rounding::kRTO && !mpfr_equal_p(whole, scaled)) {
    mpfr_div_2ui(scaled, whole, 1, MPFR_RNDN);
    if (mpfr_integer_p(scaled)) mpfr_add_si(whole, whole, value.negative() ? -1 : 1, MPFR_RNDN);
  }
  mpfr_mul_2si(whole, whole, place, MPFR_RNDN);
  mpfr_copysign(whole, whole, value, MPFR_RNDN);
  return whole;
}

// Made by writing out each exponent's field, not by reading one.
std::array<double, 128> hif8_magnitudes() {
  std::array<double, 128> values{};
  for (unsigned m = 1; m < 8; ++m) values[m] = std::ldexp(1, static_cast<int>(m) - 23);
  for (int exponent = -15; exponent <= 15; ++exponent) {
    const auto size = static_cast<unsigned>(std::abs(exponent));
    const auto d = static_cast<unsigned>(std::bit_width(size));
    const unsigned prefix = std::array{1U, 1U, 1U, 2U, 3U}[d];
    const unsigned fraction_bits = std::array{3U, 3U, 3U, 2U, 1U}[d];
    const unsigned stored = exponent < 0 ? size : size - std::bit_floor(size);
    for (unsigned m = 0; m < 1U << fraction_bits; ++m) {
      values[(prefix << d | stored) << fraction_bits | m] =
          std::ldexp(1 + static_cast<double>(m) / (1U << fraction_bits), exponent);
    }
  }
  values[0x6f] = INFINITY;
  return values;
}

double float_value(DataType type, uint64_t bits) {
  static const std::array<double, 128> kHif8 = hif8_magnitudes();
  bits &= ones(element_bits(type));
  if (type == DataType::kE8M0)
    return bits == 255 ? NAN : std::ldexp(1, static_cast<int>(bits) - 127);
  if (type == DataType::kHiF8)
    return bits == 128 ? NAN : bits > 128 ? -kHif8[bits - 128] : kHif8[bits];
  if (type == DataType::kE4M3 && bits % 128 == 127) return NAN;
  const Fields f = fields_of(type);
  const uint64_t fraction = bits >> f.padding & ones(static_cast<unsigned>(f.fraction_bits));
  const uint64_t top = ones(static_cast<unsigned>(f.exponent_bits));
  const auto exponent = static_cast<int>(bits >> (f.padding + f.fraction_bits) & top);
  const double part = std::ldexp(static_cast<double>(fraction), -f.fraction_bits);
  double value =
      exponent == 0 ? std::ldexp(part, 1 - f.bias) : std::ldexp(1 + part, exponent - f.bias);
  if (f.infinity && exponent == static_cast<int>(top)) value = fraction == 0 ? INFINITY : NAN;
  return bits >> f.sign_bit() & 1 ? -value : value;
}

bool is_signed(DataType type) { return info(type).kind == isa::NumberKind::kSigned; }

Real value_of(DataType type, uint64_t bits) {
  if (is_float(type)) return Real(float_value(type, bits));
  Real value;
  mpfr_set_uj(value, bits & ones(element_bits(type)), MPFR_RNDN);
  if (is_signed(type)) mpfr_set_sj(value, sign_extend(bits, element_bits(type)), MPFR_RNDN);
  return value;
}

bool signals(DataType type, uint64_t bits) {
  if (!is_float(type) || !std::isnan(float_value(type, bits))) return false;
  const Fields f = fields_of(type);
  return f.fraction_bits > 0 && (bits >> (f.padding + f.fraction_bits - 1) & 1) == 0;
}

// The finite magnitudes of a type of up to 16 bits with their codes, rising, and then the value
// that would come next.
using Ladder = std::vector<std::pair<double, uint64_t>>;

const Ladder& ladder_of(DataType type) {
  static std::array<Ladder, 32> ladders;
  Ladder& ladder = ladders[code(type)];
  if (!ladder.empty()) return ladder;
  const int sign_bit = type == DataType::kHiF8 ? 7 : fields_of(type).sign_bit();
  for (uint64_t bits = 0; bits >> sign_bit == 0; ++bits) {
    if (std::isfinite(float_value(type, bits))) ladder.emplace_back(float_value(type, bits), bits);
  }
  std::sort(ladder.begin(), ladder.end());
  const double next = 2 * ladder.end()[-1].first - ladder.end()[-2].first;
  ladder.emplace_back(type == DataType::kHiF8 ? 49152 : next, 0);
  return ladder;
}

// A float of 32 bits or more is the host's, with some of its last bits left zero.
uint64_t code_of(DataType type, double magnitude) {
  if (element_bits(type) == 64) return std::bit_cast<uint64_t>(magnitude);
  if (element_bits(type) == 32) return std::bit_cast<uint32_t>(static_cast<float>(magnitude));
  const Ladder& ladder = ladder_of(type);
  return std::lower_bound(ladder.begin(), ladder.end(), Ladder::value_type{magnitude, 0})->second;
}

double largest_of(DataType type) {
  if (element_bits(type) <= 16) return ladder_of(type).end()[-2].first;
  const Fields f = fields_of(type);
  return std::ldexp(2 - std::ldexp(1, -f.fraction_bits), f.bias);
}

// The value's place on the ladder is what is rounded.
Real rounded_on(const Ladder& ladder, const Real& value, Rounding rounding) {
  const double sign = value.negative() ? -1 : 1;
  const auto above = std::partition_point(ladder.begin(), ladder.end(), [&](const auto& rung) {
    return sign * mpfr_cmp_d(value, sign * rung.first) > 0;
  });
  if (above == ladder.end() || mpfr_cmp_d(value, sign * above->first) == 0) return value;
  const double side = sign * mpfr_cmp_d(value, sign * (above[-1].first + above->first) / 2);
  const double place = static_cast<double>(above - ladder.begin()) - (side > 0   ? 0.25
                                                                      : side < 0 ? 0.75
                                                                                 : 0.5);
  const double rung = std::abs(rounded(Real(sign * place), 0, rounding).truncated());
  return Real(sign * ladder[static_cast<size_t>(rung)].first);
}

Element to_float(DataType type, const Real& value, bool invalid, Control control) {
  const bool hif8 = type == DataType::kHiF8;
  const Fields f = fields_of(type);
  if (value.nan()) return {control.saturate ? 0 : f.nan, invalid || f.nan == 0 ? kInvalid : 0};
  const uint64_t sign = static_cast<uint64_t>(value.negative()) << (hif8 ? 7 : f.sign_bit());
  if (value.zero()) return {hif8 ? 0 : sign};

  const Rounding mode = control.rounding;
  if (!value.infinite()) {
    const long least_normal = hif8 ? -15 : 1 - f.bias;
    const long fraction_bits = hif8 ? 1 : f.fraction_bits;
    const Real result =
        element_bits(type) <= 8
            ? rounded_on(ladder_of(type), value, mode)
            : rounded(value, std::max(value.leading(), least_normal) - fraction_bits, mode);
    if (mpfr_cmpabs(result, Real(largest_of(type))) <= 0) {
      const uint64_t bits =
          hif8 && result.zero() ? 0 : sign | code_of(type, std::abs(result.truncated()));
      if (mpfr_equal_p(result, value)) return {bits};
      const bool tiny =
          element_bits(type) > 4 && value.leading() < least_normal &&
          rounded(value, value.leading() - fraction_bits, mode).leading() < least_normal;
      return {bits, tiny ? kUnderflow : kInexact};
    }
  }
  const bool inwards = mode == Rounding::kRTZ || mode == Rounding::kRTO ||
                       mode == (value.negative() ? Rounding::kRTP : Rounding::kRTM);
  const uint64_t largest = sign | code_of(type, largest_of(type));
  if (control.saturate || f.nan == 0 || (inwards && !value.infinite())) return {largest, kOverflow};
  if (!f.infinity) return {f.nan, kOverflow};
  return {largest + (uint64_t{1} << f.padding), value.infinite() ? 0 : kOverflow};
}

Element to_e8m0(double value, Control control) {
  if (std::isnan(value) || value <= 0) return {0xff, kInvalid};
  if (value > 0x1p127) return {control.saturate ? 0xfeU : 0xffU, kOverflow};
  if (value < 0x1p-127) return {control.saturate ? 0U : 0xffU, kUnderflow};
  const double exponent = rounded(Real(std::log2(value)), 0, control.rounding).truncated();
  return {static_cast<uint64_t>(exponent + 127), std::exp2(exponent) == value ? 0 : kInexact};
}

uint64_t wrapped(DataType type, const Real& whole) {
  Real low;
  mpfr_fmod(low, whole, Real(0x1p64), MPFR_RNDN);
  mpfr_abs(low, low, MPFR_RNDN);
  const uint64_t magnitude = mpfr_get_uj(low, MPFR_RNDN);
  return (whole.negative() ? -magnitude : magnitude) & ones(element_bits(type));
}

// `modular` is for TQUANT and conversions between integers, which flag no finite value's range.
Element to_integer(DataType type, const Real& value, Control control, bool modular) {
  const uint64_t least =
      info(type).kind == isa::NumberKind::kSigned ? uint64_t{1} << (element_bits(type) - 1) : 0;
  const uint64_t most = ones(element_bits(type)) - least;
  const Element indefinite{is_signed(type) ? least : most, kInvalid};
  if (value.nan()) return control.saturate || modular ? Element{0, kInvalid} : indefinite;
  const Real whole = rounded(value, 0, control.rounding);
  const numeric::Flags flags = mpfr_equal_p(whole, value) ? 0 : kInexact;
  const uint64_t limit = value.negative() ? least : most;
  if (mpfr_cmpabs(whole, value_of(type, limit)) <= 0) return {wrapped(type, whole), flags};
  if (modular && !value.infinite()) return {control.saturate ? limit : wrapped(type, whole), flags};
  return control.saturate || modular ? Element{limit, kOverflow} : indefinite;
}

// An inexact sum is rounded to odd. An exact zero has the sign that the mode gives it.
Real multiply_add(const Real& x, const Real& y, const Real& z, Rounding rounding) {
  Real sum;
  if (mpfr_fma(sum, x, y, z, MPFR_RNDZ) != 0 && mpfr_min_prec(sum) < Real::kBits) {
    sum.negative() ? mpfr_nextbelow(sum) : mpfr_nextabove(sum);
  }
  if (sum.zero() && rounding == Rounding::kRTM) mpfr_fma(sum, x, y, z, MPFR_RNDD);
  return sum;
}

Element arithmetic(const ElementOperation& operation, uint64_t a, uint64_t b, uint64_t c) {
  const DataType type = operation.source;
  const Rounding mode = operation.control.rounding;
  const Real x = value_of(type, a);
  const Real y = value_of(type, b);
  const bool fma = operation.function == Function::kFma;
  const Real z = fma ? value_of(type, c) : Real(x.negative() != y.negative() ? -0.0 : 0.0);
  const Real result =
      fma || operation.function == Function::kMul
          ? multiply_add(x, y, z, mode)
          : multiply_add(y, Real(operation.function == Function::kSub ? -1 : 1), x, mode);
  if (!is_float(type)) return {wrapped(type, result)};

  bool invalid =
      signals(type, a) || signals(type, b) || (result.nan() && !x.nan() && !y.nan() && !z.nan());
  if (fma) {
    // TileFixedFusedMultiplyAddValue
    const bool opposite = z.infinite() && (x.negative() != y.negative()) != z.negative();
    invalid |=
        signals(type, c) || ((x.infinite() || y.infinite()) && (x.zero() || y.zero() || opposite));
  }
  return to_float(operation.destination, result, invalid, operation.control);
}

Element conversion(const ElementOperation& operation, uint64_t a, uint64_t b, uint64_t c) {
  const DataType from = operation.source;
  const DataType to = operation.destination;
  Control control = operation.control;
  const Real x = value_of(from, a);
  if (operation.function == Function::kQuant) {
    return to_integer(to, multiply_add(x, value_of(from, b), value_of(to, c), control.rounding),
                      control, true);
  }
  if (operation.function == Function::kDequant) {
    mpfr_sub(x, x, value_of(from, c), MPFR_RNDN);
    mpfr_mul(x, x, value_of(to, b), MPFR_RNDN);
    const Element result = to_float(to, x, false, control);
    return result.flags == kOverflow ? Element{x.negative() ? 0xff800000 : 0x7f800000, kOverflow}
                                     : result;
  }
  if (to == DataType::kE8M0) return to_e8m0(x.truncated(), control);
  if (is_float(to)) return to_float(to, x, signals(from, a), control);
  if (control.rounding == Rounding::kRNONE) control.rounding = Rounding::kRTZ;
  return to_integer(to, x, control, !is_float(from));
}

bool compare(isa::Comparison comparison, const Real& x, const Real& y) {
  const std::array holds{mpfr_equal_p(x, y),     !mpfr_equal_p(x, y) ? 1 : 0,
                         mpfr_less_p(x, y),      mpfr_greater_p(x, y),
                         mpfr_lessequal_p(x, y), mpfr_greaterequal_p(x, y)};
  return holds[code(comparison)] != 0;
}

// The functions whose result is a value that needs no rounding.
Element exact_function(const ElementOperation& operation, uint64_t a, uint64_t b) {
  const DataType type = operation.source;
  const Function function = operation.function;
  const Real x = value_of(type, a);
  const Real y = value_of(type, b);
  const numeric::Flags flags =
      signals(type, a) || (function != Function::kRelu && signals(type, b)) ? kInvalid : 0;
  if (function == Function::kCompare) return {compare(operation.comparison, x, y), flags};
  if (x.nan() && (function == Function::kAbs || function == Function::kNeg)) {
    const uint64_t sign = uint64_t{1} << fields_of(type).sign_bit();
    const uint64_t bits = a & ones(element_bits(type)) & ~info(type).reserved;
    return {function == Function::kAbs ? bits & ~sign : bits ^ sign};
  }
  Real result;
  if (function == Function::kMin) mpfr_min(result, x, y, MPFR_RNDN);
  if (function == Function::kMax) mpfr_max(result, x, y, MPFR_RNDN);
  if (function == Function::kAbs) mpfr_abs(result, x, MPFR_RNDN);
  if (function == Function::kNeg) mpfr_neg(result, x, MPFR_RNDN);
  if (function == Function::kRelu && !x.negative()) mpfr_set(result, x, MPFR_RNDN);
  if (function == Function::kShl) mpfr_mul_2ui(result, x, b % element_bits(type), MPFR_RNDN);
  if (function == Function::kShr) {
    mpfr_div_2ui(result, x, b % element_bits(type), MPFR_RNDN);
    mpfr_floor(result, result);
  }
  if (!is_float(type)) return {wrapped(type, result)};
  const bool unary = function == Function::kAbs || function == Function::kNeg;
  return {to_float(type, result, false, {}).bits, unary ? 0 : flags};
}

}  // namespace

Fields fields_of(DataType type) {
  switch (type) {
    case DataType::kFP64:
      return {11, 52, 1023, 0, true, 0x7ff8000000000000};
    case DataType::kFP32:
      return {8, 23, 127, 0, true, 0x7fc00000};
    case DataType::kTF32:
      return {8, 10, 127, 13, true, 0x7fc00000};
    case DataType::kHF32:
      return {8, 11, 127, 12, true, 0x7fc00000};
    case DataType::kFP16:
      return {5, 10, 15, 0, true, 0x7e00};
    case DataType::kBF16:
      return {8, 7, 127, 0, true, 0x7fc0};
    case DataType::kE5M2:
      return {5, 2, 15, 0, true, 0x7e};
    case DataType::kE4M3:
      return {4, 3, 7, 0, false, 0x7f};
    case DataType::kE3M2:
      return {3, 2, 3};
    case DataType::kE2M3:
      return {2, 3, 1};
    case DataType::kE2M1X2:
      return {2, 1, 1};
    case DataType::kHiF8:
      return {.infinity = true, .nan = 0x80};
    case DataType::kE8M0:
      return {.nan = 0xff};
    default:
      return {1, 2, 1};
  }
}

Element expected(const ElementOperation& operation, uint64_t a, uint64_t b, uint64_t c) {
  const uint64_t mask = ones(element_bits(operation.source));
  switch (operation.function) {
    case Function::kCopy:
      return {a & mask};
    case Function::kSelect:
      return {(c % 2 == 1 ? a : b) & mask};
    case Function::kAnd:
      return {a & b & mask};
    case Function::kOr:
      return {(a | b) & mask};
    case Function::kXor:
      return {(a ^ b) & mask};
    case Function::kNot:
      return {~a & mask};
    case Function::kAdd:
    case Function::kSub:
    case Function::kMul:
    case Function::kFma:
      return arithmetic(operation, a, b, c);
    case Function::kConvert:
    case Function::kQuant:
    case Function::kDequant:
      return conversion(operation, a, b, c);
    default:
      return exact_function(operation, a, b);
  }
}

}  // namespace pto::element
