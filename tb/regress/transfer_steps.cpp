// Random loads, stores and moves of Local and Shared tiles.

#include <fmt/format.h>

#include <algorithm>

#include "tb/regress/program_builder.hpp"
#include "tb/regress/steps.hpp"
#include "tb/sim/program.hpp"

namespace pto::regress {
namespace {

using isa::DataType;
using isa::Layout;
using isa::TileShape;
using isa::Variant;
using enum isa::TileOp;

TileShape any_ordinary_shape(ProgramBuilder& program) {
  return any_layout(program, program.shape(type_in(program, isa::TypeSet::kAny)));
}

TileShape any_cube_shape(ProgramBuilder& program) {
  const Layout layout = program.pick({Layout::kCUBE_M16, Layout::kCUBE_M32, Layout::kCUBE_N8});
  const DataType type = program.row<DataType>([](const auto& row) { return row.cube; }).id;
  const unsigned longest = 16U << program.largest;
  for (;;) {
    const unsigned rows = layout == Layout::kCUBE_N8
                              ? program.scaled(longest)
                              : program.up_to(layout == Layout::kCUBE_M16 ? 16 : 32);
    const TileShape shape = smallest(layout, type, rows, program.scaled(longest));
    if (shape.size <= program.largest) return with_slack(program, shape);
  }
}

TileShape any_shape(ProgramBuilder& program) {
  return program.one_in(3) ? any_cube_shape(program) : any_ordinary_shape(program);
}

bool is_ordinary(const TileRecord& tile) {
  return !tile.predicate && !info(tile.shape.layout).cube;
}

// A predicate is stored as bytes, of which its bits fill only the first eighth.
bool is_storable(const TileRecord& tile) {
  const TileShape& shape = tile.shape;
  if (!tile.predicate) return !tile.partial;
  return 8 * ((shape.rows - 1U) * shape.pitch + shape.columns) <= capacity(shape);
}

Bundle copy_of(ProgramBuilder& program, isa::TileOp op, const Tile& tile) {
  return {.op = op,
          .type = tile->shape.type,
          .attributes = std::string(code_for(program, tile->shape.layout)),
          .sources = {tile},
          .destinations = {tile->shape},
          .partial = tile->partial,
          .clean = tile->clean};
}

// Some first rows and columns of a Shared tile.
TileShape window_of(ProgramBuilder& program, TileShape shape) {
  if (program.one_in(2)) return shape;
  shape.rows = program.up_to(shape.rows);
  shape.columns = program.up_to(shape.columns);
  return shape;
}

// L2S takes its shape from the Local tile.
void move_to_shared(ProgramBuilder& program, const Tile& source, const SharedTile& tile,
                    unsigned mask) {
  program.emit({.op = kTMOV,
                .type = tile.shape.type,
                .sources = {source},
                .variant = tile.published ? Variant::kL2S_PUBLISH : Variant::kL2S_INSERT,
                .written = tile,
                .mask = mask});
}

}  // namespace

// A large tile with few elements is quick to load, and makes the hand's ring buffer wrap sooner.
void load_step(ProgramBuilder& program) {
  TileShape shape = any_shape(program);
  if (program.one_in(4)) shape.size = kLargestSize;
  program.load(shape, program.in_arena(shape));
}

void store_step(ProgramBuilder& program) {
  if (const Tile tile = program.find(is_storable)) program.store(tile);
}

void move_step(ProgramBuilder& program) {
  const Tile tile = program.find(is_ordinary);
  if (!tile) return;
  Bundle bundle = copy_of(program, kTMOV, tile);
  if (program.one_in(2)) bundle.dimensions = dimensions_of(tile->shape);
  if (program.one_in(4)) bundle.type = DataType::kNone;
  program.emit(bundle);
}

void gmov_step(ProgramBuilder& program) {
  const Tile tile = program.find([](const TileRecord& each) {
    return is_ordinary(each) && !each.partial && each.holders == kAllPes &&
           element_bits(each.shape.type) <= 32;
  });
  if (!tile) return;
  Bundle bundle = copy_of(program, kGMOV, tile);
  bundle.scalars = {program.below(4)};
  if (program.pes() > 1) {
    for (unsigned pe = 0; pe < program.pes(); ++pe)
      bundle.per_pe_scalars.push_back({program.below(4)});
    if (program.one_in(4)) bundle.mask = part_of(program, kAllPes);
  }
  program.emit(bundle);
}

// Its stride counts elements.
void prefetch_step(ProgramBuilder& program) {
  const TileShape shape =
      any_layout(program, program.shape(type_in(program, isa::TypeSet::kNarrow)));
  Rows rows = program.in_arena(shape);
  rows.offset = std::min(rows.offset, rows.offset + (shape.rows - 1) * rows.stride);
  rows.stride = 8 * std::abs(rows.stride) / static_cast<int>(element_bits(shape.type));
  Bundle bundle = program.transfer(kTPREFETCH, shape, rows);
  bundle.dimensions = program.dimensions(shape);
  program.emit(bundle);
}

void write_shared(ProgramBuilder& program, SharedTile tile, const Rows& rows, unsigned mask) {
  if (program.one_in(3)) return move_to_shared(program, program.load(tile.shape, rows), tile, mask);
  Bundle bundle = program.transfer(kTLOAD, tile.shape, rows);
  program.randomise_per_pe(bundle, tile.shape);
  tile.published = true;
  bundle.written = tile;
  bundle.mask = mask;
  program.emit(bundle);
}

void write_shared_step(ProgramBuilder& program) {
  const Tile local = program.find([&](const TileRecord& tile) {
    return is_ordinary(tile) && !tile.partial && tile.shape.size <= program.largest;
  });
  std::optional<SharedTile> tile;
  if (program.one_in(1 + program.shared.all().size() / 2)) {
    const TileShape shape = local && program.one_in(2) ? local->shape : any_ordinary_shape(program);
    const unsigned mask = program.one_in(4) ? part_of(program, kAllPes) : kAllPes;
    tile = program.shared.fresh(program, shape, mask);
  }
  const bool again = !tile;
  if (again && program.shared.all().empty()) return;
  if (again) tile = program.pick(program.shared.all());
  tile->published = program.one_in(2);
  const unsigned mask = again && program.one_in(2) ? part_of(program, tile->mask) : tile->mask;
  if (local && local->shape == tile->shape) return move_to_shared(program, local, *tile, mask);
  write_shared(program, *tile, program.in_arena(tile->shape), mask);
}

void read_shared_step(ProgramBuilder& program) {
  if (program.shared.all().empty()) return write_shared_step(program);
  const SharedTile tile = program.pick(program.shared.all());
  const TileShape window = window_of(program, tile.shape);
  const bool stores = program.one_in(2);
  const bool whole = (stores ? tile.mask == kAllPes : tile.ready()) && program.one_in(2);
  Bundle bundle = program.transfer(kTSTORE, window, program.in_arena(window));
  if (window == tile.shape && program.one_in(2)) bundle.dimensions.clear();
  bundle.shared = {tile};
  bundle.mask = whole ? kAllPes : part_of(program, tile.mask);
  if (stores) {
    program.randomise_per_pe(bundle, window);
    bundle.variant = whole ? Variant::kNone : Variant::kSPART;
  } else {
    bundle.op = kTMOV;
    bundle.variant = whole ? Variant::kS2L_BROADCAST : Variant::kS2L_EXTRACT;
    bundle.scalars.clear();
    bundle.destinations = {window};
    bundle.partial = bundle.mask != kAllPes;
  }
  program.emit(bundle);
}

// The new instruction is a copy of one that is jumped over.
void self_modify_step(ProgramBuilder& program) {
  const std::string fresh = program.new_label();
  const std::string stale = program.new_label();
  const TileShape shape = smallest(Layout::kRowMajor, DataType::kU16, 1, 2);
  program.store(program.load(shape, Rows{fresh}), {stale});
  program.append(fmt::format("{0}{1}: addi a0, 1, ->a0\n  j 1f\n{2}: xori a0, {3}, ->a0\n1:\n",
                             kScalarBundle, stale, fresh, program.below(2048)));
}

void bad_address_transfer_step(ProgramBuilder& program) {
  const TileShape shape = any_shape(program);
  const auto unit = static_cast<int>(divide_up(element_bits(shape.type), 8));
  Rows rows = program.in_arena(shape);
  if (unit > 1 && program.one_in(2)) {
    (program.one_in(2) ? rows.offset : rows.stride) += 1;
  } else {
    // Some row leaves memory, at its top or, with a falling stride, at its bottom.
    const auto row = static_cast<int>(program.below(shape.rows));
    const auto inside = static_cast<int>(program.below(row_bytes(shape))) / unit * unit;
    const int edge = rows.stride < 0 ? -unit : static_cast<int>(sim::kDefaultMemoryBytes);
    rows = {"", edge - inside - row * rows.stride, rows.stride};
  }
  if (program.one_in(2)) return program.store(program.operand(shape), rows);
  const bool shares = !info(shape.layout).cube && program.one_in(2);
  const unsigned mask = part_of(program, kAllPes);
  const auto tile = shares ? program.shared.fresh(program, shape, mask) : std::nullopt;
  tile ? write_shared(program, *tile, rows, mask) : void(program.load(shape, rows));
}

}  // namespace pto::regress
