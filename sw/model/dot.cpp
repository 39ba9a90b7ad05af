#include "sw/model/dot.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "sw/model/number.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace pto::model {
namespace {

uint32_t canonical(float value) {
  return std::isnan(value) ? kCanonicalNan : std::bit_cast<uint32_t>(value);
}

template <typename Factor, typename Term>
void for_each_term(ProductShape shape, const Factor* a, const Factor* b, uint32_t* __restrict sums,
                   Term term) {
  for (size_t row = 0; row < shape.m; ++row, sums += shape.n) {
    for (size_t k = 0; k < shape.k; ++k) {
      const Factor left = a[row * shape.k + k];
      const Factor* const right = b + k * shape.n;
      // An inner loop of fixed length is one that compilers vectorise at -O2.
      for (size_t block = 0; block < shape.n; block += kSumLanes) {
        for (size_t lane = 0; lane < kSumLanes; ++lane) {
          sums[block + lane] = term(sums[block + lane], left, right[block + lane]);
        }
      }
    }
  }
}

#ifdef __x86_64__

// Rows x kSumLanes sums stay in registers for the whole of K.
template <size_t Rows>
[[gnu::target("avx,fma")]] void accumulate_rows(ProductShape shape, const float* a, const float* b,
                                                uint32_t* sums) {
  struct Lanes {
    __m256 value;
  };
  const __m256 nan = _mm256_set1_ps(std::bit_cast<float>(kCanonicalNan));
  for (size_t column = 0; column < shape.n; column += kSumLanes) {
    auto* const first = reinterpret_cast<float*>(sums + column);
    std::array<Lanes, Rows> sum{};
#pragma GCC unroll 8
    for (size_t row = 0; row < Rows; ++row) sum[row].value = _mm256_loadu_ps(first + row * shape.n);
    for (size_t k = 0; k < shape.k; ++k) {
      const __m256 right = _mm256_loadu_ps(b + k * shape.n + column);
#pragma GCC unroll 8
      for (size_t row = 0; row < Rows; ++row) {
        const __m256 left = _mm256_broadcast_ss(a + row * shape.k + k);
        sum[row].value = _mm256_fmadd_ps(left, right, sum[row].value);
      }
    }
#pragma GCC unroll 8
    for (size_t row = 0; row < Rows; ++row) {
      const __m256 value = sum[row].value;
      const __m256 is_nan = _mm256_cmp_ps(value, value, _CMP_UNORD_Q);
      _mm256_storeu_ps(first + row * shape.n, _mm256_blendv_ps(value, nan, is_nan));
    }
  }
}

void accumulate_with_avx(ProductShape shape, const float* a, const float* b, uint32_t* sums) {
  constexpr size_t kRows = 8;  // enough independent sums to hide the latency of two FMA units
  size_t row = 0;
  for (; row + kRows <= shape.m; row += kRows) {
    accumulate_rows<kRows>(shape, a + row * shape.k, b, sums + row * shape.n);
  }
  for (; row < shape.m; ++row) {
    accumulate_rows<1>(shape, a + row * shape.k, b, sums + row * shape.n);
  }
}

#endif

}  // namespace

isa::DataType sum_type(isa::DataType input) {
  if (is_float(input)) return isa::DataType::kFP32;
  return info(input).kind == isa::NumberKind::kSigned ? isa::DataType::kS32 : isa::DataType::kU32;
}

// The product is exact. The sum is rounded to odd, by way of its exact error, so that rounding it
// again to FP32 gives what rounding once would.
uint32_t fused_term(uint32_t sum, double a, double b) {
  const double addend = std::bit_cast<float>(sum);
  const double product = a * b;
  const double nearest = product + addend;
  const double added = nearest - product;
  const double error = (product - (nearest - added)) + (addend - added);
  auto bits = std::bit_cast<uint64_t>(nearest);
  if (error != 0 && std::isfinite(nearest)) {
    const bool rounded_away = (error < 0) != (nearest < 0);
    bits = (bits - static_cast<uint64_t>(rounded_away)) | 1;
  }
  return canonical(static_cast<float>(std::bit_cast<double>(bits)));
}

uint32_t add_bias(isa::DataType type, uint32_t sum, uint32_t bias) {
  if (!is_float(type)) return sum + bias;
  return canonical(std::bit_cast<float>(sum) + std::bit_cast<float>(bias));
}

void accumulate(ProductShape shape, std::span<const double> a, std::span<const double> b,
                std::span<uint32_t> sums) {
  for_each_term(shape, a.data(), b.data(), sums.data(), fused_term);
}

void accumulate(ProductShape shape, std::span<const float> a, std::span<const float> b,
                std::span<uint32_t> sums) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx") && __builtin_cpu_supports("fma")) {
    accumulate_with_avx(shape, a.data(), b.data(), sums.data());
    return;
  }
#endif
  for_each_term(shape, a.data(), b.data(), sums.data(), [](uint32_t sum, float left, float right) {
#ifdef FP_FAST_FMAF
    return canonical(std::fma(left, right, std::bit_cast<float>(sum)));
#else
    return fused_term(sum, left, right);
#endif
  });
}

void accumulate(ProductShape shape, std::span<const uint32_t> a, std::span<const uint32_t> b,
                std::span<uint32_t> sums) {
  for_each_term(shape, a.data(), b.data(), sums.data(),
                [](uint32_t sum, uint32_t left, uint32_t right) { return sum + left * right; });
}

}  // namespace pto::model
