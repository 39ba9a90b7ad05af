#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "isa/tables.hpp"
#include "sw/base/exit_status.hpp"
#include "tb/cli/commands.hpp"
#include "tb/cli/terminal.hpp"

namespace pto::cli {
namespace {

std::string version() {
  return fmt::format("pto {}\nrelease {}\nencoding_abi {}\nencoding_projection_sha256 {}",
                     PTO_VERSION, isa::kRelease, isa::kEncodingAbi, isa::kEncodingProjectionSha256);
}

int dispatch(int argc, char** argv) {
  CLI::App app("Toolchain, reference model and RTL simulator for the PTO tile ISA.", "pto");
  app.set_version_flag("--version", version());
  app.require_subcommand(0, 1);
  int status = kExitSuccess;
  add_toolchain_commands(app);
  add_run_commands(app, argv[0], status);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitSuccess : kExitBadInput;
  }
  if (!app.get_subcommands().empty()) return status;
  fmt::print(stderr, "{}", app.help());
  return kExitBadInput;
}

}  // namespace
}  // namespace pto::cli

int main(int argc, char** argv) {
  const int status = pto::exit_status_of([&] { return pto::cli::dispatch(argc, argv); });
  pto::cli::raise_caught_signal();
  return status;
}
