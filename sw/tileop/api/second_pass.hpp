// The core repeats what the host recorded in one pass through a loop's body, which is wrong if a
// host variable changes there. To find out, a forked copy of the process records the body again.
// It has no open files, so the kernel's own program still sees a single pass.
#pragma once

#include <cstdint>

#include "sw/tileop/lower/recording.hpp"

namespace pto::tileop {

// For a loop that has just been closed. Returns true in the copy, which must record the loop again
// and then call end_second_pass. The original waits, and fails if the passes differ.
bool begin_second_pass(Recording& recording, uint32_t loop);

// Ends the copy. A pass that the host left early proves nothing.
[[noreturn]] void end_second_pass(const Recording& recording, bool finished);

}  // namespace pto::tileop
