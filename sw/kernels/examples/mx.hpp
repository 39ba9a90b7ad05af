// Products of microscaled inputs: FP8 or FP4 with a power of two for every 32 terms.
#pragma once

#include <common/pto_tileop.hpp>

namespace pto::kernels {

template <typename T, int Rows, int Columns>
using Matrix = global_tensor<T, RowMajor<Rows, Columns>>;

inline constexpr int kMxDepth = 128;
inline constexpr int kMxBlocks = kMxDepth / 32;

// D = C + A B, with both inputs scaled.
template <int M, int N, int K, typename T>
void mx_gemm(float* d, const float* c, const T* a, const __fp8_e8m0* a_scale, const T* b,
             const __fp8_e8m0* b_scale) {
  static_assert(K % kMxDepth == 0);
  TileAcc<float, M, N> sums;
  TLOAD(sums, Matrix<float, M, N>(c));
  for (const Value step : range(K / kMxDepth)) {
    TileLeft<T, M, kMxDepth> left;
    TileRight<T, kMxDepth, N> right;
    VecTile<__fp8_e8m0, M, kMxBlocks> left_scale;
    VecTile<__fp8_e8m0, kMxBlocks, N> right_scale;
    TLOAD(left, Matrix<T, M, K>(a).at(0, step * kMxDepth));
    TLOAD(right, Matrix<T, K, N>(b).at(step * kMxDepth, 0));
    TLOAD(left_scale, Matrix<__fp8_e8m0, M, K / 32>(a_scale).at(0, step * kMxBlocks));
    TLOAD(right_scale, Matrix<__fp8_e8m0, K / 32, N>(b_scale).at(step * kMxBlocks, 0));
    TMATMUL_MX_ACC(sums, sums, left, left_scale, right, right_scale);
  }
  TSTORE(Matrix<float, M, N>(d), sums);
}

// FP16 activations, which have no scale and are loaded once, with FP4 weights.
template <int M, int N>
void fp4_weights(__half* d, const __half* a, const __fp4_e2m1x2* b, const __fp8_e8m0* b_scale) {
  constexpr int kWidth = 64;
  static_assert(N % kWidth == 0);
  TileLeft<__half, M, kMxDepth> activations;
  TLOAD(activations, Matrix<__half, M, kMxDepth>(a));
  for (const Value column : range(0, N, kWidth)) {
    TileRight<__fp4_e2m1x2, kMxDepth, kWidth> weights;
    VecTile<__fp8_e8m0, kMxBlocks, kWidth> scales;
    TileAcc<__half, M, kWidth> outputs;
    TLOAD(weights, Matrix<__fp4_e2m1x2, kMxDepth, N>(b).at(0, column));
    TLOAD(scales, Matrix<__fp8_e8m0, kMxBlocks, N>(b_scale).at(0, column));
    TMATMUL_MX(outputs, activations, weights, scales, fixp::f16());
    TSTORE(Matrix<__half, M, N>(d).at(0, column), outputs);
  }
}

}  // namespace pto::kernels
