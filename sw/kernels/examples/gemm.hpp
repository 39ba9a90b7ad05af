// D = A B for any M, N and K, written twice: with the host's loops, and with the core's.
#pragma once

#include <algorithm>
#include <common/pto_tileop.hpp>

namespace pto::kernels {

// Plain loops unroll as the kernel is recorded, so every extent here becomes an immediate.
template <int M, int N, int K, typename T>
void gemm(float* d, const T* a, const T* b) {
  constexpr int kSide = 32;
  using TileA = TileLeft<T, kSide, kSide, DYNAMIC, DYNAMIC>;
  using TileB = TileRight<T, kSide, kSide, DYNAMIC, DYNAMIC>;
  using TileD = TileAcc<float, kSide, kSide, DYNAMIC, DYNAMIC>;
  const global_iterator<global_tensor<T, RowMajor<M, K>>, TileA> tiles_a(a);
  const global_iterator<global_tensor<T, RowMajor<K, N>>, TileB> tiles_b(b);
  const global_iterator<global_tensor<float, RowMajor<M, N>>, TileD> tiles_d(d);
  const auto part = [](int total, int index) { return std::min(+kSide, total - index * kSide); };

  for (int i = 0; i * kSide < M; ++i) {
    for (int j = 0; j * kSide < N; ++j) {
      TileD sums(part(M, i), part(N, j));
      for (int k = 0; k * kSide < K; ++k) {
        TileA left(part(M, i), part(K, k));
        TileB right(part(K, k), part(N, j));
        TLOAD(left, tiles_a(i, k));
        TLOAD(right, tiles_b(k, j));
        if (k == 0) {
          TMATMUL(sums, left, right);
        } else {
          TMATMUL_ACC(sums, sums, left, right);
        }
      }
      TSTORE(tiles_d(i, j), sums);
    }
  }
}

// One program for any number of rows. B is loaded once, and stays in a hand that the loop leaves
// be.
template <int N, int K, typename T>
void gemm_any_rows(float* d, const T* a, const T* b, const Value& m) {
  const global_tensor<T, RowMajor<DYNAMIC, K>> all_a(a, m);
  const global_tensor<float, RowMajor<DYNAMIC, N>> all_d(d, m);
  TileRight<T, K, N> weights;
  TLOAD(weights, global_tensor<T, RowMajor<K, N>>(b));

  for (const Value row : range(0, m, 32)) {
    TileLeft<T, 32, K, DYNAMIC> left(min(m - row, 32));
    TileAcc<float, 32, N, DYNAMIC> sums(left.GetValidRow());
    TLOAD(left, all_a.at(row, 0));
    TMATMUL(sums, left, weights);
    TSTORE(all_d.at(row, 0), sums);
  }
}

}  // namespace pto::kernels
