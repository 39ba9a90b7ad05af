// Detects a host variable that changes inside a run-time loop. The body is recorded once, so the
// core would repeat the first value. A forked child records the body again and compares the two.
// The child has no open files, so the second execution has no visible side effects.
#pragma once

#include <cstdint>

#include "sw/tileop/lower/recording.hpp"

namespace pto::tileop {

// Call it when a loop has been closed. Returns true in the child, which must record the loop again
// and then call end_loop_check. The parent waits, and fails if the recordings differ.
bool begin_loop_check(Recording& recording, uint32_t loop);

// Exits the child. Unless the body `finished`, nothing is compared.
[[noreturn]] void end_loop_check(const Recording& recording, bool finished);

}  // namespace pto::tileop
