#include "tb/tests/rtl/special/reference.hpp"

#include <fmt/format.h>
#define MPFR_USE_NO_MACRO
#include <mpfr.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "sw/base/bits.hpp"
#include "sw/numeric/encode.hpp"

namespace pto::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr numeric::Flags kNv = 1, kDz = 2, kOf = 4, kUf = 8, kNx = 16;
constexpr int kWorkingBits = 100;
constexpr int kConstantBits = 200;

class Real {
 public:
  explicit Real(double value = 0, int precision = kWorkingBits) {
    mpfr_init2(value_, precision);
    mpfr_set_d(value_, value, MPFR_RNDN);
  }
  Real(const Real&) = delete;
  Real& operator=(const Real&) = delete;
  ~Real() { mpfr_clear(value_); }

  operator mpfr_ptr() { return value_; }

 private:
  mpfr_t value_;
};

mpfr_rnd_t mode_of(Rounding rounding) {
  if (rounding == Rounding::kRTZ) return MPFR_RNDZ;
  if (rounding == Rounding::kRTM) return MPFR_RNDD;
  return rounding == Rounding::kRTP ? MPFR_RNDU : MPFR_RNDN;
}

// Truncated towards zero. Returns zero if that is exact.
int evaluate(Real& y, Function function, double a, double b) {
  // Keeps an exponential within MPFR's range, and far outside any type's.
  const bool clamp = function == Function::kExp && std::isfinite(a);
  Real x(clamp ? std::clamp(a, -1e4, 1e4) : a);
  switch (function) {
    case Function::kDiv:
      return mpfr_div(y, x, Real(b), MPFR_RNDZ);
    case Function::kRem:
      mpfr_fmod(y, x, Real(b), MPFR_RNDZ);
      if (mpfr_zero_p(y)) return mpfr_set_d(y, std::copysign(0, b), MPFR_RNDZ);
      return std::signbit(a) == std::signbit(b) ? 0 : mpfr_add(y, y, Real(b), MPFR_RNDZ);
    case Function::kRecip:
      return mpfr_div(y, Real(1), x, MPFR_RNDZ);
    case Function::kSqrt:
      return mpfr_sqrt(y, x, MPFR_RNDZ);
    case Function::kRsqrt:  // unlike the ISA, MPFR drops the sign of a zero
      return a == 0 ? mpfr_div(y, Real(1), x, MPFR_RNDZ) : mpfr_rec_sqrt(y, x, MPFR_RNDZ);
    case Function::kLog:
      return mpfr_log(y, x, MPFR_RNDZ);
    default:
      return mpfr_exp(y, x, MPFR_RNDZ);
  }
}

bool signals(const Format& format, uint64_t element) {
  return std::isnan(format.decode(element)) && (element & format.nan) != format.nan;
}

double distance(Real& exact, numeric::Uint128 value, int point) {
  mpfr_mul_2si(exact, exact, point - 64, MPFR_RNDN);
  mpfr_sub_ui(exact, exact, static_cast<uint64_t>(value >> 64), MPFR_RNDN);
  mpfr_mul_2si(exact, exact, 64, MPFR_RNDN);
  mpfr_sub_ui(exact, exact, static_cast<uint64_t>(value), MPFR_RNDN);
  return std::abs(mpfr_get_d(exact, MPFR_RNDN));
}

}  // namespace

std::string describe(const Case& c) {
  return fmt::format("{} {} {:#x}, {:#x} {}", name(c.function), name(c.type), c.a, c.b,
                     name(c.rounding));
}

double Format::decode(uint64_t element) const {
  const auto low = static_cast<unsigned>(padding);
  const auto width = static_cast<unsigned>(fraction_bits);
  const uint64_t fraction = field(element, low, width);
  const auto exponent =
      static_cast<int>(field(element, low + width, static_cast<unsigned>(exponent_bits)));
  const double sign = (element >> (padding + bits() - 1) & 1) != 0 ? -1 : 1;
  if (exponent == 2 * bias() + 1 && (type != Type::kE4M3 || fraction == ones(width))) {
    return fraction == 0 ? sign * kInfinity : std::numeric_limits<double>::quiet_NaN();
  }
  const uint64_t significand = fraction | static_cast<uint64_t>(exponent != 0) << width;
  return sign * std::ldexp(significand, std::max(exponent, 1) - bias() - fraction_bits);
}

uint64_t Format::encode(double value) const {
  const int exponent = std::ilogb(value);
  const auto significand =
      static_cast<uint64_t>(std::ldexp(std::abs(value), fraction_bits - exponent));
  const uint64_t code =
      (static_cast<uint64_t>(exponent + bias() - 1) << fraction_bits) + significand;
  return (static_cast<uint64_t>(value < 0) << (bits() - 1) | code) << padding;
}

Accuracy accuracy_of(const Format& format, const Case& c, uint64_t result) {
  const bool binary = c.function == Function::kDiv || c.function == Function::kRem;
  const double a = format.decode(c.a);
  const double b = binary ? format.decode(c.b) : 1;
  const double got = format.decode(result);
  const auto is = [&](double wanted) {
    if (std::isnan(wanted) || (std::isinf(wanted) && format.type == Type::kE4M3)) {
      return result == format.nan;
    }
    return std::bit_cast<uint64_t>(got) == std::bit_cast<uint64_t>(wanted);
  };
  const auto only = [&](double wanted, numeric::Flags flags) {
    return Accuracy{is(wanted), flags, is(wanted) ? 0 : kInfinity};
  };

  Real exact;
  mpfr_clear_flags();
  const bool truncated = evaluate(exact, c.function, a, b) != 0;
  if (!mpfr_regular_p(exact)) {
    const bool invalid = std::isnan(a) || std::isnan(b)
                             ? signals(format, c.a) || (binary && signals(format, c.b))
                             : mpfr_nan_p(exact);
    return only(mpfr_get_d(exact, MPFR_RNDN), invalid ? kNv : mpfr_divby0_p() ? kDz : 0);
  }
  const bool negative = mpfr_signbit(exact);
  if (truncated) {
    // One more bit stands for the rest, so that rounding again is as good as rounding once.
    mpfr_prec_round(exact, kWorkingBits + 1, MPFR_RNDZ);
    (negative ? mpfr_nextbelow : mpfr_nextabove)(exact);
  }

  const mpfr_rnd_t mode = mode_of(c.rounding);
  const int least = 1 - format.bias();
  const uint64_t top = ones(static_cast<unsigned>(format.bits() - 1));
  const uint64_t infinity = top - ones(static_cast<unsigned>(format.fraction_bits));
  const double largest =
      format.decode(((format.type == Type::kE4M3 ? top : infinity) - 1) << format.padding);
  Real unbounded(0, format.fraction_bits + 1);
  mpfr_set(unbounded, exact, mode);
  if (mpfr_cmpabs(unbounded, Real(largest)) > 0) {
    const bool outwards = mode == MPFR_RNDN || mode == (negative ? MPFR_RNDD : MPFR_RNDU);
    return only((negative ? -1 : 1) * (outwards ? kInfinity : largest), kOf | kNx);
  }

  const int place =
      std::max(static_cast<int>(mpfr_get_exp(exact)) - 1, least) - format.fraction_bits;
  Real units;
  mpfr_mul_2si(exact, exact, -place, MPFR_RNDN);
  const bool inexact = mpfr_rint(units, exact, mode) != 0;
  const bool tiny = mpfr_get_exp(unbounded) - 1 < least;
  const double wanted = std::ldexp(mpfr_get_d(units, MPFR_RNDN), place);
  mpfr_sub_d(exact, exact, std::ldexp(got, -place), MPFR_RNDN);
  return {is(wanted), inexact ? kNx | (tiny ? kUf : 0) : 0,
          std::isfinite(got) ? std::abs(mpfr_get_d(exact, MPFR_RNDN)) : kInfinity};
}

double error_in_log2e(numeric::Uint128 value, int point) {
  Real exact(0, kConstantBits);
  mpfr_const_log2(exact, MPFR_RNDN);
  mpfr_ui_div(exact, 1, exact, MPFR_RNDN);
  return distance(exact, value, point);
}

double error_in_factor_log(numeric::Uint128 value, int point, int k) {
  Real exact(std::ldexp(1, -k), kConstantBits);
  mpfr_log1p(exact, exact, MPFR_RNDN);
  return distance(exact, value, point);
}

double error_in_coefficient(numeric::Uint128 value, int point, double t, int order) {
  Real exact(t, kConstantBits);
  Real ln2(0, kConstantBits);
  mpfr_const_log2(ln2, MPFR_RNDN);
  mpfr_exp2(exact, exact, MPFR_RNDN);
  for (int i = 1; i <= order; ++i) {
    mpfr_mul(exact, exact, ln2, MPFR_RNDN);
    mpfr_div_si(exact, exact, i, MPFR_RNDN);
  }
  return distance(exact, value, point);
}

}  // namespace pto::test
