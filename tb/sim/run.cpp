#include "tb/sim/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tb/sim/board.hpp"
#include "tb/sim/observer.hpp"
#include "tb/sim/order_check.hpp"
#include "tb/sim/report.hpp"
#include "tb/sim/requirements.hpp"
#include "tb/sim/runners.hpp"

#ifdef PTO_COVERAGE
#include "tb/verify/coverage/record.hpp"
#endif

namespace pto::sim {
namespace {

// To the core, ebreak is a normal end whatever its code, so any PE may have a failure to report.
void judge_halt(const Program& program, Outcome& outcome) {
  for (const PeOutcome& pe : outcome.pes) {
    if (outcome.fault.is_success() && !pe.fault.is_success()) outcome.fault = pe.fault;
  }
  if (outcome.fault.is_success()) return;
  outcome.status = Status::kFault;
  outcome.report = describe_fault(program, outcome.fault);
  if (outcome.bundle_pc) {
    outcome.report += "\n  bundle       " + describe_instruction(program, *outcome.bundle_pc);
  }
  for (const PeOutcome& pe : outcome.pes) {
    outcome.report += "\n  " + describe_standing(program, pe.fault);
  }
}

void check_nv(const Program& program, Outcome& outcome) {
  const bool is_set = (outcome.flags >> code(isa::NumericFlag::kNV) & 1) != 0;
  if (!is_set || !program.image.requirements.nv_clear) return;
  outcome.status = Status::kFault;
  outcome.nv_failure = true;
  outcome.report =
      "Fault: a NaN was converted to an integer, or another operation was invalid. The program "
      "requires the NV flag to be clear at its halt.";
}

}  // namespace

std::string_view to_string(Status status) {
  constexpr std::array kNames{"ok", "fault", "mismatch", "timeout", "interrupted"};
  return kNames.at(static_cast<size_t>(status));
}

model::Config model_config(const Config& config) {
  return {.hand_bytes = config.hand_bytes,
          .shared_bytes = config.shared_bytes,
          .has_vector_unit = config.vector_lanes != 0,
          .scalar = {.floats = config.scalar_float != 0,
                     .atomics = config.scalar_atomics != 0,
                     .system_registers = config.system_registers != 0},
          .pes = config.pes()};
}

model::Config model_config(const Config& config, const Options& options) {
  model::Config settings = model_config(config);
  settings.notes_reads = options.check_bounds || config.pes() > 1;
  return settings;
}

// The mean is rounded in such a way that it still adds up.
void add_up(Outcome& outcome, const std::vector<PeOutcome>& pes) {
  Counters& all = outcome.counters = {.cycles = pes.front().counters.cycles};
  for (const PeOutcome& pe : pes) {
    outcome.flags |= pe.flags;
    all.instructions += pe.counters.instructions;
    all.bundles += pe.counters.bundles;
    all.macs += pe.counters.macs;
  }
  uint64_t sum = 0;
  for (size_t use = 0; use < all.account.size(); ++use) {
    const uint64_t before = sum;
    for (const PeOutcome& pe : pes) sum += pe.counters.account[use];
    all.account[use] = sum / pes.size() - before / pes.size();
  }
  if (pes.size() > 1) outcome.pes = pes;
}

std::vector<PeOutcome> each_pe(const Outcome& outcome) {
  if (!outcome.pes.empty()) return outcome.pes;
  return {{outcome.fault, outcome.flags, outcome.counters}};
}

std::string limit_reached(uint64_t max_cycles) {
  return fmt::format("the kernel has not halted after {} cycles; --max-cycles sets that limit",
                     max_cycles);
}

Outcome run(Program& program, const Options& options) {
  if (options.max_cycles == 0) {
    const uint64_t declared = program.image.requirements.max_cycles;
    Options limited = options;
    limited.max_cycles = declared != 0 ? declared : kDefaultMaxCycles;
    return run(program, limited);
  }
#ifdef PTO_COVERAGE
  if (!coverage::is_recorded(options)) return coverage::run_recorded(program, options);
#endif
  const Config& config =
      options.board != nullptr ? options.board->config() : find_config(options.config);
  check_requirements(program.image.requirements, config, options);
  if (options.board == nullptr) require_stacks(program, config.pes());
  std::for_each(options.observers.rbegin(), options.observers.rend(),
                [&](Observer* observer) { observer->begin(program, options); });
  const bool checks_order = options.check_races && config.pes() > 1 && options.mode != Mode::kRtl;
  const std::vector<uint8_t> start = checks_order ? program.memory : std::vector<uint8_t>();
  const auto run_core = options.board != nullptr ? run_board : run_rtl;
  Outcome outcome = (options.mode == Mode::kModel ? run_model : run_core)(program, options);
  if (outcome.status == Status::kOk) judge_halt(program, outcome);
  if (outcome.status == Status::kOk && checks_order) check_order(program, start, config, outcome);
  if (outcome.status == Status::kOk) check_nv(program, outcome);
  for (Observer* observer : options.observers) observer->end(outcome);
  return outcome;
}

}  // namespace pto::sim
