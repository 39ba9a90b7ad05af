// The CUBE's dot products: one fused multiply-add for each term, in increasing K.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "isa/tables.hpp"

namespace pto::model {

// The FP32 nearest to sum + a * b, ties to even; a NaN is canonical. The factors are decoded
// elements, each times its MX scale if it has one. No fused multiply-add of the host is used.
uint32_t fused_term(uint32_t sum, double a, double b);

uint32_t add_bias(isa::DataType type, uint32_t sum, uint32_t bias);

// The rows of B and of the sums are padded to a multiple of this, for the host's vectors.
inline constexpr unsigned kSumLanes = 8;

struct ProductShape {
  size_t m;
  size_t n;  // a multiple of kSumLanes
  size_t k;
};

// sums[m][n] += a[m][k] * b[k][n]. With doubles, each term is a fused_term(). Floats give the same
// bits, by the host's vector instructions where it has them. Integers wrap.
void accumulate(ProductShape shape, std::span<const double> a, std::span<const double> b,
                std::span<uint32_t> sums);
void accumulate(ProductShape shape, std::span<const float> a, std::span<const float> b,
                std::span<uint32_t> sums);
void accumulate(ProductShape shape, std::span<const uint32_t> a, std::span<const uint32_t> b,
                std::span<uint32_t> sums);

}  // namespace pto::model
