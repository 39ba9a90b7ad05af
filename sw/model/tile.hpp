// A tile: its descriptor, its elements in the specification's storage order, and which are defined.
#pragma once

#include <cstdint>
#include <memory>

#include "sw/isa/fault.hpp"

namespace pto::model {

class Tile {
 public:
  [[nodiscard]] const isa::TileShape& shape() const;

  // The rows and columns that have a place in storage: the valid ones and the padding.
  [[nodiscard]] unsigned storage_rows() const;
  [[nodiscard]] unsigned storage_columns() const;

  // The element's place in storage order, counted in elements; of two nibbles the low one is first.
  [[nodiscard]] unsigned index(unsigned row, unsigned column) const;

  [[nodiscard]] bool defined(unsigned row, unsigned column) const;
  [[nodiscard]] uint64_t element(unsigned row, unsigned column) const;
};

using TilePtr = std::shared_ptr<const Tile>;

}  // namespace pto::model
