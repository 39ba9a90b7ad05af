// The header of a tile bundle: BSTART, attributes, dimensions, then tiles and registers.

#include <algorithm>
#include <bit>

#include "sw/tileop/lower/code.hpp"
#include "sw/tileop/lower/flow.hpp"

namespace pto::tileop {
namespace {

using isa::Field;
using isa::Form;

int64_t size_code(int64_t bytes) {
  return std::countr_zero(static_cast<uint64_t>(bytes / kCellBytes)) + 1;
}

void start(Code& out, isa::TileOp op, isa::Variant variant, isa::DataType type) {
  if (info(op).family == isa::OpFamily::kTEPL) {
    out.emit(Form::kBSTART_TEPL,
             {{Field::kSelector, info(op).selector}, {Field::kDataType, code(type)}});
    return;
  }
  const auto* form = std::ranges::find_if(
      isa::rows<Form>(), [&](const auto& row) { return row.op == op && row.variant == variant; });
  out.emit(form->id, {{Field::kDataType, code(type)}});
}

void attributes(Code& out, const Bundle& bundle) {
  const Attributes& with = bundle.attributes;
  if (const auto& data = bundle.data) {
    out.emit(Form::kB_DATR, {{Field::kDataType, code(data->type)},
                             {Field::kLayout, code(data->layout)},
                             {Field::kPad, code(data->pad)},
                             {Field::kComparison, code(with.comparison)},
                             {Field::kRounding, code(with.rounding)},
                             {Field::kSaturate, with.saturate}});
  }
  if (is_matrix(bundle.op)) {
    out.emit(Form::kB_FPATR, {{Field::kPreQuant, code(with.prequant)},
                              {Field::kRelu, code(with.relu)},
                              {Field::kGroupSize, code(with.group)},
                              {Field::kRowMax, bundle.row_max},
                              {Field::kGroupMax, with.group != isa::GroupSize::kNone},
                              {Field::kRowMaxInit, bundle.row_max_init},
                              {Field::kMaxAbs, with.max_abs},
                              {Field::kTransA, with.transpose_a},
                              {Field::kTransB, with.transpose_b}});
  }
}

void dimension(Code& out, unsigned index, Scalar value, unsigned from) {
  constexpr std::array kForms{Form::kB_DIM_LB0, Form::kB_DIM_LB1, Form::kB_DIM_LB2};
  if (!value.known()) {
    out.emit(kForms[index], {{Field::kLeft, from}});
  } else if (isa::placement(Form::kC_B_DIMI, Field::kImm)->accepts(value.constant)) {
    out.emit(Form::kC_B_DIMI, {{Field::kDim, index}, {Field::kImm, value.constant}});
  } else {
    out.emit(kForms[index], {{Field::kImm, value.constant}});
  }
}

// Sources go two to a B.IOT from the first, and destinations one to a B.IOT up to the last.
void local_tiles(Code& out, std::span<const TileUse> sources, std::span<const TileUse> destinations,
                 int64_t mask) {
  const auto selector = [&](size_t i) { return sources[i].hand * kTilesPerHand + sources[i].age; };
  const size_t count = std::max((sources.size() + 1) / 2, destinations.size());
  for (size_t i = 0; i < count; ++i) {
    std::vector<isa::FieldValue> fields{{Field::kMask, mask}, {Field::kLast, i + 1 == count}};
    const bool one = 2 * i < sources.size();
    const bool two = 2 * i + 1 < sources.size();
    const bool writes = i + destinations.size() >= count;
    if (one) fields.push_back({Field::kTile0, selector(2 * i)});
    if (two) fields.push_back({Field::kTile1, selector(2 * i + 1)});
    if (writes) {
      const TileUse& made = destinations[i + destinations.size() - count];
      fields.push_back({Field::kHand, made.hand});
      fields.push_back({Field::kSize, size_code(made.bytes)});
    }
    const Form reading = two ? Form::kB_IOT_SS : Form::kB_IOT_S;
    const Form writing = two ? Form::kB_IOT_SSD : one ? Form::kB_IOT_SD : Form::kB_IOT_D;
    out.emit(writes ? writing : reading, fields);
  }
}

}  // namespace

void emit_bundle(Code& code, const Recording& recording, const Statement& statement,
                 const BundleRegisters& registers) {
  const Bundle& bundle = statement.bundle;
  const int64_t mask = bundle.attributes.mask;
  start(code, bundle.op, bundle.attributes.variant, statement.type);
  attributes(code, bundle);
  for (unsigned i = 0; i < bundle.dimensions.size(); ++i) {
    if (bundle.dimensions[i]) dimension(code, i, *bundle.dimensions[i], registers.dimensions[i]);
  }
  if (bundle.pitch_of) dimension(code, 2, {0, recording.tiles[*bundle.pitch_of].pitch}, 0);

  const auto bind_shared = [&](const std::vector<TileUse>& uses, bool written) {
    std::vector<TileUse> local;
    for (const TileUse& use : uses) {
      const TileVariable& tile = recording.tiles[use.variable];
      if (!tile.type.shared) {
        local.push_back(use);
        continue;
      }
      code.emit(Form::kB_IOS, {{Field::kSharedId, tile.shared_id},
                               {Field::kMask, mask},
                               {Field::kSize, written ? size_code(use.bytes) : 0}});
    }
    return local;
  };
  const auto sources = bind_shared(statement.sources, false);
  const auto destinations = bind_shared(statement.destinations, true);
  local_tiles(code, sources, destinations, mask);
  if (!statement.values.empty()) {
    code.emit(Form::kB_IOR,
              {{Field::kLeft, registers.values[0]}, {Field::kRight, registers.values[1]}});
  }
}

void emit_filler(Code& code, unsigned hand, int64_t mask) {
  start(code, isa::TileOp::kTLOAD, isa::Variant::kNone, isa::DataType::kU8);
  const TileUse made{.bytes = kCellBytes, .hand = hand};
  local_tiles(code, {}, {&made, 1}, mask);
}

}  // namespace pto::tileop
