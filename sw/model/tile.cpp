#include "sw/model/tile.hpp"

#include <bit>
#include <cstring>

#include "sw/base/bits.hpp"
#include "sw/model/number.hpp"

namespace pto::model {
namespace {

using isa::Layout;

static_assert(std::endian::native == std::endian::little);

Extent block_extent(isa::DataType type) { return {16, 256 / element_bits(type)}; }

// TileCubePayloadIndex
unsigned cube_index(const isa::TileShape& shape, Extent storage, unsigned row, unsigned column) {
  const Extent cell = cell_extent(shape.layout, shape.type);
  const unsigned elements = cell.rows * cell.columns;
  const unsigned inner_row = row % cell.rows;
  unsigned inner_column = column % cell.columns;
  if (shape.layout == Layout::kCUBE_N8) {
    const unsigned number = column / cell.columns * (storage.rows / cell.rows) + row / cell.rows;
    return number * elements + inner_column * cell.rows + inner_row;
  }
  // In an M16 row of sixteen nibbles, nibbles 4 to 7 are swapped with 8 to 11.
  if (cell.columns == 16 && inner_column >= 4 && inner_column < 12) inner_column ^= 0b1100;
  return column / cell.columns * elements + inner_row * cell.columns + inner_column;
}

// TileLinearIndex
unsigned linear_index(const isa::TileShape& shape, Extent storage, unsigned row, unsigned column) {
  if (shape.layout == Layout::kRowMajor) return row * storage.columns + column;
  if (shape.layout == Layout::kColumnMajor) return column * storage.rows + row;
  const Extent block = block_extent(shape.type);
  const unsigned elements = block.rows * block.columns;
  const unsigned block_row = row / block.rows;
  const unsigned block_column = column / block.columns;
  if (shape.layout == Layout::kZN) {
    return (block_row * (storage.columns / block.columns) + block_column) * elements +
           column % block.columns * block.rows + row % block.rows;
  }
  return (block_column * (storage.rows / block.rows) + block_row) * elements +
         row % block.rows * block.columns + column % block.columns;
}

}  // namespace

Extent cell_extent(Layout layout, isa::DataType type) {
  const unsigned elements = 8 * isa::kCellBytes / element_bits(type);
  if (layout == Layout::kCUBE_N8) return {elements / 8, 8};
  const unsigned rows = layout == Layout::kCUBE_M16 ? 16 : 32;
  return {rows, elements / rows};
}

Extent storage_extent(const isa::TileShape& shape) {
  if (!info(shape.layout).cube) {
    return {8 * shape.bytes() / (shape.pitch * element_bits(shape.type)), shape.pitch};
  }
  const Extent cell = cell_extent(shape.layout, shape.type);
  return {ceil_div(shape.rows, cell.rows) * cell.rows,
          ceil_div(shape.columns, cell.columns) * cell.columns};
}

uint64_t bytes_needed(const isa::TileShape& shape) {
  const Extent extent =
      info(shape.layout).cube ? storage_extent(shape) : Extent{shape.rows, shape.pitch};
  return (uint64_t{extent.rows} * extent.columns * element_bits(shape.type) + 7) / 8;
}

bool has_whole_blocks(const isa::TileShape& shape) {
  if (shape.layout != Layout::kZN && shape.layout != Layout::kNZ) return true;
  const Extent storage = storage_extent(shape);
  const Extent block = block_extent(shape.type);
  return storage.rows % block.rows == 0 && storage.columns % block.columns == 0;
}

uint64_t pad_element(isa::DataType type, isa::Pad pad) {
  if (pad == isa::Pad::kMax) return type == isa::DataType::kNone ? 1 : info(type).pad_max;
  return pad == isa::Pad::kMin ? info(type).pad_min : 0;
}

Tile::Tile(const isa::TileShape& shape, PeMask holders, Extent storage)
    : shape_(shape),
      storage_(storage),
      element_bytes_(ceil_div(element_bits(shape.type), 8)),
      holders_(holders),
      bytes_(storage_.rows * row_bytes()) {
  if (info(shape.layout).cube) {
    const bool full = bytes_needed(shape) == shape.bytes();
    shape_.pitch = full ? static_cast<uint16_t>(storage_.columns) : uint16_t{0};
  }
}

unsigned Tile::index(unsigned row, unsigned column) const {
  return info(shape_.layout).cube ? cube_index(shape_, storage_, row, column)
                                  : linear_index(shape_, storage_, row, column);
}

// SharedTileElementRegion
PeMask Tile::quarter(unsigned row, unsigned column) const {
  const unsigned byte = index(row, column) * element_bits(shape_.type) / 8;
  return static_cast<PeMask>(1U << (byte * 4 / shape_.bytes()));
}

bool Tile::defined(unsigned row, unsigned column) const {
  if (row >= shape_.rows || column >= shape_.columns) return padding_defined_;
  return written_ == kAllPes || covers(written_, quarter(row, column));
}

uint64_t Tile::element(unsigned row, unsigned column) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &this->row(row)[column * element_bytes_], element_bytes_);
  return bits;
}

void Tile::set_element(unsigned row, unsigned column, uint64_t bits) {
  std::memcpy(&this->row(row)[column * element_bytes_], &bits, element_bytes_);
}

// TileWithPadding
void Tile::pad(isa::Pad pad) {
  pad_with(pad_element(shape_.type, pad));
  padding_defined_ = pad != isa::Pad::kNull;
}

void Tile::pad_with(uint64_t bits) {
  padding_defined_ = true;
  for (unsigned row = 0; row < storage_.rows; ++row) {
    const unsigned first = row < shape_.rows ? shape_.columns : 0;
    for (unsigned column = first; column < storage_.columns; ++column) {
      set_element(row, column, bits);
    }
  }
}

void Tile::copy_quarters(const Tile& source, PeMask quarters) {
  if (quarters == kAllPes) {
    bytes_ = source.bytes_;
    return;
  }
  for (unsigned row = 0; row < storage_.rows; ++row) {
    for (unsigned column = 0; column < storage_.columns; ++column) {
      if (covers(quarters, quarter(row, column))) {
        set_element(row, column, source.element(row, column));
      }
    }
  }
}

}  // namespace pto::model
