// Registers the subcommands of pto. CLI11 is slow to compile, so only the files that parse include
// it; the work is done elsewhere.
#pragma once

#include <string>

namespace CLI {
class App;
}

namespace pto::cli {

// Each adds subcommands whose callbacks do the work. A callback throws InputError for bad input.
void add_toolchain_commands(CLI::App& app);

// run, matmul and conform. `program` is argv[0], and the command's exit status goes to `status`.
void add_run_commands(CLI::App& app, const std::string& program, int& status);

}  // namespace pto::cli
