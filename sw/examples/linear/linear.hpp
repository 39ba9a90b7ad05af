// Y = X W + bias, for 8-bit X and W and 32-bit sums.
#pragma once

inline constexpr int kRows = 64;
inline constexpr int kInputs = 48;
inline constexpr int kOutputs = 16;
