#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdio>

#include "isa/tables.hpp"
#include "sw/base/error.hpp"
#include "sw/base/output.hpp"
#include "tb/cli/bindings.hpp"
#include "tb/cli/commands.hpp"
#include "tb/cli/matmul.hpp"
#include "tb/cli/number_option.hpp"
#include "tb/cli/observe.hpp"
#include "tb/cli/run.hpp"
#include "tb/cli/terminal.hpp"
#include "tb/sim/board.hpp"
#include "tb/sim/config.hpp"

namespace pto::cli {
namespace {

std::string version() {
  return fmt::format("pto {}\nrelease {}\nencoding_abi {}\nencoding_projection_sha256 {}",
                     PTO_VERSION, isa::kRelease, isa::kEncodingAbi, isa::kEncodingProjectionSha256);
}

void add_simulation_options(CLI::App& command, sim::Options& options) {
  const auto number = [&](const char* flag, auto& value, int64_t least, uint64_t most,
                          const char* help) {
    command.add_option(flag, value, help)->transform(between(least, most))->capture_default_str();
  };
  const auto mode = [&](const char* flag, sim::Mode chosen, const char* help) {
    return command.add_flag_callback(
        flag, [&options, chosen] { options.mode = chosen; }, help);
  };
  CLI::Option* rtl = mode("--rtl", sim::Mode::kRtl, "Run the RTL alone, not in lockstep");
  CLI::Option* model = mode("--model", sim::Mode::kModel, "Run the model alone")->excludes(rtl);
  command.add_option("--config", options.config, "The hardware configuration")
      ->capture_default_str();
  command.add_option("--wave", options.wave, "Write an FST waveform")
      ->type_name("FILE")
      ->excludes(model);
  command
      .add_option("--max-cycles", options.max_cycles,
                  "Give up after this many cycles; by default the program's limit, or 10000000")
      ->transform(between(1, UINT64_MAX));
  command.add_flag("!--no-bounds-check", options.check_bounds, "Let accesses leave their buffers");
  command.add_flag("!--no-race-check", options.check_races,
                   "Let results depend on the PEs' timing");
  number("--latency", options.memory.latency, 1, 100'000, "The memory's latency in cycles");
  number("--bandwidth", options.memory.bandwidth, 1, 1024, "Its bytes a cycle, each way");
  number("--stalls", options.memory.stalls, 0, 90, "The percentage of cycles in which it stalls");
  command.add_flag("--random-state", options.random_state, "Start registers and RAMs at random");
  number("--seed", options.seed, 0, UINT64_MAX, "The seed of the stalls and the random state");
  number("--reset-at", options.reset_at, 0, UINT64_MAX,
         "Reset the core after this many cycles, and run the kernel again");
  const auto fail_at = [&options](uint64_t address) { options.memory.errors = {{address}}; };
  command
      .add_option_function<uint64_t>("--bus-error", fail_at,
                                     "Answer every access to this byte with SLVERR")
      ->transform(between(0, sim::kMaxMemoryBytes - 1))
      ->type_name("ADDRESS")
      ->excludes(model);
}

void add_board_options(CLI::App& command, board::Settings& settings) {
  CLI::Option* port =
      command.add_option("--port", settings.device, "Run on the board at this serial port")
          ->type_name("DEVICE");
  const auto number = [&](const char* flag, uint32_t& value, uint64_t most, const char* help) {
    command.add_option(flag, value, help)
        ->transform(between(1, most))
        ->capture_default_str()
        ->needs(port);
  };
  number("--baud", settings.baud, UINT32_MAX, "The baud rate of its bitstream");
  number("--port-timeout", settings.timeout_seconds, 86'400, "Seconds to wait for each reply");
}

// The board's configuration replaces the default one.
std::unique_ptr<sim::Board> connect(const CLI::App& command, const board::Settings& settings,
                                    sim::Options& options) {
  for (const char* flag :
       {"--model", "--wave", "--latency", "--bandwidth", "--stalls", "--random-state", "--seed",
        "--reset-at", "--bus-error", "--trace", "--dump", "--timeline", "--window", "--jobs"}) {
    const CLI::Option* option = command.get_option_no_throw(flag);
    if (option == nullptr || option->count() == 0) continue;
    throw InputError(fmt::format("{} is for a simulation, and --port runs on a board", flag));
  }
  std::optional<std::string> wanted;
  if (command.count("--config") > 0) wanted = sim::find_config(options.config).name;
  auto board = std::make_unique<sim::Board>(settings, wanted);
  options.board = board.get();
  options.config = board->config().name;
  return board;
}

void add_expect_options(CLI::App& command, ExpectArguments& arguments, const char* form) {
  const auto not_negative = [](const std::string& text) {
    double value = 0;
    const bool good = CLI::detail::lexical_cast(text, value) && std::isfinite(value) && value >= 0;
    return good ? std::string() : fmt::format("'{}' is not a number of 0 or more", text);
  };
  CLI::Option* expect =
      command.add_option("--expect", arguments.files, "Compare a result with a .npy or raw file")
          ->type_name(form)
          ->allow_extra_args(false);
  const auto tolerance = [&](const char* flag, double& value, const char* help) {
    command.add_option(flag, value, help)->type_name("X")->check(not_negative)->needs(expect);
  };
  tolerance("--rtol", arguments.tolerance.relative, "Allow this share of each expected value");
  tolerance("--atol", arguments.tolerance.absolute, "Allow this much more");
}

void add_integer_options(CLI::App& command, npy::IntegerFiles& integers) {
  const auto add = [&](const char* flag, npy::IntegerFiles chosen, const char* help) {
    return command.add_flag_callback(
        flag, [&integers, chosen] { integers = chosen; }, help);
  };
  CLI::Option* bits = add("--bits", npy::IntegerFiles::kBits, "Integer files hold a type's bits");
  add("--numbers", npy::IntegerFiles::kNumbers, "Integer files hold numbers")->excludes(bits);
}

CLI::App* add_run(CLI::App& app, RunArguments& arguments) {
  CLI::App* run = app.add_subcommand("run", "Run a kernel on the RTL and the model, in lockstep");
  const auto binding = [&](const char* flag, std::vector<std::string>& list, const char* form,
                           const char* help) {
    run->add_option(flag, list, help)->type_name(form)->allow_extra_args(false);
  };
  run->add_option("file", arguments.file, "An executable, an object or assembly text")->required();
  binding("--in", arguments.inputs, "SYMBOL=FILE", "Fill a symbol from a .npy or raw file");
  binding("--arg", arguments.values, "SYMBOL=N", "Set a symbol to a number");
  binding("--out", arguments.outputs, "SYMBOL=FILE", "Save a symbol to a .npy or raw file");
  binding("--type", arguments.types, "[SYMBOL=]TYPE",
          "A symbol's elements, such as BF16; files are converted to it");
  binding("--shape", arguments.shapes, "SYMBOL=MxN", "A symbol's shape");
  add_integer_options(*run, arguments.integers);
  add_expect_options(*run, arguments.expect, "SYMBOL=FILE");
  run->add_option("--memory", arguments.memory_bytes, "The size of the memory, such as 64K or 16M")
      ->transform(bytes_between(sim::kMemoryPageBytes, sim::kMaxMemoryBytes))
      ->type_name("SIZE");
  run->add_flag("--json", arguments.json, "Print the outcome as one JSON object");
  return run;
}

CLI::App* add_matmul(CLI::App& app, MatmulArguments& arguments) {
  CLI::App* matmul = app.add_subcommand("matmul", "Build a kernel for D = A B, and run it");
  const auto text = [&](const char* flag, std::string& value, const char* form, const char* help) {
    return matmul->add_option(flag, value, help)->type_name(form);
  };
  const auto type = [&](const char* flag, std::string& value, const char* help) {
    text(flag, value, "TYPE", help)->transform([](const std::string& name) {
      const auto known = npy::type_named(name);
      return known ? std::string(isa::name(*known)) : name;
    });
  };
  text("A", arguments.a, "FILE", "M x K, as a .npy file")->required();
  text("B", arguments.b, "FILE", "K x N, as a .npy file")->required();
  text("-o,--output", arguments.output, "FILE", "Where to save D, as a .npy file");
  type("--type", arguments.type, "The inputs' type, such as BF16, if not the files' own");
  type("--a-type", arguments.a_type, "A's type alone");
  type("--b-type", arguments.b_type, "B's type alone");
  matmul
      ->add_option("--columns", arguments.columns,
                   "N, where it is odd and B has two elements in each byte")
      ->transform(between(1, UINT32_MAX));
  text("--a-scale", arguments.a_scale, "FILE", "A's MX scales: M x ceil(K/32) of E8M0");
  text("--b-scale", arguments.b_scale, "FILE", "B's MX scales: ceil(K/32) x N of E8M0");
  text("--bias", arguments.bias, "FILE", "One value for each column, from which the sums start");
  text("--accumulator", arguments.accumulator, "FILE", "M x N values from which the sums start");
  text("--activation", arguments.activation, "NAME", "none, relu, lrelu or prelu");
  text("--slope", arguments.slope, "X|FILE", "The slope of lrelu, or of prelu for each column");
  type("--output-type", arguments.output_type, "D's type, if not the accumulator's");
  text("--scale", arguments.scale, "X|FILE", "Multiplies the sums; a file has one for each column");
  matmul->add_option("--offset", arguments.offset, "Added to an integer output")
      ->transform(between(INT32_MIN, INT32_MAX));
  text("--rounding", arguments.rounding, "MODE", "Of the conversion, such as RTZ");
  matmul->add_flag("--saturate", arguments.saturate, "Clamp a floating output, as integers are");
  matmul->add_flag("--run-time-m", arguments.run_time_m, "Take the rows from the argument M");
  text("--emit", arguments.emit, "FILE", "Save the kernel: assembly for .s, or an executable");
  add_integer_options(*matmul, arguments.integers);
  add_expect_options(*matmul, arguments.expect, "FILE");
  matmul->add_flag("--json", arguments.json, "Print the outcome as one JSON object");
  return matmul;
}

CLI::App* add_conform(CLI::App& app, ConformArguments& arguments) {
  CLI::App* conform = app.add_subcommand("conform", "Run conformance vectors");
  conform->add_option("files", arguments.files, "Files with a JSON vector a line")->required();
  conform->add_option("--filter", arguments.filters, "Run only vectors with this in their name")
      ->allow_extra_args(false);
  conform->add_option("--junit", arguments.junit, "Write the results as JUnit XML")
      ->type_name("FILE");
  conform
      ->add_option("-j,--jobs", arguments.jobs,
                   "Vectors to run at once; one a processor by default")
      ->transform(between(1, 1024));
  return conform;
}

// The model needs no RTL, but a configuration that is asked for by name must be built all the same.
void check(const sim::Options& options, const CLI::App& command) {
  const bool any_model = options.mode == sim::Mode::kModel && command.count("--config") == 0;
  if (any_model || options.board != nullptr) {
    sim::find_config(options.config);
  } else {
    sim::built_config(options.config);
  }
}

// The files that flags name. The command adds those that its program is made from.
FilePlan plan_files(const sim::Options& options, const ObserveArguments& watch,
                    const RunArguments& run, const MatmulArguments& matmul,
                    const ConformArguments& conform) {
  using Content = FilePlan::Content;
  const auto file_of = [](const std::string& binding) {
    return binding.substr(binding.find('=') + 1);
  };
  const bool emits_text = matmul.emit.ends_with(".s") || matmul.emit.ends_with(".S");
  FilePlan plan{.inputs = {run.file, matmul.a, matmul.b, matmul.a_scale, matmul.b_scale,
                           matmul.bias, matmul.accumulator, matmul.slope, matmul.scale},
                .outputs = {{options.wave},
                            {conform.junit},
                            {matmul.output, Content::kArray},
                            {matmul.emit, emits_text ? Content::kAssembly : Content::kProgram}},
                .owns_stdout = watch.json};
  for (const auto* files : {&conform.files, &matmul.expect.files}) {
    plan.inputs.insert(plan.inputs.end(), files->begin(), files->end());
  }
  for (const auto* bindings : {&run.inputs, &run.expect.files, &matmul.expect.files}) {
    std::ranges::transform(*bindings, std::back_inserter(plan.inputs), file_of);
  }
  for (const std::string& binding : run.outputs) {
    plan.outputs.push_back({file_of(binding), Content::kArray});
  }
  for (const std::string& timeline : watch.timelines) plan.outputs.push_back({timeline});
  if (watch.trace != "-") plan.outputs.push_back({watch.trace});
  for (const FilePlan::Output& output : plan.outputs) {
    if (output.path == "-") refuse_output(output.path, "standard output is for the report");
  }
  return plan;
}

int dispatch(int argc, char** argv) {
  CLI::App app("Toolchain, reference model and RTL simulator for the PTO tile ISA.", "pto");
  app.set_version_flag("--version", version());
  app.require_subcommand(0, 1);
  add_toolchain_commands(app);
  sim::Options options;
  RunArguments run_arguments;
  MatmulArguments matmul_arguments;
  ConformArguments conform_arguments;
  CLI::App* run = add_run(app, run_arguments);
  CLI::App* matmul = add_matmul(app, matmul_arguments);
  CLI::App* conform = add_conform(app, conform_arguments);
  board::Settings port;
  for (CLI::App* command : {run, matmul, conform}) {
    add_simulation_options(*command, options);
    add_board_options(*command, port);
  }
  ObserveArguments watch;
  watch.command.assign(argv, argv + argc);
  add_observe_options(*run, watch);
  add_observe_options(*matmul, watch);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kExitSuccess : kExitBadInput;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return kExitBadInput;
  }
  if (!run->parsed() && !matmul->parsed() && !conform->parsed()) return kExitSuccess;
  const CLI::App& command = *app.get_subcommands().front();
  const auto board = command.count("--port") > 0 ? connect(command, port, options) : nullptr;
  check(options, command);
  watch.json = run_arguments.json || matmul_arguments.json;
  const FilePlan files =
      plan_files(options, watch, run_arguments, matmul_arguments, conform_arguments);
  files.check();
  if (conform->parsed()) return conform_command(conform_arguments, options);
  watch.subject =
      run->parsed() ? run_arguments.file : matmul_arguments.a + " x " + matmul_arguments.b;
  const auto observer = observe_run(watch, options);
  return run->parsed() ? run_command(run_arguments, options, files)
                       : matmul_command(matmul_arguments, options);
}

}  // namespace
}  // namespace pto::cli

int main(int argc, char** argv) {
  const int status = pto::exit_status_of([&] { return pto::cli::dispatch(argc, argv); });
  pto::cli::obey_caught_signal();
  return status;
}
