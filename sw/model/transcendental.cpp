#include "sw/model/transcendental.hpp"

#include "sw/base/bits.hpp"
#include "sw/model/special_tables.hpp"

namespace pto::model {
namespace {

using namespace tables;

constexpr Uint128 kFixedOne = Uint128{1} << kLogPoint;
constexpr Uint128 kLn2 = kFactorLogs[0];

// The magnitude in units of 2^-point, truncated.
Uint128 to_fixed(const Exact& x, int point) {
  return round_to_units(x, -point, isa::Rounding::kRTZ).count;
}

}  // namespace

Exact exp_by_table(const Exact& x) {
  constexpr int kArgumentBits = 7;    // beyond, every result is out of range
  constexpr int kDistancePoint = 21;  // of the distance from the knot, in the quadratic term
  constexpr int kStepBits = kValuePoint - kKnotBits;

  // e^x = 2^t
  const Exact product{.significand = x.significand * kLog2e, .exponent = x.exponent - kLog2ePoint};
  auto t =
      static_cast<int64_t>(x.leading() < kArgumentBits ? to_fixed(product, kValuePoint)
                                                       : ones(kArgumentBits + 1 + kValuePoint));
  if (x.negative) t = -t;

  const int64_t nearest = (t + (1 << (kStepBits - 1))) >> kStepBits;
  const int64_t distance = t - (nearest << kStepBits);
  const Knot& knot = kKnots[static_cast<size_t>(nearest) % kKnots.size()];
  const int64_t bend = knot.curve * (distance >> (kValuePoint - kDistancePoint));
  const int64_t slope = knot.slope + (bend >> (kCurvePoint + kDistancePoint - kSlopePoint));
  const int64_t value = knot.value + (slope * distance >> kSlopePoint);
  return {.significand = static_cast<Uint128>(value | 1),
          .exponent = static_cast<int>(nearest >> kKnotBits) - kValuePoint};
}

Exact exp_by_factors(const Exact& x) {
  constexpr int kArgumentBits = 10;  // beyond, every result is out of range
  constexpr int kBinadeBias = 2048;  // keeps the sum positive

  const Exact limit{.significand = ones(64), .exponent = kArgumentBits - 64};
  const Uint128 argument = to_fixed(x.leading() < kArgumentBits ? x : limit, kLogPoint);
  const Uint128 sum = kBinadeBias * kLn2 + (x.negative ? -argument : argument);
  Uint128 rest = sum % kLn2;
  Uint128 product = kFixedOne;
  for (size_t k = 1; k <= kFactors; ++k) {
    if (rest < kFactorLogs[k]) continue;
    rest -= kFactorLogs[k];
    product += product >> k;
  }
  return {.significand = product | 1,
          .exponent = static_cast<int>(sum / kLn2) - kBinadeBias - kLogPoint};
}

Exact log_by_factors(const Exact& x, int precision) {
  const auto factors = static_cast<size_t>(precision) + 3;

  // x = product * 2^binade, with the product from a half to below one. The sum is two's complement.
  const int binade = x.leading() + 1;
  Uint128 product = to_fixed(x, kLogPoint - binade);
  Uint128 sum = static_cast<Uint128>(binade) * kLn2;
  for (size_t k = 1; k <= factors; ++k) {
    if (product + (product >> k) >= kFixedOne) continue;
    sum -= kFactorLogs[k];
    product += product >> k;
  }
  sum -= kFixedOne - product;
  const bool negative = binade <= 0;
  return {.negative = negative, .significand = (negative ? -sum : sum) | 1, .exponent = -kLogPoint};
}

}  // namespace pto::model
