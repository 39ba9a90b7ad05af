// The steps of random programs. Each writes one operation, after whatever makes its sources, and is
// legal on the builder's configuration unless it says otherwise. Any may throw Abandoned.
#pragma once

#include <optional>

#include "tb/regress/program_builder.hpp"

namespace pto::regress {

// Takes a step as far as it gets.
inline void attempt(ProgramBuilder& program, void (*step)(ProgramBuilder&)) {
  try {
    step(program);
  } catch (const Abandoned&) {
    return;
  }
}

// Transfers between the arena, Local tiles and Shared tiles.
void load_step(ProgramBuilder& program);
void store_step(ProgramBuilder& program);
void move_step(ProgramBuilder& program);
void write_shared_step(ProgramBuilder& program);
void read_shared_step(ProgramBuilder& program);
// Writes a Shared tile's quarters in `mask`, by a TLOAD or through a Local tile.
void write_shared(ProgramBuilder& program, SharedTile tile, const Rows& rows, unsigned mask);
// A TSTORE over an instruction that is about to run.
void patch_step(ProgramBuilder& program);

// Any matrix form, and then at times more products that accumulate on its result.
void matrix_step(ProgramBuilder& program);

// The operations of the streaming engine, of the arranging engine, and the two that the vector
// unit's commit deals with alone. All need a vector unit.
std::vector<isa::TileOp> stream_operations();
std::vector<isa::TileOp> arrange_operations();
void stream_step(ProgramBuilder& program, isa::TileOp op);
// An indexed transfer shares its memory with loads and stores just before or after it.
void arrange_step(ProgramBuilder& program, isa::TileOp op);
void peer_step(ProgramBuilder& program);
void prefetch_step(ProgramBuilder& program);

// Scalar code. It reads the queues, which fill_queues() has made readable.
void fill_queues(ProgramBuilder& program);
void arithmetic_step(ProgramBuilder& program);
void float_step(ProgramBuilder& program);
void access_step(ProgramBuilder& program);
void atomic_step(ProgramBuilder& program);
void block_step(ProgramBuilder& program);  // MCOPY or MSET
void call_step(ProgramBuilder& program);
void system_step(ProgramBuilder& program);

// Only for several PEs.
void dawdle_step(ProgramBuilder& program);     // some of them fall behind
void contend_step(ProgramBuilder& program);    // scalar accesses and swaps of the same few words
void hand_over_step(ProgramBuilder& program);  // tiles pass between them through memory

// Steps that fault, as a rule.

// A collective that only some of several PEs come to.
void desert_step(ProgramBuilder& program);

// The operations whose sources' contents can break a rule, and arrange_step with one element
// spoilt. It returns the rule, or nothing if the shapes that came up left no element to spoil.
std::span<const isa::TileOp> checked_arrange_operations();
std::optional<isa::Rule> spoilt_arrange_step(ProgramBuilder& program, isa::TileOp op);

// A vector operation by someone who is right most of the time. Each choice of type, shape, layout,
// size, binding and register is wrong now and then, so many bundles break several rules at once.
void sloppy_step(ProgramBuilder& program, isa::TileOp op);

// Writes the bundle with one or two things changed.
void emit_damaged(ProgramBuilder& program, Bundle bundle);

// A transfer or a scalar access that is misaligned, or that leaves the default memory.
void stray_transfer_step(ProgramBuilder& program);
void stray_access_step(ProgramBuilder& program);

// Any instruction that does not jump, with any operands, in a scalar bundle.
void stray_instruction_step(ProgramBuilder& program);

}  // namespace pto::regress
