// D = A B from inputs that are stored transposed. Only Shared tiles can be read that way.
#pragma once

#include <common/pto_tileop.hpp>

namespace pto::kernels {

// `at` is K x M and `bt` is N x K. M and K are powers of two.
template <int M, int N, int K, typename T>
void transposed_gemm(float* d, const T* at, const T* bt) {
  constexpr int kWidth = 32;
  static_assert(N % kWidth == 0);
  SharedMatrixLeft<T, K, M> left;
  TLOAD(left, global_tensor<T, RowMajor<K, M>>(at));
  for (int column = 0; column < N; column += kWidth) {
    SharedMatrixRight<T, kWidth, K> right;
    TileAcc<float, M, kWidth> sums;
    TLOAD(right, global_tensor<T, RowMajor<N, K>>(bt).at(column, 0));
    TMATMUL(sums, left, right, fixp::keep_acc().transpose_a().transpose_b());
    TSTORE(global_tensor<float, RowMajor<M, N>>(d).at(0, column), sums);
  }
}

}  // namespace pto::kernels
