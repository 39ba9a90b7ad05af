// y = x / sqrt(mean(x^2) + epsilon) * gain, with a mean for each row and a gain for each column.
#pragma once

#include "band.hpp"

namespace pto::kernels {

template <int Columns>
void rms_norm(float* y, const float* x, const float* gain, const Value& rows, float epsilon) {
  using Rows = Band<Columns>;
  VecTile<float, 1, Columns> gains;
  TLOAD(gains, global_tensor<float, RowMajor<1, Columns>>(gain));
  for_each_band<Columns>(rows, [&](const Rows& band) {
    typename Rows::Reals values(band.rows);
    typename Rows::Reals squares(band.rows);
    typename Rows::Column scale(band.rows);
    TLOAD(values, band.of(x));
    TMUL(squares, values, values);
    TROWSUM(scale, squares);
    TMULS(scale, scale, 1.0 / Columns);
    TADDS(scale, scale, epsilon);
    TRSQRT(scale, scale);
    TROWEXPANDMUL(values, values, scale);
    TCOLEXPANDMUL(values, values, gains);
    TSTORE(band.of(y), values);
  });
}

}  // namespace pto::kernels
