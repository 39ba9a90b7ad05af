// TLOAD, TSTORE and TMOV: with a CUBE conversion, between Local tiles and memory, and with a
// Shared tile.
#include <algorithm>

#include "sw/model/execute.hpp"
#include "sw/model/operands.hpp"
#include "sw/model/transfer.hpp"

namespace pto::model {
namespace {

using isa::DataType;
using isa::Operand;
using isa::TileOp;
using isa::TileShape;
using isa::Variant;

Source local_source(const Pe& pe) { return {pe, Operand::kSource, {.id = pe.header.sources[0]}}; }
Source shared_source(const Pe& pe) { return {pe, Operand::kSource, pe.header.shared[0].name()}; }

void push(Pe& pe, Tile tile) {
  const TilePtr result = std::make_shared<const Tile>(std::move(tile));
  push_destinations(pe, {&result, 1});
}

// The specification decodes the selector as a TLSU one, whatever the family.
bool has_tlsu_selector(TileOp op) {
  return std::ranges::any_of(isa::rows<TileOp>(), [&](const isa::TileOpInfo& other) {
    return other.family == isa::OpFamily::kTLSU && other.selector == info(op).selector;
  });
}

// B.DATR's type must have the code 0 or be left out, and 0 is FP64.
void check_registers_and_attributes(const Header& header) {
  const unsigned registers = info(header.op).registers;
  require(header.names_at_most(registers), Rule::kTransferRegisters, registers);
  const DataAttributes& datr = header.datr;
  require((datr.type == DataType::kNone || datr.type == DataType::kFP64) &&
              datr == DataAttributes{.type = datr.type, .layout = datr.layout},
          Rule::kTransferAttributes);
}

// ResolveBundleTileDestinations. The specification gives a predicate the type U8.
TileShape destination_shape(const Header& header, const TileShape* like = nullptr) {
  TileShape shape = header.described_shape(header.destinations[0].size, like);
  shape.type = header.effective_type();
  if (shape.type == DataType::kNone && like != nullptr) {
    shape.type = like->type == DataType::kNone ? DataType::kU8 : like->type;
  }
  return shape;
}

void load_local(Pe& pe, const TileShape& shape, unsigned pitch, isa::Pad pad) {
  check_destination(Operand::kDestination, shape);
  Tile tile(shape, pe.header.local_mask);
  load_tile(pe, tile, bound_transfer(pe, shape, pitch));
  if (pad != isa::Pad::kNull) tile.pad(pad);
  push(pe, std::move(tile));
}

// TSTORE sees a predicate as a U8 tile of the same shape, whose elements are the bytes that hold
// its bits. Those are only the first eighth of the elements; the specification writes no others.
Tile bytes_of_predicate(const Source& source) {
  const Tile& bits = source.tile();
  TileShape shape = source.shape();
  const unsigned bytes = (shape.rows - 1U) * shape.pitch + shape.columns;
  source.require(8 * bytes <= bits.storage_rows() * shape.pitch, Rule::kSourcePredicate);
  shape.type = DataType::kU8;
  Tile tile(shape, bits.holders(), {shape.rows, shape.pitch});
  for (unsigned i = 0; i < 8 * bytes; ++i) {
    const uint64_t bit = bits.element(i / shape.pitch, i % shape.pitch);
    tile.row(i / 8 / shape.pitch)[i / 8 % shape.pitch] |= static_cast<uint8_t>(bit << i % 8);
  }
  return tile;
}

// The whole valid region is stored, in the tile's own type, whatever the header says.
void store_local(Pe& pe) {
  const Source source = local_source(pe);
  source.require_not_cube();
  source.require_whole();
  const auto store = [&](const Tile& tile) {
    store_tile(pe, tile, bound_transfer(pe, tile.shape(), pe.header.lb_or(2, tile.shape().pitch)));
  };
  if (source.tile().is_predicate()) return store(bytes_of_predicate(source));
  store(source.tile());
}

void move_local(Pe& pe) {
  const Source source = local_source(pe);
  const bool configured = source.shape().pitch != 0;
  const TileShape shape = destination_shape(pe.header, configured ? &source.shape() : nullptr);
  if (shape.type != DataType::kNone) check_destination(Operand::kDestination, shape);
  source.require_not_cube();
  source.require(shape == source.shape(), Rule::kMoveMismatch, shape);
  check_survives_push(pe, source);
  Tile tile(shape, pe.header.local_mask);
  tile.copy_quarters(source.tile(), kAllPes);
  tile.set_written_quarters(source.tile().written_quarters());
  push(pe, std::move(tile));
}

bool shared_operands_legal(const Header& header) {
  const bool to_shared = header.shared[0].is_destination();
  switch (header.variant) {
    case Variant::kL2S_INSERT:
    case Variant::kL2S_PUBLISH:
      return to_shared && header.iot_count == 1 && header.binds(1, 0);
    case Variant::kS2L_BROADCAST:
    case Variant::kS2L_EXTRACT:
      return !to_shared && header.iot_count == 1 && header.binds(0, 1);
    default:
      return header.op != TileOp::kTMOV && header.iot_count == 0 &&
             to_shared == (header.op == TileOp::kTLOAD);
  }
}

void require_shared_dimensions(const Header& header, bool all_needed) {
  const auto& lb = header.lb;
  const auto legal = [&](auto dimension) { return dimension ? *dimension != 0 : !all_needed; };
  require(std::all_of(lb.begin(), lb.end(), legal) && (!lb[2] || lb[0] <= lb[2]),
          Rule::kSharedDimensions);
}

// TLOADShared
void load_shared(Pe& pe) {
  require_shared_dimensions(pe.header, true);
  if (!pe.selected()) return rendezvous(pe);
  const TileShape shape = pe.header.described_shape(pe.header.shared[0].size);
  Tile tile = open_shared_destination(pe, shape);
  load_tile(pe, tile, bound_transfer(pe, shape, shape.pitch, pe.header.shared_mask & pe.own));
  write_shared_destination(pe, std::move(tile), true);
}

// TSTOREShared
void store_shared(Pe& pe) {
  require_shared_dimensions(pe.header, false);
  const Source source = shared_source(pe);
  const TileShape shape = pe.header.described_shape(source.shape().size, &source.shape());
  source.require_to_contain(shape);
  Transfer transfer = bound_transfer(pe, shape, shape.pitch, pe.header.shared_mask);
  const PeMask written = source.tile().written_quarters();
  source.require(covers(written, transfer.quarters) ||
                     covers(written, quarters_touched(source.tile(), transfer)),
                 Rule::kSourceUnwritten);
  if (!pe.selected()) return rendezvous(pe);
  transfer.quarters &= pe.own;
  store_tile(pe, source.tile(), transfer);
}

// TMOVLocalToShared
void move_to_shared(Pe& pe) {
  if (!pe.selected()) return rendezvous(pe);
  const Source source = local_source(pe);
  const uint8_t size = pe.header.shared[0].size;
  source.require_not_cube();
  source.require_not_predicate();
  source.require(source.shape().size == size, Rule::kSourceSize, {.size = size});
  source.require_whole();
  Tile tile = open_shared_destination(pe, source.shape());
  rendezvous(pe, {source.shape()});
  tile.copy_quarters(source.tile(), pe.header.shared_mask & pe.own);
  write_shared_destination(pe, std::move(tile), pe.header.variant == Variant::kL2S_PUBLISH);
}

// TMOVSharedToLocal
void move_from_shared(Pe& pe) {
  const Header& header = pe.header;
  const PeMask mask = header.shared_mask;
  const Source source = shared_source(pe);
  const TileShape read = header.described_shape(header.destinations[0].size, &source.shape());
  source.require_to_contain(read);
  source.require(source.shape().size == read.size, Rule::kSourceSize, read);
  source.require(
      header.variant != Variant::kS2L_BROADCAST || pe.shared.whole_and_published(source.name().id),
      Rule::kSourceUnpublished);
  source.require(covers(source.tile().written_quarters(), mask), Rule::kSourceUnwritten);
  if (!pe.selected()) return rendezvous(pe);
  const TileShape shape = destination_shape(header, &source.shape());
  check_destination(Operand::kDestination, shape);
  source.require(shape == read, Rule::kMoveMismatch, shape);
  rendezvous(pe);
  Tile tile(shape, mask);
  tile.copy_quarters(source.tile(), mask);
  tile.set_written_quarters(mask);
  push(pe, std::move(tile));
}

}  // namespace

// ExecuteBundleCubeTransportOperation
void execute_conversion(Pe& pe) {
  const Header& header = pe.header;
  const DataAttributes& datr = header.datr;
  const bool load = header.op == TileOp::kTLOAD;
  require(has_tlsu_selector(header.op), Rule::kConversionSelector);
  require((load || header.op == TileOp::kTSTORE) && header.variant == Variant::kNone,
          Rule::kConversionOperation);
  TileShape shape{.layout = load ? info(datr.layout).to : info(datr.layout).from,
                  .type = header.type,
                  .rows = header.lb_or(1, 0),
                  .columns = header.lb_or(0, 0)};
  require(info(shape.layout).cube, Rule::kConversionDirection);
  require(shape.rows != 0 && shape.columns != 0 && !header.lb[2], Rule::kConversionDimensions);
  require(datr == DataAttributes{.layout = datr.layout, .pad = datr.pad},
          Rule::kConversionAttributes);
  require(header.shared.empty() && header.iot_count == 1 && header.binds(!load, load),
          Rule::kConversionOperands);
  require(header.names_at_most(info(header.op).registers), Rule::kConversionRegisters);
  require(info(shape.type).cube, {.rule = Rule::kConversionType, .found = shape});

  if (load) {
    shape.size = header.destinations[0].size;
    return load_local(pe, shape, shape.columns, datr.pad);
  }
  const Source source = local_source(pe);
  source.require_exactly(shape);
  source.require(covers(source.tile().holders(), header.local_mask), Rule::kSourceMask);
  store_tile(pe, source.tile(), bound_transfer(pe, shape, shape.columns));
}

void execute_local_transfer(Pe& pe) {
  const Header& header = pe.header;
  require(header.binds(info(header.op).sources, info(header.op).destinations),
          Rule::kTransferOperands);
  check_registers_and_attributes(header);
  if (header.op == TileOp::kTSTORE) return store_local(pe);
  if (header.op == TileOp::kTMOV) return move_local(pe);
  const TileShape shape = destination_shape(header);
  load_local(pe, shape, shape.pitch, isa::Pad::kNull);
}

// ExecuteBundleSharedTLSUOperation
void execute_shared_transfer(Pe& pe) {
  const Header& header = pe.header;
  require(header.shared.size() == 1, Rule::kSharedCount, header.shared.size());
  require(header.type != DataType::kNone, Rule::kSharedType);
  check_registers_and_attributes(header);
  require(shared_operands_legal(header), Rule::kSharedOperands);
  const bool whole = header.variant == Variant::kS2L_BROADCAST ||
                     (header.op == TileOp::kTSTORE && header.variant == Variant::kNone);
  require(!whole || header.shared_mask == kAllPes, Rule::kSharedWholeMask);
  if (header.op == TileOp::kTLOAD) return load_shared(pe);
  if (header.op == TileOp::kTSTORE) return store_shared(pe);
  require(header.masks_agree(), Rule::kMasksDiffer);
  if (header.shared[0].is_destination()) return move_to_shared(pe);
  move_from_shared(pe);
}

}  // namespace pto::model
