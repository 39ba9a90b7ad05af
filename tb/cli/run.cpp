#include "tb/cli/run.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "sw/asm/program.hpp"
#include "sw/isa/types.hpp"
#include "tb/cli/bindings.hpp"
#include "tb/cli/commands.hpp"
#include "tb/cli/observe.hpp"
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

// Many operations set no status flag, so the saved results are searched too.
std::vector<std::string> numeric_problems(const sim::Outcome& outcome, const sim::Program& program,
                                          const std::vector<Output>& outputs) {
  using enum isa::NumericFlag;
  std::vector<std::string> problems;
  for (const auto& [flag, text] :
       {std::pair{kOF, "a result overflowed (OF)"}, std::pair{kNV, "an operation was invalid (NV)"},
        std::pair{kDZ, "a number was divided by zero (DZ)"}}) {
    if ((outcome.flags >> code(flag) & 1) != 0) problems.emplace_back(text);
  }
  for (const Output& output : outputs) {
    const auto address = static_cast<uint64_t>(output.bytes.data() - program.memory.data());
    const elf::Image::Symbol* symbol = program.image.symbol_at(address);
    if (symbol == nullptr || !symbol->declared.type) continue;
    const isa::DataType type = *symbol->declared.type;
    if (!isa::is_float(type) || isa::element_bits(type) < 8) continue;
    const npy::Array array{type,
                           {output.bytes.size() * 8 / isa::element_bits(type)},
                           {output.bytes.begin(), output.bytes.end()}};
    uint64_t infinite = 0;
    uint64_t nan = 0;
    for (uint64_t i = 0; i < array.shape[0]; ++i) {
      const npy::Number number = array.number(i);
      infinite += std::isinf(number) ? 1 : 0;
      nan += std::isnan(number) ? 1 : 0;
    }
    if (infinite + nan == 0) continue;
    problems.push_back(fmt::format("{} holds overflowed or invalid results: {} infinite and {} NaN",
                                   symbol->name, infinite, nan));
  }
  return problems;
}

json counts(const sim::Counters& counters, unsigned flags, const sim::Options& options,
            unsigned lanes) {
  json object{{"instructions", counters.instructions},
              {"bundles", counters.bundles},
              {"macs", counters.macs},
              {"flags", flags}};
  if (options.mode == sim::Mode::kModel) return object;
  object["cycles"] = counters.cycles;
  object["lanes"] = lanes;
  object["utilisation"] = utilisation(counters, lanes);
  for (const isa::CubeUseInfo& use : isa::rows<isa::CubeUse>()) {
    object["account"][std::string(use.name)] = counters.account[code(use.id)];
  }
  return object;
}

void print_json(const sim::Outcome& outcome, const sim::Options& options, unsigned lanes,
                const json& compared) {
  json object = counts(outcome.counters, outcome.flags, options, lanes);
  object["status"] = sim::to_string(outcome.status);
  object["config"] = options.config;
  if (options.board != nullptr) {
    object["port"] = options.board->device();
  } else if (options.mode != sim::Mode::kModel) {
    object["bytes_read"] = outcome.bytes_read;
  }
  for (const sim::PeOutcome& pe : outcome.pes) {
    const auto share = static_cast<unsigned>(lanes / outcome.pes.size());
    json& entry = object["pes"].emplace_back(counts(pe.counters, pe.flags, options, share));
    if (pe.fault.rule == isa::Rule::kNone) continue;
    entry["pc"] = pe.fault.pc;
    entry["rule"] = isa::name(pe.fault.rule);
  }
  if (const auto& overrun = outcome.overrun) {
    object.update({{"fault", "OutOfBounds"},
                   {"pc", overrun->pc},
                   {"rule", "out-of-bounds"},
                   {"buffer", overrun->buffer}});
    if (overrun->pe) object["pe"] = *overrun->pe;
  } else if (outcome.nv_failure) {
    object.update({{"fault", "InvalidOperation"}, {"rule", "nv-clear"}});
  } else if (outcome.status == sim::Status::kFault) {
    object["fault"] = sim::fault_name(outcome.fault);
    object["pc"] = outcome.fault.pc;
    object["rule"] = isa::name(outcome.fault.rule);
    if (outcome.fault.pe) object["pe"] = *outcome.fault.pe;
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
                   const json& compared, const std::vector<std::string>& problems) {
  const auto row = [](std::string_view title, const auto& value) {
    fmt::print("  {:<14}{}\n", title, value);
  };
  const sim::Counters& counters = outcome.counters;
  fmt::print("PASS: {}\n", verdict(options));
  for (const std::string& problem : problems) row("warning", problem);
  for (const json& each : compared) {
    row("expected",
        fmt::format("{} matches {}; the largest error is {:.3g}", each["symbol"].get<std::string>(),
                    each["file"].get<std::string>(), each["largest_error"].get<double>()));
  }
  const auto count = [&](std::string_view title, uint64_t sim::Counters::*counter) {
    std::string parts;
    for (const sim::PeOutcome& pe : outcome.pes) {
      parts += fmt::format("{}{}", parts.empty() ? " = " : " + ", pe.counters.*counter);
    }
    row(title, std::to_string(counters.*counter) + parts);
  };
  row("configuration",
      fmt::format("{}, {} lanes{}", options.config, lanes,
                  outcome.pes.empty() ? "" : fmt::format(" in {} PEs", outcome.pes.size())));
  count("instructions", &sim::Counters::instructions);
  count("tile bundles", &sim::Counters::bundles);
  count("MACs", &sim::Counters::macs);
  if (options.mode == sim::Mode::kModel) return;
  row("cycles", counters.cycles);
  row("utilisation", fmt::format("{:.1f}%", 100 * utilisation(counters, lanes)));
}

}  // namespace

sim::Program load_for(const sim::Options& options, elf::Image image, uint64_t memory_bytes) {
  if (options.board != nullptr) return options.board->load(std::move(image), memory_bytes);
  return sim::load(std::move(image), memory_bytes, sim::find_config(options.config).pes());
}

int run_command(const RunArguments& arguments, const sim::Options& options, FilePlan files) {
  elf::Image image = as::load_program(arguments.file);
  files.inputs.insert(files.inputs.end(), image.sources.begin(), image.sources.end());
  files.check();
  sim::Program program = load_for(options, std::move(image), arguments.memory_bytes);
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
    print_summary(outcome, options, lanes, compared, numeric_problems(outcome, program, outputs));
  }
  if (!json && options.mode != sim::Mode::kModel) {
    fmt::print("{}", describe_account(outcome));
  }
  return ok ? kExitSuccess : kExitFailure;
}

}  // namespace pto::cli
