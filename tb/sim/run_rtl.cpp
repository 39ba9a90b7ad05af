#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "tb/sim/history.hpp"
#include "tb/sim/lockstep.hpp"
#include "tb/sim/loop_watch.hpp"
#include "tb/sim/report.hpp"
#include "tb/sim/runners.hpp"
#include "tb/sim/testbench.hpp"

namespace pto::sim {
namespace {

using isa::Register;

// Longer than any commit or matrix operation can go without a trace or a beat.
constexpr uint64_t kQuietCycles = 200'000;

class RtlRun {
 public:
  RtlRun(Program& program, const Options& options)
      : program_(program),
        options_(options),
        bench_(options, program.memory),
        trace_(bench_.core().pins().trace) {
    constexpr unsigned kStackPointer = 1;
    registers_.gpr[kStackPointer] = program.stack;
    if (options.mode == Mode::kLockstep) {
      lockstep_.emplace(model_config(find_config(options.config)), program);
    }
  }

  Outcome run() {
    Outcome outcome;
    try {
      bench_.start(program_.entry, program_.stack);
      started_ = bench_.now();
      bench_.monitor = [this] { sample(); };
      const std::string timeout = wait_for_halt();
      outcome = timeout.empty() ? halt() : give_up(timeout);
    } catch (const Mismatch& mismatch) {
      outcome.status = Status::kMismatch;
      outcome.counters = {.cycles = elapsed(), .instructions = instructions_};
      outcome.report =
          fmt::format("Mismatch {}\n  cycle {} of the run, at {} ns in a waveform", mismatch.what(),
                      elapsed(), bench_.now() * Core::kWaveTimePerCycle);
    }
    return outcome;
  }

 private:
  [[nodiscard]] uint64_t elapsed() const { return bench_.now() - started_; }

  // Returns nothing, or the reason for not waiting any longer.
  std::string wait_for_halt() {
    const uint64_t patience = kQuietCycles + options_.memory.latency;
    uint64_t events = 0;
    uint64_t active_at = 0;
    while (!bench_.interrupt()) {
      if (elapsed() > options_.max_cycles) return limit_reached(options_.max_cycles);
      if (loops_.endless()) return std::string(kEndlessLoop);
      if (elapsed() - active_at > patience) {
        return fmt::format("the core hangs: nothing has happened since cycle {}", active_at);
      }
      bench_.cycle();
      const uint64_t total =
          traces_ + bench_.memory().beats_read() + bench_.memory().beats_written();
      if (std::exchange(events, total) != total) active_at = elapsed();
    }
    return {};
  }

  void sample() {
    if (options_.each_cycle) options_.each_cycle(bench_.core());
    if ((trace_.retired | trace_.written | trace_.issued | trace_.completed |
         trace_.tile_written) == 0) {
      return;
    }
    ++traces_;
    if (trace_.written) write_register(trace_.written_register, trace_.written_value);
    if (lockstep_) lockstep_->sample(trace_, registers_);
    if (!trace_.retired) return;
    ++instructions_;
    history_.retired(trace_.pc);
    loops_.retired(trace_.pc, registers_, bench_.memory().beats_written());
  }

  void write_register(unsigned destination, uint64_t value) {
    constexpr unsigned kPushU = 30;
    constexpr unsigned kPushT = 31;
    if (destination == kPushT || destination == kPushU) {
      auto& queue = destination == kPushT ? registers_.t : registers_.u;
      std::shift_right(queue.begin(), queue.end(), 1);
      queue.front() = value;
    } else if (destination < model::kGprCount) {
      registers_.gpr[destination] = value;
    } else {
      throw Mismatch(fmt::format("in the trace: there is no register {} to write", destination));
    }
  }

  // The monitor stays on while the registers are read, so a core that goes on after its halt shows.
  Outcome halt() {
    if (!bench_.memory().idle()) throw Mismatch("at the halt: an AXI burst is still outstanding");
    Outcome outcome;
    outcome.fault = bench_.read_fault();
    outcome.bundle_pc = history_.start_of(outcome.fault.op, program_);
    outcome.flags = bench_.read(Register::kFlags);
    outcome.counters = bench_.read_counters();
    if (lockstep_) lockstep_->finish(outcome, registers_);
    return outcome;
  }

  Outcome give_up(const std::string& reason) {
    Outcome outcome;
    outcome.status = Status::kTimeout;
    const uint64_t cycles = std::min(elapsed(), options_.max_cycles);
    outcome.report = fmt::format("Timeout: {}\n  the PC is {}", reason,
                                 describe_instruction(program_, bench_.read64(Register::kPcLow)));
    for (const isa::RegisterInfo& unit : isa::rows<Register>()) {
      if (!unit.name.ends_with("-activity")) continue;
      const auto activity = isa::from_code<isa::Activity>(bench_.read(unit.id));
      outcome.report += fmt::format("\n  {} {}", unit.title,
                                    activity ? isa::info(*activity).title : "is in no known state");
    }
    outcome.counters = bench_.read_counters();
    outcome.counters.cycles = cycles;
    return outcome;
  }

  Program& program_;
  const Options& options_;
  Testbench bench_;
  const TracePins& trace_;
  model::Registers registers_;
  std::optional<Lockstep> lockstep_;
  LoopWatch loops_;
  History history_;
  uint64_t started_ = 0;
  uint64_t instructions_ = 0;
  uint64_t traces_ = 0;  // cycles in which the trace showed anything
};

}  // namespace

Outcome run_rtl(Program& program, const Options& options) { return RtlRun(program, options).run(); }

}  // namespace pto::sim
