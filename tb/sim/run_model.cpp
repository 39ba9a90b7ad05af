#include <fmt/format.h>

#include "tb/sim/audience.hpp"
#include "tb/sim/bounds_check.hpp"
#include "tb/sim/history.hpp"
#include "tb/sim/loop_watch.hpp"
#include "tb/sim/report.hpp"
#include "tb/sim/runners.hpp"

namespace pto::sim {
namespace {

class ModelRun {
 public:
  ModelRun(Program& program, const Options& options)
      : program_(program),
        options_(options),
        config_(find_config(options.config)),
        machine_(model_config(config_, options), program.memory, program.entry, program.stack,
                 program.stack_stride),
        audience_(program, options),
        pes_(config_.pes()),
        loops_(pes_.size()),
        histories_(pes_.size()) {
    if (options.check_bounds) bounds_ = BoundsCheck::make(program, config_.pes());
  }

  Outcome run() {
    Outcome outcome = go();
    for (unsigned pe = 0; pe < pes_.size(); ++pe) {
      const model::PeState state = machine_.state(pe);
      pes_[pe].fault = state.fault;
      pes_[pe].flags = state.flags;
      pes_[pe].counters.instructions = state.instructions;
      pes_[pe].counters.macs = state.macs;
    }
    add_up(outcome, pes_);
    const isa::Fault& fault = outcome.fault = machine_.fault();
    outcome.bundle_pc = histories_[fault.pe.value_or(0)].start_of(fault.op, program_);
    if (bounds_) bounds_->conclude(outcome);
    return outcome;
  }

 private:
  Outcome go() {
    constexpr uint64_t kPollInstructions = 4096;
    const bool followed = audience_.follows_events();
    const bool several = pes_.size() > 1;
    const uint64_t lanes = config_.lanes();
    const auto held = [&](unsigned pe) {
      if (!several) return false;
      const model::PeState state = machine_.state(pe);
      return state.waits || state.fault.rule != isa::Rule::kNone;
    };
    uint64_t instructions = 0;
    uint64_t writes = 0;
    uint64_t cube_cycles = 0;
    while (true) {
      const model::Step& step = machine_.step();
      const model::Registers& registers = machine_.registers(step.pe);
      if (followed) audience_.step(instructions, step, registers);
      if (step.op != isa::TileOp::kNone) {
        ++pes_[step.pe].counters.bundles;
        cube_cycles = machine_.macs() / lanes;
        if (several) ++writes;
      }
      if (!step.retired && machine_.halted()) return {};
      if (!step.retired) continue;
      if (bounds_) bounds_->retired(step, registers);
      if (bounds_ && bounds_->has_failed()) return {};
      writes += step.writes.size();
      histories_[step.pe].retired(step.pc);
      loops_[step.pe].retired(step.pc, registers, writes);
      if (++instructions % kPollInstructions == 0 && !audience_.carry_on(0, instructions)) {
        return give_up(Status::kInterrupted,
                       fmt::format("Interrupted after {} instructions", instructions),
                       "the next is");
      }
      const bool endless = LoopWatch::endless(loops_, writes, held);
      const uint64_t cycles = several ? instructions / model::kMostPes : instructions;
      if (!endless && std::max(cycles, cube_cycles) < options_.max_cycles) continue;
      return give_up(
          Status::kTimeout,
          fmt::format("Timeout: {}", endless ? kEndlessLoop : limit_reached(options_.max_cycles)),
          "the model waits for nothing; its next instruction is");
    }
  }

  // `alone` leads up to the PC of a single PE.
  [[nodiscard]] Outcome give_up(Status status, std::string headline, std::string_view alone) const {
    Outcome outcome;
    outcome.status = status;
    outcome.report = std::move(headline);
    for (unsigned pe = 0; pe < pes_.size(); ++pe) {
      const model::PeState state = machine_.state(pe);
      const std::string_view running = state.waits ? "waits at a rendezvous" : "is";
      const std::string standing = fmt::format(
          "PE {} {} at", pe, state.fault.rule != isa::Rule::kNone ? "has halted" : running);
      outcome.report += fmt::format("\n  {} {}", pes_.size() > 1 ? standing : alone,
                                    describe_instruction(program_, machine_.pc(pe)));
    }
    return outcome;
  }

  Program& program_;
  const Options& options_;
  const Config& config_;
  model::Machine machine_;
  Audience audience_;
  std::vector<PeOutcome> pes_;
  std::vector<LoopWatch> loops_;
  std::vector<History> histories_;
  std::unique_ptr<BoundsCheck> bounds_;
};

}  // namespace

Outcome run_model(Program& program, const Options& options) {
  return ModelRun(program, options).run();
}

}  // namespace pto::sim
