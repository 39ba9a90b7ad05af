// The steps that random programs are made of. Each emits one operation and the loads of its
// sources, legal on the builder's configuration unless stated otherwise. Any may throw StepAborted.
#pragma once

#include <optional>

#include "tb/regress/program_builder.hpp"

namespace pto::regress {

// Runs a step, and ignores StepAborted.
inline void try_step(ProgramBuilder& program, void (*step)(ProgramBuilder&)) {
  try {
    step(program);
  } catch (const StepAborted&) {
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
void self_modify_step(ProgramBuilder& program);

// Any matrix form, and then at times more products that accumulate on its result.
void matrix_step(ProgramBuilder& program);

// The operations of the streaming engine and of the arranging engine, then GMOV and TPREFETCH. All
// need a vector unit.
std::vector<isa::TileOp> stream_operations();
std::vector<isa::TileOp> arrange_operations();
void stream_step(ProgramBuilder& program, isa::TileOp op);
// An indexed transfer shares its memory with loads and stores just before or after it.
void arrange_step(ProgramBuilder& program, isa::TileOp op);
void gmov_step(ProgramBuilder& program);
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
void delay_step(ProgramBuilder& program);       // a delay loop of another length on each
void contention_step(ProgramBuilder& program);  // scalar accesses and swaps of the same few words
void handoff_step(ProgramBuilder& program);     // tiles pass between them through memory

// Steps that usually fault.

// A collective that only some of the PEs execute.
void skip_rendezvous_step(ProgramBuilder& program);

// The operations that check their sources' contents, and arrange_step with one element corrupted.
// It returns the violated rule, or nothing if the random shapes allowed no violation.
std::span<const isa::TileOp> checked_arrange_operations();
std::optional<isa::Rule> corrupt_arrange_step(ProgramBuilder& program, isa::TileOp op);

// Emits a vector operation in which each type, shape, layout, size, binding and register is illegal
// with a small probability, to test fault priority.
void semi_legal_step(ProgramBuilder& program, isa::TileOp op);

// Writes the bundle with one or two things changed.
void emit_corrupted(ProgramBuilder& program, Bundle bundle);

// A transfer or a scalar access that is misaligned, or that leaves the default memory.
void bad_address_transfer_step(ProgramBuilder& program);
void bad_address_access_step(ProgramBuilder& program);

// Any instruction that does not jump, with any operands, in a scalar bundle.
void arbitrary_instruction_step(ProgramBuilder& program);

}  // namespace pto::regress
