// Steps in which PEs communicate through memory. Each PE has a part of `common` for tiles. The
// barrier word and the contended words follow the first part's tiles.
#include <fmt/format.h>

#include "tb/regress/program_builder.hpp"
#include "tb/regress/steps.hpp"

namespace pto::regress {
namespace {

constexpr unsigned kBarrierOffset = kArenaBytes;
constexpr unsigned kContendedOffset = kBarrierOffset + 64;
constexpr unsigned kContendedBytes = 128;  // two reservations' worth

// A barrier: a spin loop, or a fence and a collective. Earlier stores are then visible to all PEs.
void synchronise(ProgramBuilder& program) {
  if (program.shared.all().empty() || program.one_in(2)) {
    const std::string spin = program.new_label();
    program.append(fmt::format(
        "{0}  hl.liu common + {1}, ->a0\n  addi zero, 1, ->a1\n  ld.add [a0], a1, ->a1\n"
        "  ori a1, {2}, ->a1\n{3}: C.BSTART COND, {3}\n  ldi [a0, 0], ->a2\n  setc.geu a1, a2\n"
        "{0}  addi zero, 0, ->a1\n  addi zero, 0, ->a2\n",
        kScalarBundle, kBarrierOffset, program.pes() - 1, spin));
    return;
  }
  const SharedTile tile = program.pick(program.shared.all());
  program.append("C.BSTART.SYS FALL\n  fence.d 3, 3\n");
  Bundle bundle = program.transfer(isa::TileOp::kTLOAD, tile.shape, program.in_arena(tile.shape));
  bundle.written = tile;
  bundle.mask = part_of(program, tile.mask);
  program.emit(bundle);
}

// Each PE gets the part that is `turn` further on than its own.
Rows in_common(ProgramBuilder& program, const isa::TileShape& shape, unsigned turn) {
  Rows rows = program.in_arena(shape);
  rows.symbol = program.each_pe([&](unsigned pe) {
    return fmt::format("common + {}", (pe + turn) % program.pes() * kCommonBytes);
  });
  return rows;
}

// The value read depends on timing, so nothing later may use it.
std::string contended_access(ProgramBuilder& program) {
  const unsigned offset = kContendedOffset + 8 * program.below(kContendedBytes / 8);
  const char* const access = program.pick(
      {"ldi [a0, 0], ->a1", "sdi a1, [a0, 0]", "sbi a1, [a0, 0]", "ld.add [a0], a1, ->a1",
       "lw.xor [a0], a1, ->a1", "swapd [a0], a1, ->a1", "sw.umax [a0], a1",
       "lr.d [a0], ->a2\n  sc.d a1, [a0], ->a2", "hl.ldip [a0, 0], ->a1, a2"});
  return fmt::format("  hl.liu common + {}, ->a0\n{}  {}\n", offset,
                     set_register(3, program.word()), access);
}

void contended_swap(ProgramBuilder& program) {
  const isa::TileShape shape =
      smallest(isa::Layout::kRowMajor, isa::DataType::kU32, 1, program.up_to(8));
  const auto load = [&](const Values& values) { return program.load(shape, values); };
  const auto small = [&] { return uint64_t{program.below(2)}; };
  Bundle bundle{.op = isa::TileOp::kMGATHER_CAS,
                .type = shape.type,
                .dimensions = dimensions_of(shape),
                .destinations = {shape},
                .scalars = {kContendedOffset},
                .base = "common"};
  bundle.sources.push_back(load([&] { return uint64_t{4} * program.below(kContendedBytes / 4); }));
  bundle.sources.push_back(load(small));
  bundle.sources.push_back(load(small));
  program.emit(bundle);
}

}  // namespace

void delay_step(ProgramBuilder& program) {
  const auto rounds = [&](unsigned) { return std::to_string(program.scaled(64)); };
  const std::string count = program.each_pe(rounds);
  program.append(
      fmt::format("{0}  addi zero, {1}, ->a0\n{2}: C.BSTART COND, {2}\n  subi a0, 1, ->a0\n  "
                  "setc.ne a0, zero\n",
                  kScalarBundle, count, program.new_label()));
}

void contention_step(ProgramBuilder& program) {
  if (program.config().vector_lanes != 0 && program.one_in(4)) {
    return contended_swap(program);
  }
  std::string code(kScalarBundle);
  for (unsigned count = program.up_to(3); count > 0; --count) {
    code += program.each_pe([&](unsigned) { return contended_access(program); });
  }
  program.append(code + "  addi zero, 0, ->a1\n  addi zero, 0, ->a2\n");
}

// The parts of a Shared store go to one place, where they may even share bytes.
void handoff_step(ProgramBuilder& program) {
  const bool together = !program.shared.all().empty() && program.one_in(2);
  const SharedTile shared = together ? program.pick(program.shared.all()) : SharedTile{};
  const isa::TileShape shape =
      together ? shared.shape : program.shape(type_in(program, isa::TypeSet::kAny));
  const Tile tile = together ? nullptr : program.operand(shape);
  Rows rows = in_common(program, shape, 0);
  synchronise(program);
  if (together) {
    rows.symbol = "common";
    Bundle bundle = program.transfer(isa::TileOp::kTSTORE, shape, rows);
    bundle.variant = isa::Variant::kSPART;
    bundle.shared = {shared};
    bundle.mask = shared.mask;
    program.emit(bundle);
  } else {
    program.store(tile, rows);
    rows.symbol = in_common(program, shape, program.below(program.pes())).symbol;
  }
  synchronise(program);
  program.load(shape, rows);
}

void skip_rendezvous_step(ProgramBuilder& program) {
  const SharedTiles before = program.shared;
  program.active_pes = 1 + program.below(kAllPes - 1);
  try_step(program, program.pick({write_shared_step, read_shared_step}));
  program.active_pes = kAllPes;
  program.shared = before;
  program.hands.forget();
}

}  // namespace pto::regress
