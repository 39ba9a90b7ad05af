// The descriptor of the open bundle, accumulated from its BSTART and its header instructions.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sw/model/tile.hpp"

namespace pto::model {

// The defaults are those of a bundle without a B.DATR.
struct DataAttributes {
  isa::DataType type = isa::DataType::kNone;
  isa::LayoutCode layout = isa::LayoutCode::kNORM;
  isa::Pad pad = isa::Pad::kZero;
  isa::Comparison comparison = isa::Comparison::kEQ;
  isa::Rounding rounding = isa::Rounding::kRNONE;
  bool saturate = false;
  bool canonicalize = false;

  bool operator==(const DataAttributes&) const = default;
};

struct PostAttributes {
  isa::Prequant prequant = isa::Prequant::kNone;
  isa::Relu relu = isa::Relu::kNone;
  isa::GroupSize group_size = isa::GroupSize::kNone;
  bool row_max = false;
  bool group_max = false;
  bool row_max_init = false;
  bool max_abs = false;
  bool trans_a = false;
  bool trans_b = false;
};

struct RegisterBinding {
  std::array<unsigned, 3> sources{};
  unsigned destination = 0;
};

struct LocalDestination {
  isa::Hand hand;
  uint8_t size;
};

struct SharedBinding {
  uint8_t id;
  uint8_t size;  // zero for a source

  [[nodiscard]] bool is_destination() const { return size != 0; }
  [[nodiscard]] isa::TileName name() const { return {.shared = true, .id = id}; }
  bool operator==(const SharedBinding&) const = default;
};

struct Header {
  // BSTART
  isa::TileOp op = isa::TileOp::kNone;  // None in a scalar bundle
  isa::Variant variant = isa::Variant::kNone;
  isa::DataType type = isa::DataType::kNone;

  bool has_datr = false;
  DataAttributes datr;
  std::optional<PostAttributes> fpatr;
  std::array<std::optional<uint16_t>, 3> lb;
  std::optional<RegisterBinding> ior;

  // B.IOT and B.IOS. One with an empty mask sets zero_mask and binds nothing.
  bool zero_mask = false;
  unsigned iot_count = 0;
  bool iot_last = false;
  bool iot_loose = false;  // one before the last has a destination, or fewer than two sources
  PeMask local_mask = 0;
  PeMask shared_mask = 0;
  std::vector<uint8_t> sources;  // selectors
  std::vector<LocalDestination> destinations;
  std::vector<SharedBinding> shared;

  [[nodiscard]] bool binds_any() const { return iot_count != 0 || !shared.empty(); }
  [[nodiscard]] PeMask mask() const { return shared.empty() ? local_mask : shared_mask; }

  // For the operations in which zero means "not given".
  [[nodiscard]] uint16_t lb_or(unsigned index, uint16_t otherwise) const {
    const uint16_t value = lb.at(index).value_or(0);
    return value != 0 ? value : otherwise;
  }

  // ResolveBundleEffectiveDataType
  [[nodiscard]] isa::DataType effective_type() const {
    return datr.type != isa::DataType::kNone ? datr.type : type;
  }

  // The layout that B.DATR gives and the type that BSTART does. A dimension that is zero or left
  // out is that of `like`; without it, 1 x 1 in dense rows.
  [[nodiscard]] isa::TileShape described_shape(uint8_t size,
                                               const isa::TileShape* like = nullptr) const {
    const uint16_t columns = lb_or(0, like ? like->columns : 1);
    return {.layout = info(datr.layout).to,
            .type = type,
            .size = size,
            .rows = lb_or(1, like ? like->rows : 1),
            .columns = columns,
            .pitch = lb_or(2, like ? like->pitch : columns)};
  }

  // Whether B.IOT has bound exactly this many tiles, and has ended.
  [[nodiscard]] bool binds(size_t source_count, size_t destination_count) const {
    return iot_last && sources.size() == source_count && destinations.size() == destination_count;
  }

  // BundleOperationScalarBindingSchemaLegal
  [[nodiscard]] bool names_at_most(unsigned registers) const {
    if (!ior) return true;
    for (size_t slot = registers; slot < ior->sources.size(); ++slot) {
      if (ior->sources.at(slot) != 0) return false;
    }
    return ior->destination == 0;
  }

  [[nodiscard]] bool masks_agree() const {
    return iot_count == 0 || shared.empty() || local_mask == shared_mask;
  }
};

}  // namespace pto::model
