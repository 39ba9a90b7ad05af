// The softmax of each row.
#pragma once

#include "band.hpp"

namespace pto::kernels {

template <int Columns>
void softmax(float* y, const float* x, const Value& rows) {
  using Rows = Band<Columns>;
  for_each_band<Columns>(rows, [&](const Rows& band) {
    typename Rows::Reals values(band.rows);
    typename Rows::Column peak(band.rows);
    typename Rows::Column sum(band.rows);
    TLOAD(values, band.of(x));
    // With the row's peak taken away, no exponential overflows and the sum is at least 1.
    TROWMAX(peak, values);
    TROWEXPANDEXPDIF(values, values, peak);
    TROWSUM(sum, values);
    // A division for each row is much faster than one for each element.
    TRECIP(sum, sum);
    TROWEXPANDMUL(values, values, sum);
    TSTORE(band.of(y), values);
  });
}

}  // namespace pto::kernels
