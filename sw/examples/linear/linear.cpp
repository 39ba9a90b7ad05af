#include "linear.hpp"

#include <common/pto_tileop.hpp>

namespace {

using namespace pto;

constexpr int kBlockRows = 32;
static_assert(kRows % kBlockRows == 0, "the loop has no tail");

void linear(Kernel& kernel) {
  const global_tensor<int8_t, RowMajor<kRows, kInputs>> x(
      kernel.buffer<int8_t>("X", kRows, kInputs));
  const global_tensor<int8_t, RowMajor<kInputs, kOutputs>> w(
      kernel.buffer<int8_t>("W", kInputs, kOutputs));
  const global_tensor<int32_t, RowMajor<1, kOutputs>> bias(
      kernel.buffer<int32_t>("bias", kOutputs));
  const global_tensor<int32_t, RowMajor<kRows, kOutputs>> y(
      kernel.buffer<int32_t>("Y", kRows, kOutputs));

  TileRight<int8_t, kInputs, kOutputs> weights;
  VecTile<int32_t, 8, kOutputs, 1, kOutputs> offsets;
  TLOAD(weights, w);
  TLOAD(offsets, bias);
  for (const Value row : range(0, kRows, kBlockRows)) {
    TileLeft<int8_t, kBlockRows, kInputs> inputs;
    TileAcc<int32_t, kBlockRows, kOutputs> sums;
    TLOAD(inputs, x.at(row, 0));
    TMATMUL_BIAS(sums, inputs, weights, offsets);
    TSTORE(y.at(row, 0), sums);
  }
}

}  // namespace

int main(int argc, char** argv) { return pto::build_kernel(argc, argv, linear); }
