// Gives the declared flags to CLI11, and takes a parsed command line to its backend and command.

#include <CLI/CLI.hpp>
#include <cmath>

#include "tb/cli/commands.hpp"
#include "tb/cli/flags.hpp"
#include "tb/cli/number_option.hpp"
#include "tb/observe/command.hpp"
#include "tb/sim/board.hpp"

namespace pto::cli {
namespace {

using DeclareFlags = sim::Flags (*)(Arguments&);

std::string check_non_negative(const std::string& text) {
  double value = 0;
  const bool good = CLI::detail::lexical_cast(text, value) && std::isfinite(value) && value >= 0;
  return good ? std::string() : fmt::format("'{}' is not a number of 0 or more", text);
}

CLI::Option* add_to_parser(CLI::App& command, const sim::Flag& flag) {
  using enum sim::FlagValue::Syntax;
  const sim::FlagValue& value = flag.value;
  const std::string names(flag.names);
  const std::string help = help_text(flag);
  if (value.syntax == kSwitch) {
    return command.add_flag_callback(names, std::bind_front(value.set, ""), help);
  }
  if (value.syntax == kOptionalText) return command.add_flag(names + "{-}", help)->each(value.set);

  const auto set_all = [&value](const CLI::results_t& texts) {
    std::ranges::for_each(texts, value.set);
    return true;
  };
  CLI::Option* option = command.add_option(names, CLI::callback_t(set_all), help);
  option->type_name(std::string(flag.form))->required(flag.is_positional());
  if (value.syntax == kList) option->expected(1, -1)->allow_extra_args(flag.is_positional());
  if (value.syntax == kInteger) option->transform(between(value.least, value.most));
  if (value.syntax == kBytes) option->transform(bytes_between(value.least, value.most));
  if (value.syntax == kNonNegative) option->check(check_non_negative);
  for (const std::string& text : value.get()) option->default_str(text);
  return option;
}

// The same command, with a waveform of `window` in its own --wave file, or else in pto.fst.
std::string arguments_with_wave(DeclareFlags declare, Arguments arguments, sim::Window window) {
  if (arguments.options.wave.empty()) arguments.options.wave = "pto.fst";
  arguments.observe.window = fmt::format("{}:{}", window.first, window.last);
  Arguments defaults;
  return observe::shell_arguments(declare(arguments), declare(defaults),
                                  sim::backend_kind(arguments.options));
}

class RunCommand {
 public:
  RunCommand(CLI::App& command, DeclareFlags declare, const std::string& program)
      : command_(command), declare_(declare), flags_(declare(arguments_)) {
    for (const sim::Flag& flag : flags_) parsed_.push_back(add_to_parser(command, flag));
    arguments_.observe.command_with_wave = [this, program](sim::Window window) {
      return fmt::format("{} {} {}", observe::shell_word(program), command_.get_name(),
                         arguments_with_wave(declare_, arguments_, window));
    };
  }

  int run() {
    for (size_t row = 0; row < flags_.size(); ++row) flags_[row].given = parsed_[row]->count() > 0;
    sim::Options& options = arguments_.options;
    ObserveArguments& observe = arguments_.observe;
    choose_backend(options);
    FilePlan files = plan_files(flags_);
    files.owns_stdout = observe.json;
    files.check();
    if (declare_ == conform_flags) return conform_command(arguments_.conform, options);

    const bool is_matmul = declare_ == matmul_flags;
    const MatmulArguments& matmul = arguments_.matmul;
    observe.subject = is_matmul ? matmul.a + " x " + matmul.b : arguments_.run.file;
    const auto observer = observe_run(observe, options);
    return is_matmul ? matmul_command(matmul, options, observe.json)
                     : run_command(arguments_.run, options, observe.json, files);
  }

 private:
  void choose_backend(sim::Options& options) {
    const auto kind = is_given(flags_, "--port") ? sim::kBoard : sim::backend_kind(options);
    check_flags(flags_, kind);
    std::optional<std::string> named;
    if (is_given(flags_, "--config")) named = sim::find_config(options.config).name;
    if (kind == sim::kBoard) {
      options.board = &board_.emplace(arguments_.port, named);
      options.config = board_->config().name;
    } else if (kind != sim::kModelAlone || named) {
      // The model needs no RTL, but a configuration that is named must be built all the same.
      sim::built_config(options.config);
    }
  }

  const CLI::App& command_;
  DeclareFlags declare_;
  Arguments arguments_;
  sim::Flags flags_;
  std::vector<const CLI::Option*> parsed_;  // by row of flags_
  std::optional<sim::Board> board_;
};

}  // namespace

void add_run_commands(CLI::App& app, const std::string& program, int& status) {
  const auto add_command = [&](const char* name, DeclareFlags declare, const char* description) {
    CLI::App& command = *app.add_subcommand(name, description);
    command.callback([&status, runner = std::make_shared<RunCommand>(command, declare, program)] {
      status = runner->run();
    });
  };
  add_command("run", run_flags, "Run a kernel on the RTL and the model, in lockstep");
  add_command("matmul", matmul_flags, "Build a kernel for D = A B, and run it");
  add_command("conform", conform_flags, "Run conformance vectors");
}

}  // namespace pto::cli
