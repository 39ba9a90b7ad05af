// The subcommands of pto. CLI11 is slow to compile, so only the files that declare options include
// it; the work is done elsewhere.
#pragma once

namespace CLI {
class App;
}

namespace pto::cli {

inline constexpr int kExitSuccess = 0;
inline constexpr int kExitFailure = 1;  // a kernel or a vector went wrong
inline constexpr int kExitBadInput = 2;

// Each adds subcommands whose callbacks do the work. A callback throws InputError for bad input.
void add_toolchain_commands(CLI::App& app);

}  // namespace pto::cli
