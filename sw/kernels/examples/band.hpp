// For kernels that work along rows: a matrix taken in bands of as many whole rows as a tile holds.
#pragma once

#include <common/pto_tileop.hpp>

namespace pto::kernels {

template <int Columns>
struct Band {
  static_assert(Columns <= 2048, "a row of FP32 must fit in a tile");
  static constexpr int kRows = 2048 / static_cast<int>(std::bit_ceil(unsigned{Columns}));

  using Reals = VecTile<float, kRows, Columns, DYNAMIC>;
  using Bytes = VecTile<int8_t, kRows, Columns, DYNAMIC>;
  using Column = VecTile<float, kRows, 1, DYNAMIC>;

  template <typename T>
  auto of(T* matrix) const {
    return global_tensor<T, RowMajor<DYNAMIC, Columns>>(matrix, all_rows).at(first, 0);
  }

  Value all_rows;
  Value first;
  Value rows;  // the last band may be short
};

template <int Columns>
void for_each_band(const Value& rows, auto body) {
  constexpr int kRows = Band<Columns>::kRows;
  for (const Value first : range(0, rows, kRows)) {
    body(Band<Columns>{rows, first, min(rows - first, kRows)});
  }
}

}  // namespace pto::kernels
