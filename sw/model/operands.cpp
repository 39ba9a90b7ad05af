#include "sw/model/operands.hpp"

#include <bit>

namespace pto::model {
namespace {

using isa::TileShape;

bool pitch_legal(const TileShape& shape) {
  return std::has_single_bit(shape.pitch) && shape.columns <= shape.pitch;
}

void require_of(isa::Operand operand, const TileShape& shape, bool condition, Rule rule,
                uint64_t value = 0) {
  require(condition, {.rule = rule, .value = value, .operand = operand, .wanted = shape});
}

}  // namespace

Source::Source(const Pe& pe, isa::Operand operand, isa::TileName name)
    : operand_(operand),
      name_(name),
      tile_(name.shared ? pe.shared.at(name.id).get() : pe.hands.at(name.id).get()) {
  if (tile_ == nullptr) halt({.rule = Rule::kSourceMissing, .operand = operand, .name = name});
  require(name.shared || pe.hands.fits(name.id), Rule::kSourceDisplaced, {}, pe.hands.hand_bytes());
}

void Source::require(bool condition, Rule rule, const TileShape& wanted, uint64_t value) const {
  if (condition) return;
  halt({.rule = rule,
        .value = value,
        .operand = operand_,
        .name = name_,
        .found = shape(),
        .wanted = wanted});
}

void Source::require_not_cube() const { require(!info(shape().layout).cube, Rule::kSourceCube); }

void Source::require_not_predicate() const {
  require(!tile_->is_predicate(), Rule::kSourcePredicate);
}

void Source::require_m_layout() const {
  require(shape().layout == isa::Layout::kCUBE_M16 || shape().layout == isa::Layout::kCUBE_M32,
          Rule::kSourceMLayout);
}

void Source::require_whole() const {
  require(tile_->written_quarters() == kAllPes, Rule::kSourceUndefined);
}

void Source::require_layout_and_type(const TileShape& wanted) const {
  require(shape().layout == wanted.layout, Rule::kSourceLayout, wanted);
  require(shape().type == wanted.type, Rule::kSourceType, wanted);
}

void Source::require_exactly(const TileShape& wanted) const {
  require_layout_and_type(wanted);
  require(shape().rows == wanted.rows && shape().columns == wanted.columns, Rule::kSourceShape,
          wanted);
}

void Source::require_to_contain(const TileShape& wanted) const {
  require_layout_and_type(wanted);
  require(shape().pitch == wanted.pitch, Rule::kSourcePitch, wanted);
  require(shape().rows >= wanted.rows && shape().columns >= wanted.columns, Rule::kSourceExtent,
          wanted);
}

void check_destination(isa::Operand operand, const TileShape& shape) {
  if (!info(shape.layout).cube) {
    require_of(operand, shape, pitch_legal(shape), Rule::kDestinationPitch);
  } else if (shape.layout != isa::Layout::kCUBE_N8) {
    const unsigned rows = cell_extent(shape.layout, shape.type).rows;
    require_of(operand, shape, shape.rows <= rows, Rule::kDestinationRows, rows);
  }
  const uint64_t needed = bytes_needed(shape);
  require_of(operand, shape, needed <= shape.bytes(), Rule::kDestinationSize, needed);
  require_of(operand, shape, has_whole_blocks(shape), Rule::kDestinationFractal);
}

void check_survives_push(const Pe& pe, const Source& source) {
  if (source.name().shared || !pe.selected()) return;
  const unsigned selector = source.name().id;
  unsigned age = selector % isa::kTilesPerHand;
  uint64_t pushed = 0;
  for (const LocalDestination& destination : pe.header.destinations) {
    if (code(destination.hand) != selector / isa::kTilesPerHand) continue;
    ++age;
    pushed += TileShape{.size = destination.size}.bytes();
  }
  const bool would_be_evicted = age >= isa::kTilesPerHand;
  source.require(would_be_evicted || pe.hands.fits(selector, pushed),
                 Rule::kSourceDisplacedByResult, {}, pe.hands.hand_bytes());
}

void push_destinations(Pe& pe, std::span<const TilePtr> tiles) {
  for (size_t i = 0; i < tiles.size(); ++i) pe.hands.push(pe.header.destinations[i].hand, tiles[i]);
  pe.step.destinations.assign(tiles.begin(), tiles.end());
}

Tile open_shared_destination(const Pe& pe, const TileShape& shape) {
  const isa::TileName name = pe.header.shared[0].name();
  const PeMask mask = pe.header.shared_mask;
  const TilePtr& old = pe.shared.at(name.id);
  const auto require_that = [&](bool condition, Rule rule, uint64_t value = 0) {
    require(condition, {.rule = rule,
                        .value = value,
                        .operand = isa::Operand::kDestination,
                        .name = name,
                        .found = old ? old->shape() : TileShape{},
                        .wanted = shape});
  };
  require_that(pitch_legal(shape) && bytes_needed(shape) <= shape.bytes(), Rule::kSharedShape);
  require_that(has_whole_blocks(shape), Rule::kDestinationFractal);
  if (old) {
    require_that(old->shape() == shape, Rule::kSharedReshaped);
    require_that(covers(old->holders(), mask), Rule::kSharedMaskGrown);
    return *old;
  }
  require_that(shape.bytes() <= pe.shared.free_bytes(), Rule::kSharedPoolFull,
               pe.shared.shared_bytes());
  Tile tile(shape, mask);
  tile.set_written_quarters(mask);
  return tile;
}

void write_shared_destination(Pe& pe, Tile tile, bool publish) {
  pe.shared.write(pe.header.shared[0].id, std::make_shared<const Tile>(tile), publish);
  tile.set_written_quarters(tile.written_quarters() & pe.own);
  pe.step.destinations = {std::make_shared<const Tile>(std::move(tile))};
}

}  // namespace pto::model
