// Random uses of the operations that the arranging engine runs.
#pragma once

#include <optional>

#include "tb/tests/vector/program_builder.hpp"

namespace pto::test {

// The operations whose sources' contents can break a rule.
std::span<const isa::TileOp> checked_arrange_operations();
std::vector<isa::TileOp> arrange_operations();

// Emits one legal bundle of `op`, after whatever makes its sources, and sometimes stores the
// result. An indexed transfer shares its memory with loads and stores just before or after it.
void arrange_step(ProgramBuilder& program, isa::TileOp op);

// The same with one element spoilt. Returns the rule that it breaks, or nothing if the shapes that
// came up left no element to spoil.
std::optional<isa::Rule> spoilt_arrange_step(ProgramBuilder& program, isa::TileOp op);

}  // namespace pto::test
