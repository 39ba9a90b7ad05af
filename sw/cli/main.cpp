#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "isa/tables.hpp"
#include "sw/base/error.hpp"
#include "sw/cli/commands.hpp"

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
  add_toolchain_commands(app);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitSuccess : kExitBadInput;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return kExitBadInput;
  }
  return kExitSuccess;
}

int report(const char* prefix, const std::exception& error, int status) {
  (void)std::fflush(stdout);
  (void)std::fprintf(stderr, "%s%s\n", prefix, error.what());
  return status;
}

}  // namespace
}  // namespace pto::cli

int main(int argc, char** argv) {
  using namespace pto::cli;
  try {
    const int status = dispatch(argc, argv);
    if (std::fflush(stdout) != 0) throw pto::InputError("standard output cannot be written");
    return status;
  } catch (const pto::InputError& error) {
    return report("", error, kExitBadInput);
  } catch (const std::exception& error) {
    return report("pto: internal error: ", error, kExitFailure);
  }
}
