#include "tb/cli/run.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sw/asm/program.hpp"
#include "sw/base/exit_status.hpp"
#include "sw/isa/types.hpp"
#include "tb/cli/bindings.hpp"
#include "tb/cli/summary.hpp"

namespace pto::cli {
namespace {

using nlohmann::json;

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

}  // namespace

int run_command(const RunArguments& arguments, const sim::Options& options, bool json,
                FilePlan files) {
  elf::Image image = as::load_program(arguments.file);
  files.inputs.insert(files.inputs.end(), image.sources.begin(), image.sources.end());
  files.check();
  sim::Program program = sim::make_backend(options)->load(std::move(image), arguments.memory_bytes);
  const Bindings bindings = bind_symbols(arguments, program);
  return run_program(program, bindings.outputs, options, json, bindings.expectations);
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
  const auto backend = sim::make_backend(options);
  if (json) {
    print_json(outcome, *backend, compared);
  } else if (ok) {
    print_summary(outcome, *backend, compared, numeric_problems(outcome, program, outputs));
  }
  if (!json && backend->traits().has_core) fmt::print("{}", describe_account(outcome));
  return ok ? kExitSuccess : kExitFailure;
}

}  // namespace pto::cli
