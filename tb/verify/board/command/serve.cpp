#include "tb/verify/board/command/serve.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>

#include <CLI/CLI.hpp>
#include <cstring>

#include "sw/base/error.hpp"
#include "sw/base/exit_status.hpp"
#include "tb/cli/number_option.hpp"
#include "tb/verify/board/noise.hpp"
#include "tb/verify/board/rig.hpp"

namespace pto::rig {
namespace {

constexpr int kExitSignal = 128;

struct Arguments {
  std::string file;
  double drop = 0;
  double corrupt = 0;
  uint64_t seed = 1;
  std::vector<std::string> command;
};

int run_host(Rig& rig, std::vector<std::string> command) {
  command.insert(command.end(), {"--port", rig.port()});
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  pid_t host = 0;
  if (const int error = posix_spawnp(&host, words[0], nullptr, nullptr, words.data(), environ)) {
    throw InputError(fmt::format("{}: {}", command[0], std::strerror(error)));
  }
  int status = 0;
  while (waitpid(host, &status, WNOHANG) == 0) rig.step();
  return WIFEXITED(status) ? WEXITSTATUS(status) : kExitSignal + WTERMSIG(status);
}

int simulate(const Arguments& arguments, const BoardModel& model) {
  const std::unique_ptr<Device> device = model.make(arguments.file, arguments.seed);
  Noise in(arguments.drop, arguments.corrupt, arguments.seed);
  Noise out(arguments.drop, arguments.corrupt, ~arguments.seed);
  Rig rig(*device);
  rig.to_board = std::ref(in);
  rig.to_host = std::ref(out);
  if (arguments.command.empty()) {
    fmt::print("{}\n", rig.port());
    (void)std::fflush(stdout);
    fmt::print(stderr, "Give that to pto as --port. Ctrl-C ends the simulation.\n");
    while (true) rig.step();
  }
  const int status = run_host(rig, arguments.command);
  fmt::print(stderr, "The simulated board ran {} cycles; {} bytes were dropped and {} corrupted\n",
             rig.wire().cycles(), in.dropped() + out.dropped(), in.corrupted() + out.corrupted());
  return status;
}

}  // namespace

int serve(int argc, char** argv, const BoardModel& model) {
  return exit_status_of([&] {
    Arguments arguments;
    CLI::App app(model.description);
    const auto chance = [&](const char* flag, double& value, const char* help) {
      const auto check = [](const std::string& text) {
        double number = 0;
        const bool good = CLI::detail::lexical_cast(text, number) && number >= 0 && number <= 1;
        return good ? std::string() : fmt::format("'{}' is not a number from 0 to 1", text);
      };
      app.add_option(flag, value, help)->type_name("CHANCE")->check(check);
    };
    if (!model.file.empty()) app.add_option("file", arguments.file, model.file)->required();
    app.add_option("command", arguments.command,
                   "After --, a command to run with --port added; it gives the exit status");
    chance("--drop", arguments.drop, "Lose each byte, in either direction, with this chance");
    chance("--corrupt", arguments.corrupt, "Change each byte with this chance");
    app.add_option("--seed", arguments.seed, "The seed of all that is random")
        ->transform(cli::between(0, UINT64_MAX));
    try {
      app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : kExitBadInput;
    }
    return simulate(arguments, model);
  });
}

}  // namespace pto::rig
