#include "sw/cli/run.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sw/asm/program.hpp"
#include "sw/cli/bindings.hpp"
#include "sw/cli/commands.hpp"
#include "tb/sim/config.hpp"
#include "tb/sim/report.hpp"

namespace pto::cli {
namespace {

double utilisation(const sim::Counters& counters, unsigned lanes) {
  if (counters.cycles == 0) return 0;
  return static_cast<double>(counters.macs) / static_cast<double>(counters.cycles * lanes);
}

void print_json(const sim::Outcome& outcome, const sim::Options& options, unsigned lanes) {
  using nlohmann::json;
  const sim::Counters& counters = outcome.counters;
  json object{{"status", sim::to_string(outcome.status)},
              {"config", options.config},
              {"instructions", counters.instructions},
              {"bundles", counters.bundles},
              {"macs", counters.macs},
              {"flags", outcome.flags}};
  if (options.mode != sim::Mode::kModel) {
    object["cycles"] = counters.cycles;
    object["lanes"] = lanes;
    object["utilisation"] = utilisation(counters, lanes);
  }
  if (outcome.status == sim::Status::kFault) {
    object["fault"] = sim::fault_name(outcome.fault);
    object["pc"] = outcome.fault.pc;
    object["rule"] = isa::name(outcome.fault.rule);
  }
  if (outcome.fault.rule == isa::Rule::kExit) object["exit_status"] = outcome.fault.value;
  if (outcome.status != sim::Status::kOk) object["message"] = outcome.report;
  fmt::print("{}\n", object.dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string_view verdict(sim::Mode mode) {
  if (mode == sim::Mode::kLockstep) return "the RTL matches the model bit for bit";
  return mode == sim::Mode::kRtl ? "ran on the RTL alone" : "ran on the model alone";
}

void print_summary(const sim::Outcome& outcome, const sim::Options& options, unsigned lanes) {
  const auto row = [](std::string_view title, const auto& value) {
    fmt::print("  {:<14}{}\n", title, value);
  };
  const sim::Counters& counters = outcome.counters;
  fmt::print("PASS: {}\n", verdict(options.mode));
  row("configuration", fmt::format("{}, {} lanes", options.config, lanes));
  row("instructions", counters.instructions);
  row("tile bundles", counters.bundles);
  row("MACs", counters.macs);
  if (options.mode == sim::Mode::kModel) return;
  row("cycles", counters.cycles);
  row("utilisation", fmt::format("{:.1f}%", 100 * utilisation(counters, lanes)));
}

}  // namespace

int run_command(const RunArguments& arguments, const sim::Options& options) {
  sim::Program program = sim::load(as::load_program(arguments.file), arguments.memory_bytes);
  const std::vector<Output> outputs = bind_symbols(arguments, program);
  return run_program(program, outputs, options, arguments.json);
}

int run_program(sim::Program& program, const std::vector<Output>& outputs,
                const sim::Options& options, bool json) {
  const sim::Outcome outcome = sim::run(program, options);
  const bool ok = outcome.status == sim::Status::kOk;
  if (ok) {
    for (const Output& output : outputs) output.write();
  } else {
    fmt::print(stderr, "{}\n{}", outcome.report, outputs.empty() ? "" : "No output was written.\n");
  }
  const unsigned lanes = sim::find_config(options.config).lanes();
  if (json) {
    print_json(outcome, options, lanes);
  } else if (ok) {
    print_summary(outcome, options, lanes);
  }
  return ok ? kExitSuccess : kExitFailure;
}

}  // namespace pto::cli
