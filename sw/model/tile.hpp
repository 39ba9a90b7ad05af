// A tile: its descriptor, its elements, and which of them are defined.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sw/isa/fault.hpp"

namespace pto::model {

// Bit i is PE i, and quarter i of a Shared tile.
using PeMask = uint8_t;
inline constexpr unsigned kMostPes = 4;
inline constexpr PeMask kAllPes = 0b1111;

constexpr bool covers(PeMask mask, PeMask part) { return (mask & part) == part; }

struct Extent {
  unsigned rows;
  unsigned columns;
};

// The rows and columns in one CELL of a CUBE layout.
Extent cell_extent(isa::Layout layout, isa::DataType type);

// The rows and columns in storage: the valid ones and the padding.
Extent storage_extent(const isa::TileShape& shape);

// The storage that the valid elements need: whole CELLs, or whole rows of the pitch.
uint64_t bytes_needed(const isa::TileShape& shape);

// ZN and NZ are made of blocks of 16 rows by 32 bytes.
bool has_whole_blocks(const isa::TileShape& shape);

// TilePadValueForDataType. Null gives zero.
uint64_t pad_element(isa::DataType type, isa::Pad pad);

class Tile {
 public:
  // The valid region is defined, and zero. The shape is legal; a CUBE tile's pitch is derived.
  Tile(const isa::TileShape& shape, PeMask holders) : Tile(shape, holders, storage_extent(shape)) {}

  // A predicate's physical rows do not follow from its size.
  Tile(const isa::TileShape& shape, PeMask holders, Extent storage);

  [[nodiscard]] bool is_predicate() const { return shape_.type == isa::DataType::kNone; }
  [[nodiscard]] const isa::TileShape& shape() const { return shape_; }
  [[nodiscard]] unsigned storage_rows() const { return storage_.rows; }
  [[nodiscard]] unsigned storage_columns() const { return storage_.columns; }
  [[nodiscard]] PeMask holders() const { return holders_; }  // the PEs that have it
  [[nodiscard]] PeMask written_quarters() const { return written_; }

  // The element's place in the specification's storage order, counted in elements; of two nibbles
  // the low one is first.
  [[nodiscard]] unsigned index(unsigned row, unsigned column) const;

  // The quarter of storage in which the element lies, as a mask.
  [[nodiscard]] PeMask quarter(unsigned row, unsigned column) const;

  [[nodiscard]] bool defined(unsigned row, unsigned column) const;
  [[nodiscard]] uint64_t element(unsigned row, unsigned column) const;

  // Whatever its layout, a tile is kept row by row, with a byte for each element of 1 or 4 bits.
  [[nodiscard]] unsigned element_bytes() const { return element_bytes_; }
  [[nodiscard]] std::span<const uint8_t> row(unsigned row) const {
    return std::span(bytes_).subspan(row * row_bytes(), row_bytes());
  }
  std::span<uint8_t> row(unsigned row) {
    return std::span(bytes_).subspan(row * row_bytes(), row_bytes());
  }

  void set_element(unsigned row, unsigned column, uint64_t bits);
  void set_written_quarters(PeMask quarters) { written_ = quarters; }
  void pad(isa::Pad pad);
  void pad_with(uint64_t bits);

  // From a tile with the same layout, type, size and pitch.
  void copy_quarters(const Tile& source, PeMask quarters);

 private:
  [[nodiscard]] size_t row_bytes() const { return size_t{storage_.columns} * element_bytes_; }

  isa::TileShape shape_;
  Extent storage_;
  unsigned element_bytes_;
  PeMask holders_;
  PeMask written_ = kAllPes;
  bool padding_defined_ = false;
  std::vector<uint8_t> bytes_;
};

// A tile is immutable once it is in a hand or in the Shared pool.
using TilePtr = std::shared_ptr<const Tile>;

}  // namespace pto::model
