#include "sw/cli/run.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "sw/asm/program.hpp"
#include "sw/cli/bindings.hpp"
#include "sw/cli/commands.hpp"
#include "sw/cli/observe.hpp"
#include "tb/sim/board.hpp"
#include "tb/sim/config.hpp"
#include "tb/sim/report.hpp"

namespace pto::cli {
namespace {

using nlohmann::json;

double utilisation(const sim::Counters& counters, unsigned lanes) {
  if (counters.cycles == 0) return 0;
  return static_cast<double>(counters.macs) / static_cast<double>(counters.cycles * lanes);
}

// A difference makes the outcome a mismatch.
json check(const std::vector<Expectation>& expectations, sim::Outcome& outcome) {
  json results = json::array();
  for (const Expectation& each : expectations) {
    const npy::Array found{each.type, each.golden.shape, {each.bytes.begin(), each.bytes.end()}};
    const npy::Comparison comparison = npy::compare(found, each.golden, each.tolerance);
    results.push_back({{"symbol", each.symbol},
                       {"file", each.file},
                       {"elements", found.count()},
                       {"differing", comparison.differing},
                       {"largest_error", comparison.largest_error}});
    if (comparison.differing == 0) continue;
    outcome.status = sim::Status::kMismatch;
    outcome.report +=
        fmt::format("{}Mismatch between {} and {}: {}", outcome.report.empty() ? "" : "\n",
                    each.symbol, each.file, comparison.report);
  }
  return results;
}

void print_json(const sim::Outcome& outcome, const sim::Options& options, unsigned lanes,
                const json& compared) {
  const sim::Counters& counters = outcome.counters;
  json object{{"status", sim::to_string(outcome.status)},
              {"config", options.config},
              {"instructions", counters.instructions},
              {"bundles", counters.bundles},
              {"macs", counters.macs},
              {"flags", outcome.flags}};
  if (options.board != nullptr) object["port"] = options.board->device();
  if (options.mode != sim::Mode::kModel) {
    object["cycles"] = counters.cycles;
    object["lanes"] = lanes;
    object["utilisation"] = utilisation(counters, lanes);
    for (const isa::CubeUseInfo& use : isa::rows<isa::CubeUse>()) {
      object["account"][std::string(use.name)] = counters.account[code(use.id)];
    }
  }
  if (outcome.status == sim::Status::kFault) {
    object["fault"] = sim::fault_name(outcome.fault);
    object["pc"] = outcome.fault.pc;
    object["rule"] = isa::name(outcome.fault.rule);
  }
  if (outcome.fault.rule == isa::Rule::kExit) object["exit_status"] = outcome.fault.value;
  if (!compared.empty()) object["expect"] = compared;
  if (outcome.status != sim::Status::kOk) object["message"] = outcome.report;
  fmt::print("{}\n", object.dump(-1, ' ', false, json::error_handler_t::replace));
}

std::string verdict(const sim::Options& options) {
  if (options.mode == sim::Mode::kModel) return "ran on the model alone";
  const std::string core =
      options.board != nullptr ? "the board at " + options.board->device() : "the RTL";
  return options.mode == sim::Mode::kRtl ? fmt::format("ran on {} alone", core)
                                         : core + " matches the model bit for bit";
}

void print_summary(const sim::Outcome& outcome, const sim::Options& options, unsigned lanes,
                   const json& compared) {
  const auto row = [](std::string_view title, const auto& value) {
    fmt::print("  {:<14}{}\n", title, value);
  };
  const sim::Counters& counters = outcome.counters;
  fmt::print("PASS: {}\n", verdict(options));
  for (const json& each : compared) {
    row("expected",
        fmt::format("{} matches {}; the largest error is {:.3g}", each["symbol"].get<std::string>(),
                    each["file"].get<std::string>(), each["largest_error"].get<double>()));
  }
  row("configuration", fmt::format("{}, {} lanes", options.config, lanes));
  row("instructions", counters.instructions);
  row("tile bundles", counters.bundles);
  row("MACs", counters.macs);
  if (options.mode == sim::Mode::kModel) return;
  row("cycles", counters.cycles);
  row("utilisation", fmt::format("{:.1f}%", 100 * utilisation(counters, lanes)));
}

}  // namespace

sim::Program load_for(const sim::Options& options, elf::Image image, uint64_t memory_bytes) {
  return options.board != nullptr ? options.board->load(std::move(image), memory_bytes)
                                  : sim::load(std::move(image), memory_bytes);
}

int run_command(const RunArguments& arguments, const sim::Options& options) {
  sim::Program program =
      load_for(options, as::load_program(arguments.file), arguments.memory_bytes);
  const Bindings bindings = bind_symbols(arguments, program);
  return run_program(program, bindings.outputs, options, arguments.json, bindings.expectations);
}

int run_program(sim::Program& program, const std::vector<Output>& outputs,
                const sim::Options& options, bool json,
                const std::vector<Expectation>& expectations) {
  sim::Outcome outcome = sim::run(program, options);
  nlohmann::json compared;
  if (outcome.status == sim::Status::kOk) {
    for (const Output& output : outputs) output.write();
    compared = check(expectations, outcome);
  }
  const bool ok = outcome.status == sim::Status::kOk;
  if (!ok) {
    const bool unwritten = compared.is_null() && !outputs.empty();
    fmt::print(stderr, "{}\n{}", outcome.report, unwritten ? "No output was written.\n" : "");
  }
  const unsigned lanes = sim::find_config(options.config).lanes();
  if (json) {
    print_json(outcome, options, lanes, compared);
  } else if (ok) {
    print_summary(outcome, options, lanes, compared);
  }
  if (!json && options.mode != sim::Mode::kModel) {
    fmt::print("{}", describe_account(outcome.counters));
  }
  return ok ? kExitSuccess : kExitFailure;
}

}  // namespace pto::cli
