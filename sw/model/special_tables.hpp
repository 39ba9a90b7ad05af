// The constants of the exponential and the logarithm, summed from their series by the compiler.
// docs/maintainers/special.md derives their widths. A name ending in Point counts fraction bits.
#pragma once

#include <array>
#include <cstdint>

#include "sw/model/number.hpp"

namespace pto::model::tables {

inline constexpr int kSeriesPoint = 127;

// ln(1 + 2^-k), or with `falling`, -ln(1 - 2^-k).
constexpr Uint128 log_series(int k, bool falling) {
  Uint128 sum = 0;
  for (int i = 1; i * k <= kSeriesPoint; ++i) {
    const Uint128 term = (Uint128{1} << (kSeriesPoint - i * k)) / static_cast<unsigned>(i);
    sum = falling || i % 2 != 0 ? sum + term : sum - term;
  }
  return sum;
}

constexpr Uint128 drop_bits(Uint128 value, int bits) { return ((value >> (bits - 1)) + 1) >> 1; }

inline constexpr int kLogPoint = 116;
inline constexpr size_t kFactors = 60;

// Entry k is ln(1 + 2^-k), so the first is ln 2.
inline constexpr auto kFactorLogs = [] {
  std::array<Uint128, kFactors + 1> logs{};
  for (size_t k = 0; k < logs.size(); ++k) {
    const Uint128 sum = k == 0 ? log_series(1, true) : log_series(static_cast<int>(k), false);
    logs[k] = drop_bits(sum, kSeriesPoint - kLogPoint);
  }
  return logs;
}();

// The remaining constants use fewer fraction bits, so that a product fits in 128.
inline constexpr int kShortPoint = 62;
inline constexpr Uint128 kShortOne = Uint128{1} << kShortPoint;
inline constexpr Uint128 kShortLn2 = drop_bits(log_series(1, true), kSeriesPoint - kShortPoint);

constexpr int64_t shorten(Uint128 value, int point) {
  return static_cast<int64_t>(drop_bits(value, kShortPoint - point));
}

inline constexpr int kLog2ePoint = 39;
inline constexpr int64_t kLog2e = shorten(kShortOne * kShortOne / kShortLn2, kLog2ePoint);

// The first three Taylor coefficients of 2^t, at each multiple of 2^-kKnotBits below one.
inline constexpr int kKnotBits = 7;
inline constexpr int kValuePoint = 30;
inline constexpr int kSlopePoint = 22;
inline constexpr int kCurvePoint = 14;

struct Knot {
  int64_t value;
  int64_t slope;
  int64_t curve;
};

inline constexpr auto kKnots = [] {
  Uint128 ratio = 0;  // between neighbouring knots
  Uint128 term = kShortOne;
  for (unsigned i = 1; term != 0; ++i) {
    ratio += term;
    term = (term * kShortLn2 >> (kShortPoint + kKnotBits)) / i;
  }
  std::array<Knot, size_t{1} << kKnotBits> knots{};
  Uint128 value = kShortOne;
  for (Knot& knot : knots) {
    const Uint128 slope = value * kShortLn2 >> kShortPoint;
    const Uint128 curve = slope * kShortLn2 >> (kShortPoint + 1);
    knot = {shorten(value, kValuePoint), shorten(slope, kSlopePoint), shorten(curve, kCurvePoint)};
    value = value * ratio >> kShortPoint;
  }
  return knots;
}();

}  // namespace pto::model::tables
