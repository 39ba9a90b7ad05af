#include "tb/regress/shapes.hpp"

#include <algorithm>

namespace pto::regress {

using isa::DataType;
using isa::Layout;
using isa::TileShape;

namespace {

constexpr unsigned kBlockRows = 16;
constexpr unsigned kBlockRowBits = 256;

}  // namespace

unsigned capacity(const TileShape& shape) { return 8 * shape.bytes() / element_bits(shape.type); }

unsigned row_bytes(const TileShape& shape) {
  return divide_up(shape.columns * element_bits(shape.type), 8);
}

uint8_t size_for(unsigned bits) {
  return static_cast<uint8_t>(1 + std::bit_width((bits - 1) / (8 * isa::kCellBytes)));
}

std::vector<unsigned> dimensions_of(const TileShape& shape) {
  return {shape.columns, shape.rows, shape.pitch};
}

TileShape smallest(Layout layout, DataType type, unsigned rows, unsigned columns) {
  TileShape shape{layout, type, 0, static_cast<uint16_t>(rows), static_cast<uint16_t>(columns)};
  const unsigned bits = element_bits(type);
  if (!info(layout).cube) {
    shape.pitch = std::bit_ceil(shape.columns);
    shape.size = size_for(rows * shape.pitch * bits);
    return shape;
  }
  const unsigned cells = layout == Layout::kCUBE_N8
                             ? divide_up(rows * bits, 128) * divide_up(columns, 8)
                             : divide_up(columns * bits, layout == Layout::kCUBE_M16 ? 64 : 32);
  shape.size = size_for(8 * isa::kCellBytes * cells);
  return shape;
}

bool can_take(const TileShape& shape, Layout layout) {
  if (layout != Layout::kZN && layout != Layout::kNZ) return !info(layout).cube;
  return capacity(shape) / shape.pitch >= kBlockRows &&
         shape.pitch * element_bits(shape.type) >= kBlockRowBits;
}

DataType type_in(Random& random, isa::TypeSet set) {
  return random.row<DataType>([&](const auto& row) { return is_in(row.id, set); }).id;
}

// A transfer takes a burst for each row, so a small tile has few of them.
TileShape ordinary_shape(Random& random, DataType type, unsigned largest) {
  TileShape shape{.type = type, .size = static_cast<uint8_t>(random.up_to(largest))};
  shape.pitch = static_cast<uint16_t>(1U << random.below(std::bit_width(capacity(shape))));
  shape.rows = random.up_to(std::min(capacity(shape) / shape.pitch, 1U << 2 * largest));
  shape.columns = random.up_to(shape.pitch);
  return shape;
}

TileShape with_slack(Random& random, TileShape shape) {
  const unsigned column_bits = shape.rows * element_bits(shape.type);
  while (shape.pitch != 0 && 2 * shape.pitch * column_bits <= kMostBits && random.one_in(4)) {
    shape.pitch *= 2;
    shape.size = std::max(shape.size, size_for(shape.pitch * column_bits));
  }
  if (shape.size < kLargestSize && random.one_in(4)) ++shape.size;
  return shape;
}

TileShape any_layout(Random& random, TileShape shape) {
  shape.layout = random.pick({Layout::kRowMajor, Layout::kRowMajor, Layout::kRowMajor,
                              Layout::kColumnMajor, Layout::kZN, Layout::kNZ});
  if (can_take(shape, shape.layout)) return shape;
  const unsigned bits = element_bits(shape.type);
  const unsigned pitch = std::max<unsigned>(shape.pitch, kBlockRowBits / bits);
  const uint8_t size = size_for(std::max<unsigned>(shape.rows, kBlockRows) * pitch * bits);
  if (size > kLargestSize) {
    shape.layout = Layout::kColumnMajor;
  } else {
    shape.pitch = static_cast<uint16_t>(pitch);
    shape.size = std::max(shape.size, size);
  }
  return shape;
}

std::string_view code_for(Random& random, Layout layout) {
  if (layout == Layout::kRowMajor && !random.one_in(4)) return {};
  const auto produces = [&](const auto& row) { return row.to == layout && !info(row.from).cube; };
  return random.row<isa::LayoutCode>(produces).name;
}

}  // namespace pto::regress
