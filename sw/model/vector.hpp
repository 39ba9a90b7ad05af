// The vector operations: every tile operation but TLOAD, TSTORE, TMOV and the matrix ones.
//
// isa/vector.tbl describes each one's operands, and isa/rules_vector.tbl gives the rules and their
// order. A bundle is checked first, and then executed by the function for its pattern.
#pragma once

#include <array>
#include <vector>

#include "sw/base/bits.hpp"
#include "sw/model/operands.hpp"

namespace pto::model {

// An integer element, extended to 64 bits as its type is.
constexpr uint64_t extended(isa::DataType type, uint64_t bits) {
  return is_signed_integer(type) ? static_cast<uint64_t>(sign_extend(bits, element_bits(type)))
                                 : bits;
}

// In row order.
void for_each_element(const isa::TileShape& shape, auto visit) {
  for (unsigned row = 0; row < shape.rows; ++row) {
    for (unsigned column = 0; column < shape.columns; ++column) visit(row, column);
  }
}

// Sets each valid element to `element_at(row, column)`.
void fill(Tile& tile, auto element_at) {
  for_each_element(tile.shape(), [&](unsigned row, unsigned column) {
    tile.set_element(row, column, element_at(row, column));
  });
}

struct VectorBundle {
  explicit VectorBundle(const Header& described)
      : header(described), op(info(header.op)), schema(info(op.schema)) {}

  [[nodiscard]] const Tile& source(size_t index) const { return sources[index].tile(); }
  [[nodiscard]] bool divides_integers(isa::DataType type) const {
    return (op.element == isa::VectorFunction::kDiv || op.element == isa::VectorFunction::kRem) &&
           !is_float(type);
  }
  [[nodiscard]] unsigned histogram_byte() const { return code(header.datr.pad); }

  // CurrentBundlePadValue
  [[nodiscard]] isa::Pad pad() const {
    return schema.padded && header.has_datr ? header.datr.pad : isa::Pad::kNull;
  }

  const Header& header;
  const isa::TileOpInfo& op;
  const isa::VectorSchemaInfo& schema;

  isa::TileShape frame;               // the reference shape for the sources
  std::array<uint64_t, 2> scalars{};  // the inputs of B.IOR, or their defaults
  std::vector<Source> sources;
  std::vector<Tile> destinations;  // initially zero, and padded
  Flags flags = 0;
};

// The rules on the header, which give the frame and the scalars; then those on the tiles.
void check_vector_header(const Pe& pe, VectorBundle& bundle);
void check_vector_operands(const Pe& pe, VectorBundle& bundle);

// Fails with vector-type.
void require_type(isa::DataType type, isa::TypeSet set);

// TileSortLeftBefore: equal elements keep their order, and NaNs come last in both directions.
bool may_precede(isa::DataType type, uint64_t left, uint64_t right, bool descending);

// These fill the destinations. A bad index or address faults before anything else has changed.
void compute(VectorBundle& bundle);
void arrange(VectorBundle& bundle);
void access_memory(Pe& pe, VectorBundle& bundle);

}  // namespace pto::model
