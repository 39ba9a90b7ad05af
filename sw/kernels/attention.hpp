// One head of attention, O = softmax(Q K^T / sqrt(128)) V, tiled, with an online softmax.
#pragma once

#include <cstdint>

#include "sw/tileop/api/kernel.hpp"

namespace pto::kernels {

struct Attention {
  static constexpr int kHeadSize = 128;

  int64_t queries = 0;  // a multiple of 32 for each PE of the target
  int64_t keys = 0;     // a multiple of 64, up to 4,096
};

// Records the kernel, with the FP16 symbols Q, K and V and the FP32 symbol O. Each has a row of
// kHeadSize elements for each token. Other sizes than the above are an InputError.
void attention(Kernel& kernel, const Attention& problem);

}  // namespace pto::kernels
