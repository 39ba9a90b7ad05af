// Between FP32 and bytes, where the byte q stands for (q - zero_point) * step.
#pragma once

#include "band.hpp"

namespace pto::kernels {

// To the nearest step. What lies beyond the bytes' range becomes -128 or 127.
template <int Columns>
void quantise(int8_t* q, const float* x, const Value& rows, double step, int zero_point) {
  using Rows = Band<Columns>;
  for_each_band<Columns>(rows, [&](const Rows& band) {
    typename Rows::Reals values(band.rows);
    typename Rows::Bytes bytes(band.rows);
    TLOAD(values, band.of(x));
    TQUANT<RoundMode::RNE, true>(bytes, values, 1 / step, zero_point);
    TSTORE(band.of(q), bytes);
  });
}

template <int Columns>
void dequantise(float* y, const int8_t* q, const Value& rows, double step, int zero_point) {
  using Rows = Band<Columns>;
  for_each_band<Columns>(rows, [&](const Rows& band) {
    typename Rows::Bytes bytes(band.rows);
    typename Rows::Reals values(band.rows);
    TLOAD(bytes, band.of(q));
    TDEQUANT(values, bytes, step, zero_point);
    TSTORE(band.of(y), values);
  });
}

}  // namespace pto::kernels
