// The static description of a call: its operation, attributes and operand types. The bundle's
// extents are inferred from these.
#pragma once

#include <array>
#include <optional>

#include "sw/tileop/schema/schema.hpp"

namespace pto::tileop {

inline constexpr uint8_t kAllPes = 0b1111;

struct Attributes {
  isa::Variant variant = isa::Variant::kNone;
  uint8_t mask = kAllPes;
  isa::Comparison comparison = isa::Comparison::kEQ;
  isa::Rounding rounding = isa::Rounding::kRNONE;
  bool saturate = false;
  uint8_t byte = 0;  // the byte of each element that THISTOGRAM counts

  isa::Prequant prequant = isa::Prequant::kNone;
  isa::Relu relu = isa::Relu::kNone;
  isa::GroupSize group = isa::GroupSize::kNone;
  bool max_abs = false;
  bool transpose_a = false;
  bool transpose_b = false;
};

struct Signature {
  isa::TileOp op = isa::TileOp::kNone;
  Attributes attributes{};
  std::array<TileType, kMaxOperands> operands{};  // by slot
  TileType memory{};                              // the tensor, if there is one

  // The schema's slot, as the operand is stored.
  [[nodiscard]] constexpr Slot slot(size_t index) const {
    Slot found = schema(op).slots[index];
    if ((index == kSlotA && attributes.transpose_a) ||
        (index == kSlotB && attributes.transpose_b)) {
      found = {found.columns, found.rows, found.storage, found.shape, found.types};
    }
    return found;
  }

  // The type that BSTART names.
  [[nodiscard]] constexpr isa::DataType type() const {
    return (schema(op).slots.empty() ? memory : operands[schema(op).typed]).element;
  }

  // kRows, kColumns or kDepth, from the first operand in which it is static; else DYNAMIC.
  [[nodiscard]] constexpr int extent(Extent which) const {
    for (size_t i = 0; i < schema(op).slots.size(); ++i) {
      const TileType& tile = operands[i];
      if (!tile.present()) continue;
      if (slot(i).rows == which && tile.valid_rows != DYNAMIC) return tile.valid_rows;
      if (slot(i).columns == which && tile.valid_columns != DYNAMIC) return tile.valid_columns;
    }
    return DYNAMIC;
  }
};

constexpr std::optional<isa::LayoutCode> layout_code(isa::Layout from, isa::Layout to) {
  for (const auto& row : isa::rows<isa::LayoutCode>()) {
    if (row.from == from && row.to == to) return row.id;
  }
  return std::nullopt;
}

}  // namespace pto::tileop
