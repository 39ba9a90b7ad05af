#include "sw/model/product.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <type_traits>

#include "sw/base/bits.hpp"
#include "sw/model/dot.hpp"
#include "sw/model/number.hpp"

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace pto::model {
namespace {

using isa::DataType;

// A Lane is float or uint32_t; either holds every input of its kind exactly.
template <typename Lane>
Lane to_lane(double value) {
  if constexpr (std::is_same_v<Lane, float>) return static_cast<float>(value);
  return static_cast<Lane>(static_cast<int64_t>(value));
}

// Every code of an input type of up to 16 bits, decoded.
template <typename Lane>
const Lane* codes_of(DataType type) {
  static const auto kTables = [] {
    std::array<std::vector<Lane>, code(DataType::kNone)> tables;
    for (const auto& row : isa::rows<DataType>()) {
      const unsigned bits = element_bits(row.id);
      if (!row.matrix || bits > 16 || is_float(row.id) != std::is_same_v<Lane, float>) continue;
      for (uint32_t element = 0; element <= ones(bits); ++element) {
        tables.at(code(row.id)).push_back(to_lane<Lane>(decode(row.id, element)));
      }
    }
    return tables;
  }();
  return kTables.at(code(type)).data();
}

template <typename Element, typename Lane, typename Decode>
void unpack_rows(const Factor& factor, Extent extent, size_t pitch, Lane* lanes,
                 Decode decode_one) {
  const Extent stored = factor.transposed ? Extent{extent.columns, extent.rows} : extent;
  const size_t row_step = factor.transposed ? 1 : pitch;
  const size_t column_step = factor.transposed ? pitch : 1;
  for (unsigned row = 0; row < stored.rows; ++row) {
    const uint8_t* const bytes = factor.tile->row(row).data();
#pragma GCC unroll 8
    for (size_t column = 0; column < stored.columns; ++column) {
      Element element = 0;
      std::memcpy(&element, bytes + column * sizeof element, sizeof element);
      lanes[row * row_step + column * column_step] = decode_one(element);
    }
  }
}

#ifdef __x86_64__
// FP16, by the host's own conversion. The columns are a multiple of kSumLanes.
[[gnu::target("avx,f16c")]] void unpack_halves(const Tile& tile, Extent extent, size_t pitch,
                                               float* lanes) {
  for (unsigned row = 0; row < extent.rows; ++row, lanes += pitch) {
    const auto* halves = reinterpret_cast<const __m128i*>(tile.row(row).data());
    for (size_t column = 0; column < extent.columns; column += kSumLanes) {
      _mm256_storeu_ps(lanes + column, _mm256_cvtph_ps(_mm_loadu_si128(halves++)));
    }
  }
}
#endif

// In rows of `pitch`, padded with zeros.
template <typename Lane>
std::vector<Lane> unpack_factor(const Factor& factor, Extent extent, size_t pitch) {
  std::vector<Lane> lanes(extent.rows * pitch);
  const DataType type = factor.tile->shape().type;
#ifdef __x86_64__
  if constexpr (std::is_same_v<Lane, float>) {
    // Every processor that has AVX2 has F16C, which not every compiler can ask about.
    if (type == DataType::kFP16 && !factor.transposed && extent.columns % kSumLanes == 0 &&
        __builtin_cpu_supports("avx2")) {
      unpack_halves(*factor.tile, extent, pitch, lanes.data());
      return lanes;
    }
  }
#endif
  if (element_bits(type) == 32) {
    unpack_rows<uint32_t>(factor, extent, pitch, lanes.data(),
                          [type](uint32_t bits) { return to_lane<Lane>(decode(type, bits)); });
    return lanes;
  }
  const auto look_up = [codes = codes_of<Lane>(type)](unsigned bits) { return codes[bits]; };
  if (element_bits(type) == 16) {
    unpack_rows<uint16_t>(factor, extent, pitch, lanes.data(), look_up);
  } else {
    unpack_rows<uint8_t>(factor, extent, pitch, lanes.data(), look_up);
  }
  return lanes;
}

// Each scale covers `block` of the factor's elements.
std::vector<double> apply_scale(const std::vector<float>& lanes, const Tile* scale, Extent extent,
                                size_t pitch, Extent block) {
  std::vector<double> scaled(lanes.begin(), lanes.end());
  if (scale == nullptr) return scaled;
  std::vector<double> factors(extent.columns);
  for (unsigned row = 0; row < extent.rows; ++row) {
    if (row % block.rows == 0) {
      for (unsigned first = 0; first < extent.columns; first += block.columns) {
        const uint8_t bits = scale->row(row / block.rows)[first / block.columns];
        std::fill_n(&factors[first], std::min(block.columns, extent.columns - first),
                    decode(DataType::kE8M0, bits));
      }
    }
    for (size_t column = 0; column < extent.columns; ++column) {
      scaled[row * pitch + column] *= factors[column];
    }
  }
  return scaled;
}

// Returns whether FP32 holds every value exactly.
bool narrow(const std::vector<double>& values, std::vector<float>& lanes) {
  std::transform(values.begin(), values.end(), lanes.begin(), to_lane<float>);
  return std::equal(values.begin(), values.end(), lanes.begin(),
                    [](double value, float lane) { return value == lane || std::isnan(value); });
}

void accumulate_floats(const Product& product, ProductShape shape, std::span<uint32_t> sums) {
  const Extent left{product.m, product.k};
  const Extent right{product.k, product.n};
  std::vector<float> a = unpack_factor<float>(product.a, left, shape.k);
  std::vector<float> b = unpack_factor<float>(product.b, right, shape.n);
  if (product.a.scale != nullptr || product.b.scale != nullptr) {
    const auto wide_a = apply_scale(a, product.a.scale, left, shape.k, {1, kScaleBlock});
    const auto wide_b = apply_scale(b, product.b.scale, right, shape.n, {kScaleBlock, 1});
    if (!narrow(wide_a, a) || !narrow(wide_b, b)) return accumulate(shape, wide_a, wide_b, sums);
  }
  accumulate(shape, a, b, sums);
}

}  // namespace

// MatrixProductResultFromTiles and MatrixBiasResult
Sums::Sums(const Product& product)
    : columns_(product.n),
      pitch_(ceil_div(product.n, kSumLanes) * kSumLanes),
      sums_(product.m * pitch_) {
  const DataType type = accumulator_type(product.a.tile->shape().type);
  const ProductShape shape{product.m, pitch_, product.k};
  for (unsigned row = 0; product.c != nullptr && row < product.m; ++row) {
    std::memcpy(&sums_[row * pitch_], product.c->row(row).data(), columns_ * sizeof(uint32_t));
  }
  if (is_float(type)) {
    accumulate_floats(product, shape, sums_);
  } else {
    accumulate(shape, unpack_factor<uint32_t>(product.a, {product.m, product.k}, shape.k),
               unpack_factor<uint32_t>(product.b, {product.k, product.n}, shape.n), sums_);
  }
  for (unsigned column = 0; product.bias != nullptr && column < product.n; ++column) {
    const auto bias = static_cast<uint32_t>(product.bias->element(0, column));
    for (unsigned row = 0; row < product.m; ++row) {
      uint32_t& sum = sums_[row * pitch_ + column];
      sum = add_bias(type, sum, bias);
    }
  }
}

}  // namespace pto::model
