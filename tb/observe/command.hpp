// Writes the shell command that repeats a run.
#pragma once

#include <string>

#include "tb/sim/flags.hpp"

namespace pto::observe {

// Quotes `text` as one word of a POSIX shell.
std::string shell_word(std::string_view text);

// The arguments that give the variables of `flags` their present values. `defaults` are the same
// rows, bound to untouched variables. Flags that `backend` does not take are left out.
std::string shell_arguments(const sim::Flags& flags, const sim::Flags& defaults,
                            sim::BackendKind backend);

}  // namespace pto::observe
