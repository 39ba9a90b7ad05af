#include <fmt/core.h>

#include "tb/sim/audience.hpp"
#include "tb/sim/history.hpp"
#include "tb/sim/loop_watch.hpp"
#include "tb/sim/report.hpp"
#include "tb/sim/runners.hpp"

namespace pto::sim {

Outcome run_model(Program& program, const Options& options) {
  constexpr uint64_t kPollInstructions = 4096;
  const Config& config = find_config(options.config);
  const uint64_t lanes = config.lanes();
  model::Machine machine(model_config(config), program.memory, program.entry, program.stack);
  Outcome outcome;
  Counters& counters = outcome.counters;
  LoopWatch loops;
  History history;
  Audience audience(program, options);
  const bool followed = audience.follows_events();
  uint64_t writes = 0;
  while (true) {
    const model::Step& step = machine.step();
    if (followed) audience.step(counters.instructions, step, machine.registers());
    if (step.op != isa::TileOp::kNone) {
      ++counters.bundles;
      counters.macs = machine.macs();
    }
    if (!step.retired) break;
    writes += step.writes.size();
    history.retired(step.pc);
    loops.retired(step.pc, machine.registers(), writes);
    const uint64_t cycles = std::max(++counters.instructions, counters.macs / lanes);
    if (counters.instructions % kPollInstructions == 0 &&
        !audience.carry_on(0, counters.instructions)) {
      outcome.status = Status::kInterrupted;
      outcome.report =
          fmt::format("Interrupted after {} instructions\n  the next is {}", counters.instructions,
                      describe_instruction(program, machine.pc()));
      break;
    }
    if (!loops.endless() && cycles < options.max_cycles) continue;
    outcome.status = Status::kTimeout;
    outcome.report =
        fmt::format("Timeout: {}\n  the model waits for nothing; its next instruction is {}",
                    loops.endless() ? kEndlessLoop : limit_reached(options.max_cycles),
                    describe_instruction(program, machine.pc()));
    break;
  }
  outcome.fault = machine.fault();
  outcome.bundle_pc = history.start_of(outcome.fault.op, program);
  outcome.flags = machine.flags();
  return outcome;
}

}  // namespace pto::sim
