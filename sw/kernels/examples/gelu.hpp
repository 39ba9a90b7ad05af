// GELU in its tanh form: y = x/2 (1 + tanh u), where u = sqrt(2/pi) (x + 0.044715 x^3).
#pragma once

#include <numbers>

#include "band.hpp"

namespace pto::kernels {

// That equals x / (1 + exp(-2u)), which loses nothing to cancellation when x is negative.
template <int Columns>
void gelu(float* y, const float* x, const Value& rows) {
  constexpr double kLinear = -2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  constexpr double kCubic = 0.044715 * kLinear;
  using Rows = Band<Columns>;
  for_each_band<Columns>(rows, [&](const Rows& band) {
    typename Rows::Reals values(band.rows);
    typename Rows::Reals divisor(band.rows);
    TLOAD(values, band.of(x));
    TMUL(divisor, values, values);
    TMULS(divisor, divisor, kCubic);
    TADDS(divisor, divisor, kLinear);
    TMUL(divisor, divisor, values);
    TEXP(divisor, divisor);
    TADDS(divisor, divisor, 1);
    TDIV(values, values, divisor);
    TSTORE(band.of(y), values);
  });
}

}  // namespace pto::kernels
