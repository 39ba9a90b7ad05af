// Random legal uses of the operations that the streaming engine runs.
#pragma once

#include <vector>

#include "tb/tests/vector/program_builder.hpp"

namespace pto::test {

std::vector<isa::TileOp> stream_operations();

// Emits one bundle of `op`, after whatever makes its sources, and sometimes stores the result.
void stream_step(ProgramBuilder& program, isa::TileOp op);

}  // namespace pto::test
