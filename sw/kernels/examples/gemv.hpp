// y = x W, for a row x.
#pragma once

#include <common/pto_tileop.hpp>

namespace pto::kernels {

template <int N, int K, typename T>
void gemv(float* y, const T* x, const T* w) {
  constexpr int kDepth = 32;
  static_assert(K % kDepth == 0);
  TileLeft<T, 1, kDepth> vector;
  TileRight<T, kDepth, N> matrix;
  const global_iterator<global_tensor<T, RowMajor<1, K>>, decltype(vector)> vectors(x);
  const global_iterator<global_tensor<T, RowMajor<K, N>>, decltype(matrix)> matrices(w);

  TileAcc<float, 1, N> sums;
  TLOAD(vector, vectors(0, 0));
  TLOAD(matrix, matrices(0, 0));
  TGEMV(sums, matrix, vector);
  for (const Value k : range(1, K / kDepth)) {
    TLOAD(vector, vectors(0, k));
    TLOAD(matrix, matrices(k, 0));
    TGEMV_ACC(sums, sums, matrix, vector);
  }
  TSTORE(global_tensor<float, RowMajor<1, N>>(y), sums);
}

}  // namespace pto::kernels
