// The subcommands of pto. CLI11 is slow to compile, so only the files that declare options include
// it; the work is done elsewhere.
#pragma once

#include "sw/base/exit_status.hpp"

namespace CLI {
class App;
}

namespace pto::cli {

// Each adds subcommands whose callbacks do the work. A callback throws InputError for bad input.
void add_toolchain_commands(CLI::App& app);

}  // namespace pto::cli
