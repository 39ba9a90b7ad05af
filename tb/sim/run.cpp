#include "tb/sim/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tb/sim/observer.hpp"
#include "tb/sim/report.hpp"
#include "tb/sim/runners.hpp"

#ifdef PTO_COVERAGE
#include "tb/coverage/record.hpp"
#endif

namespace pto::sim {
namespace {

bool is_normal_end(const isa::Fault& fault) {
  return fault.fault_class() == isa::FaultClass::kSoftwareBreakpoint ||
         (fault.rule == isa::Rule::kExit && fault.value == 0);
}

}  // namespace

std::string_view to_string(Status status) {
  constexpr std::array kNames{"ok", "fault", "mismatch", "timeout", "interrupted"};
  return kNames.at(static_cast<size_t>(status));
}

model::Config model_config(const Config& config) {
  return {.hand_bytes = config.setting("HandBytes"),
          .shared_bytes = config.setting("SharedBytes"),
          .has_vector_unit = config.setting("VectorLanes") != 0,
          .scalar = {.floats = config.setting("ScalarFloat") != 0,
                     .atomics = config.setting("ScalarAtomics") != 0,
                     .system_registers = config.setting("SystemRegisters") != 0}};
}

std::string limit_reached(uint64_t max_cycles) {
  return fmt::format("the kernel has not halted after {} cycles; --max-cycles sets that limit",
                     max_cycles);
}

Outcome run(Program& program, const Options& options) {
#ifdef PTO_COVERAGE
  if (!coverage::is_recorded(options)) return coverage::run_recorded(program, options);
#endif
  std::for_each(options.observers.rbegin(), options.observers.rend(),
                [&](Observer* observer) { observer->begin(program, options); });
  const auto run_core = options.board != nullptr ? run_board : run_rtl;
  Outcome outcome = (options.mode == Mode::kModel ? run_model : run_core)(program, options);
  if (outcome.status == Status::kOk && !is_normal_end(outcome.fault)) {
    outcome.status = Status::kFault;
    outcome.report = describe_fault(program, outcome.fault);
    if (outcome.bundle_pc) {
      outcome.report += "\n  bundle       " + describe_instruction(program, *outcome.bundle_pc);
    }
  }
  for (Observer* observer : options.observers) observer->end(outcome);
  return outcome;
}

}  // namespace pto::sim
