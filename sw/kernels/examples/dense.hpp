// A quantised layer: D = saturate(scale * relu(A B + bias)), in bytes.
#pragma once

#include <common/pto_tileop.hpp>

namespace pto::kernels {

// The first step adds the bias and the last one post-processes, since no form does both with a C.
template <int M, int N, int K>
void dense(int8_t* d, const int8_t* a, const int8_t* b, const int32_t* bias, double scale) {
  constexpr int kDepth = 64;
  static_assert(K % kDepth == 0 && K >= 2 * kDepth);
  TileLeft<int8_t, M, kDepth> left;
  TileRight<int8_t, kDepth, N> right;
  const auto load_step = [&](const Value& k) {
    TLOAD(left, global_tensor<int8_t, RowMajor<M, K>>(a).at(0, k));
    TLOAD(right, global_tensor<int8_t, RowMajor<K, N>>(b).at(k, 0));
  };

  VecTile<int32_t, 1, N> offsets;
  TileAcc<int32_t, M, N> sums;
  TLOAD(offsets, global_tensor<int32_t, RowMajor<1, N>>(bias));
  load_step(0);
  TMATMUL_BIAS(sums, left, right, offsets);
  for (const Value k : range(kDepth, K - kDepth, kDepth)) {
    load_step(k);
    TMATMUL_ACC(sums, sums, left, right);
  }

  constexpr auto kMode = FixpPreQuantMode::REQS8Pre;
  TileAcc<int8_t, M, N> bytes;
  load_step(K - kDepth);
  TMATMUL_ACC(bytes, sums, left, right,
              fixp::scalar<kMode>(fixp::descriptor(kMode, scale)).relu().saturate());
  TSTORE(global_tensor<int8_t, RowMajor<M, N>>(d), bytes);
}

}  // namespace pto::kernels
