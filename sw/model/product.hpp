// Multiplies two tiles: decodes the elements, applies MX scales, and adds the accumulator or the
// bias. The result is the sums before post-processing.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sw/model/tile.hpp"

namespace pto::model {

struct Factor {
  const Tile* tile = nullptr;
  bool transposed = false;
  const Tile* scale = nullptr;  // E8M0, never transposed
};

// One MX scale covers this many terms.
inline constexpr unsigned kScaleBlock = 32;

// The tiles may be larger than M, N and K ask for.
struct Product {
  unsigned m = 0;
  unsigned n = 0;
  unsigned k = 0;
  Factor a{};
  Factor b{};
  const Tile* c = nullptr;
  const Tile* bias = nullptr;
};

class Sums {
 public:
  explicit Sums(const Product& product);

  [[nodiscard]] std::span<const uint32_t> row(unsigned row) const {
    return std::span(sums_).subspan(row * pitch_, columns_);
  }

 private:
  size_t columns_;
  size_t pitch_;
  std::vector<uint32_t> sums_;
};

}  // namespace pto::model
