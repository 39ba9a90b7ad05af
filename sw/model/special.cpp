#include "sw/model/special.hpp"

#include <algorithm>
#include <stdexcept>

#include "sw/base/bits.hpp"
#include "sw/model/transcendental.hpp"

namespace pto::model {
namespace {

using isa::DataType;
using isa::Rounding;
using isa::VectorFunction;
using Kind = Exact::Kind;

constexpr Flags kDivideByZero = 1U << code(isa::NumericFlag::kDZ);
constexpr Exact kOne{.significand = 1};
constexpr Exact kInvalidResult{Kind::kSignallingNan};

// Wider than any type's significand, with guard bits.
constexpr int kWideBits = 60;

struct Unrounded {
  Exact value;
  bool pole = false;  // an infinity from finite operands
};

Unrounded zero(bool negative) { return {{.negative = negative}}; }
Unrounded pole(bool negative) { return {{Kind::kInfinite, negative}, true}; }

int precision_of(DataType type) { return float_format(type).fraction_bits + 1; }

// The same number with its leading one at this bit of the significand.
Exact normalise(Exact x, int bit) {
  const int shift = bit - (x.leading() - x.exponent);
  x.significand <<= shift;
  x.exponent -= shift;
  return x;
}

Unrounded divide(Exact a, Exact b) {
  const bool negative = a.negative != b.negative;
  if (a.is_infinite()) return {b.is_infinite() ? kInvalidResult : Exact{Kind::kInfinite, negative}};
  if (b.is_zero()) return a.is_zero() ? Unrounded{kInvalidResult} : pole(negative);
  if (a.is_zero() || b.is_infinite()) return zero(negative);
  a = normalise(a, 2 * kWideBits);
  b = normalise(b, kWideBits);
  const bool inexact = a.significand % b.significand != 0;
  return {{Kind::kFinite, negative, (a.significand / b.significand) | inexact,
           a.exponent - b.exponent}};
}

// a - floor(a / b) * b, which has the sign of b even if it is zero.
Unrounded modulo(Exact a, Exact b) {
  if (a.is_infinite() || b.is_zero()) return {kInvalidResult};
  if (a.is_zero()) return zero(b.negative);
  const bool signs_differ = a.negative != b.negative;
  if (b.is_infinite()) return {signs_differ ? b : a};
  a = normalise(a, kWideBits);
  b = normalise(b, kWideBits);
  Uint128 rest = a.significand;
  if (a.exponent < b.exponent) {
    if (!signs_differ) return {a};
    rest = round_to_units(a, b.exponent, Rounding::kRTO).count;
  } else {
    rest %= b.significand;
    for (int gap = a.exponent - b.exponent; gap > 0; gap -= kWideBits) {
      rest = (rest << std::min(gap, kWideBits)) % b.significand;
    }
  }
  b.significand = signs_differ && rest != 0 ? b.significand - rest : rest;
  return {b};
}

// The first `bits` bits of the root of a positive number; with `sticky`, the last is set if more
// follow.
Exact root(Exact x, int bits, bool sticky) {
  x = normalise(x, 2 * (kWideBits - 1) + (x.leading() & 1));
  const int least = kWideBits - bits;
  Uint128 value = 0;
  for (int bit = kWideBits - 1; bit >= least; --bit) {
    const Uint128 trial = value | Uint128{1} << bit;
    if (trial * trial <= x.significand) value = trial;
  }
  if (sticky && value * value != x.significand) value |= Uint128{1} << least;
  return {.significand = value, .exponent = x.exponent / 2};
}

Unrounded square_root(const Exact& x) {
  if (x.is_zero()) return {x};
  if (x.negative) return {kInvalidResult};
  return {x.is_infinite() ? x : root(x, kWideBits, true)};
}

Unrounded reciprocal_root(const Exact& x, DataType type) {
  constexpr int kGuardBits = 7;
  if (x.is_zero()) return pole(x.negative);
  if (x.negative) return {kInvalidResult};
  return divide(kOne, x.is_infinite() ? x : root(x, precision_of(type) + kGuardBits, false));
}

Unrounded exponential(const Exact& x, DataType type) {
  if (x.is_zero()) return {kOne};
  if (x.is_infinite()) return x.negative ? zero(false) : Unrounded{x};
  return {type == DataType::kFP64 ? exp_by_factors(x) : exp_by_table(x)};
}

Unrounded logarithm(const Exact& x, DataType type) {
  if (x.is_zero()) return pole(true);
  if (x.negative) return {kInvalidResult};
  if (x.is_infinite()) return {x};
  if (x.leading() == 0 && (x.significand & (x.significand - 1)) == 0) return zero(false);
  return {log_by_factors(x, precision_of(type))};
}

Unrounded float_result(VectorFunction function, DataType type, const Exact& a, const Exact& b) {
  if (a.is_signalling() || b.is_signalling()) return {kInvalidResult};
  if (a.is_nan() || b.is_nan()) return {{Kind::kQuietNan}};
  switch (function) {
    case VectorFunction::kDiv:
      return divide(a, b);
    case VectorFunction::kRem:
      return modulo(a, b);
    case VectorFunction::kRecip:
      return divide(kOne, a);
    case VectorFunction::kSqrt:
      return square_root(a);
    case VectorFunction::kRsqrt:
      return reciprocal_root(a, type);
    case VectorFunction::kLog:
      return logarithm(a, type);
    default:
      return exponential(a, type);
  }
}

// The quotient is truncated towards zero, and wraps; the remainder is that of floor division.
uint64_t integer_result(VectorFunction function, const Exact& a, const Exact& b) {
  const auto dividend = static_cast<uint64_t>(a.significand);
  const auto divisor = static_cast<uint64_t>(b.significand);
  const bool signs_differ = a.negative != b.negative;
  if (divisor == 0) return 0;
  if (function == VectorFunction::kDiv)
    return signs_differ ? -(dividend / divisor) : dividend / divisor;
  const uint64_t rest = dividend % divisor;
  const uint64_t magnitude = signs_differ && rest != 0 ? divisor - rest : rest;
  return b.negative ? -magnitude : magnitude;
}

}  // namespace

Element special(VectorFunction function, DataType type, uint64_t a, uint64_t b, Rounding rounding) {
  const bool binary = function == VectorFunction::kDiv || function == VectorFunction::kRem;
  if (!is_special(function) || !(binary || is_float(type))) {
    throw std::logic_error("the model has no such special function");
  }
  const Exact left = unpack(type, a);
  const Exact right = binary ? unpack(type, b) : kOne;
  if (!is_float(type)) return {integer_result(function, left, right) & ones(element_bits(type))};

  const bool correctly_rounded =
      binary || function == VectorFunction::kRecip || function == VectorFunction::kSqrt;
  const Unrounded unrounded = float_result(function, type, left, right);
  Element result = round_to(type, unrounded.value, {correctly_rounded ? rounding : Rounding::kRNE});
  if (unrounded.pole) result.flags = kDivideByZero;
  return result;
}

}  // namespace pto::model
