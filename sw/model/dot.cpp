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

// A block of Rows x Vectors vectors of sums, which stay in registers for the whole of K.
template <size_t Rows, size_t Vectors>
[[gnu::target("avx2,fma")]] void accumulate_block(ProductShape shape, const float* a,
                                                  const float* b, uint32_t* sums) {
  struct Lanes {
    __m256 value;
  };
  const auto place = [&](size_t i) {
    return reinterpret_cast<float*>(sums + i / Vectors * shape.n + i % Vectors * kSumLanes);
  };
  std::array<Lanes, Rows * Vectors> sum{};
#pragma GCC unroll 8
  for (size_t i = 0; i < sum.size(); ++i) sum[i].value = _mm256_loadu_ps(place(i));
  for (size_t k = 0; k < shape.k; ++k) {
#pragma GCC unroll 8
    for (size_t i = 0; i < sum.size(); ++i) {
      const __m256 left = _mm256_set1_ps(a[i / Vectors * shape.k + k]);
      const __m256 right = _mm256_loadu_ps(b + k * shape.n + i % Vectors * kSumLanes);
      sum[i].value = _mm256_fmadd_ps(left, right, sum[i].value);
    }
  }
  const __m256 nan = _mm256_set1_ps(std::bit_cast<float>(kCanonicalNan));
#pragma GCC unroll 8
  for (size_t i = 0; i < sum.size(); ++i) {
    const __m256 is_nan = _mm256_cmp_ps(sum[i].value, sum[i].value, _CMP_UNORD_Q);
    _mm256_storeu_ps(place(i), _mm256_blendv_ps(sum[i].value, nan, is_nan));
  }
}

template <size_t Rows>
void accumulate_rows(ProductShape shape, const float* a, const float* b, uint32_t* sums) {
  size_t column = 0;
  for (; column + 2 * kSumLanes <= shape.n; column += 2 * kSumLanes) {
    accumulate_block<Rows, 2>(shape, a, b + column, sums + column);
  }
  if (column < shape.n) accumulate_block<Rows, 1>(shape, a, b + column, sums + column);
}

void accumulate_with_avx(ProductShape shape, const float* a, const float* b, uint32_t* sums) {
  constexpr size_t kRows = 4;  // eight independent sums hide the latency of two FMA units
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
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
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
