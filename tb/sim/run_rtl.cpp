#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "tb/sim/audience.hpp"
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

constexpr uint64_t kPollCycles = 256;

// The window that shows what happened from `first` to `last`, and a little before and after.
Window around(uint64_t first, uint64_t last) {
  constexpr uint64_t kMargin = 200;
  return {first - std::min(first, kMargin), last + kMargin};
}

class RtlRun {
 public:
  RtlRun(Program& program, const Options& options)
      : program_(program),
        options_(options),
        bench_(options, program.memory),
        trace_(bench_.core().pins().trace),
        audience_(program, options),
        followed_(audience_.follows_events()) {
    constexpr unsigned kStackPointer = 1;
    registers_.gpr[kStackPointer] = program.stack;
    if (options.mode == Mode::kLockstep) {
      lockstep_.emplace(model_config(find_config(options.config)), program);
    }
  }

  Outcome run() {
    try {
      if (options_.reset_at != 0) run_until_reset();
      bench_.start(program_.entry, program_.stack);
      started_ = bench_.now();
      bench_.monitor = [this] { sample(); };
      return wait_for_halt();
    } catch (const Mismatch& mismatch) {
      return differ(mismatch);
    }
  }

 private:
  [[nodiscard]] uint64_t elapsed() const { return bench_.now() - started_; }

  void run_until_reset() {
    const std::vector<uint8_t> loaded = program_.memory;
    bench_.start(program_.entry, program_.stack);
    const uint64_t cycles = std::min(options_.reset_at, options_.max_cycles);
    for (uint64_t cycle = 0; cycle < cycles && !bench_.interrupt(); ++cycle) {
      if (cycle % kPollCycles == 0 && !audience_.carry_on(0, 0)) break;
      bench_.cycle();
    }
    bench_.reset();
    std::ranges::copy(loaded, program_.memory.begin());
  }

  Outcome wait_for_halt() {
    const uint64_t patience = kQuietCycles + options_.memory.latency;
    uint64_t events = 0;
    uint64_t active_at = 0;
    while (!bench_.interrupt()) {
      if (elapsed() > options_.max_cycles) return time_out(limit_reached(options_.max_cycles));
      if (loops_.endless()) return time_out(kEndlessLoop);
      if (elapsed() - active_at > patience) {
        Outcome outcome =
            time_out(fmt::format("the core hangs: nothing has happened since cycle {}", active_at));
        outcome.suspect = around(active_at, active_at);
        return outcome;
      }
      if (elapsed() % kPollCycles == 0 && !audience_.carry_on(elapsed(), seen_.instructions)) {
        return give_up(Status::kInterrupted, fmt::format("Interrupted at cycle {}", elapsed()));
      }
      const uint8_t use = trace_.cube_use;
      bench_.cycle();
      if (seen_.cycles < options_.max_cycles) {
        ++seen_.cycles;
        ++seen_.account.at(use);
      }
      const uint64_t total =
          traces_ + bench_.memory().beats_read() + bench_.memory().beats_written();
      if (std::exchange(events, total) != total) active_at = elapsed();
    }
    return halt();
  }

  void sample() {
    if (options_.each_cycle) options_.each_cycle(bench_.core());
    if (!options_.wave.empty()) {
      // A tick records the end of this cycle and the start of the next.
      const Window& window = options_.window;
      bench_.core().pause_recording(!window.contains(elapsed()) && !window.contains(elapsed() + 1));
    }
    if ((trace_.retired | trace_.written | trace_.issued | trace_.completed |
         trace_.tile_written) == 0) {
      if (followed_) tell_audience();
      return;
    }
    ++traces_;
    if (trace_.written) write_register(trace_.written_register, trace_.written_value);
    if (lockstep_) lockstep_->follow(trace_);
    if (followed_) tell_audience();
    if (lockstep_) lockstep_->check(elapsed(), trace_, registers_);
    if (!trace_.retired) return;
    ++seen_.instructions;
    history_.retired(trace_.pc);
    loops_.retired(trace_.pc, registers_, bench_.memory().beats_written());
  }

  void tell_audience() {
    audience_.sample(elapsed(), trace_, registers_,
                     lockstep_ && lockstep_->in_step() ? &*lockstep_ : nullptr);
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
    followed_ = false;
    if (!bench_.memory().idle()) throw Mismatch("at the halt: an AXI burst is still outstanding");
    Outcome outcome = bench_.read_halt();
    outcome.bundle_pc = history_.start_of(outcome.fault.op, program_);
    if (lockstep_) lockstep_->finish(outcome, registers_);
    return outcome;
  }

  Outcome differ(const Mismatch& mismatch) {
    const uint64_t cycle = seen_.cycles;
    Outcome outcome;
    outcome.status = Status::kMismatch;
    outcome.counters = seen_;
    outcome.report = fmt::format("Mismatch {}", mismatch.what());
    outcome.suspect = around(cycle, cycle);
    if (lockstep_ && lockstep_->culprit()) {
      const auto [number, issued] = *lockstep_->culprit();
      outcome.report += fmt::format("\n  bundle {} of the run, issued in cycle {}", number, issued);
      outcome.suspect = around(issued, cycle);
    }
    outcome.report += fmt::format("\n  cycle {} of the run, at {} ns in a waveform", cycle,
                                  (started_ + cycle) * Core::kWaveTimePerCycle);
    return outcome;
  }

  Outcome time_out(std::string_view reason) {
    return give_up(Status::kTimeout, fmt::format("Timeout: {}", reason));
  }

  // The core runs on while its registers are read, so what the testbench knows is noted first.
  Outcome give_up(Status status, std::string_view headline) {
    followed_ = false;
    const Counters seen = seen_;
    const std::string bundles = lockstep_ ? lockstep_->describe_in_flight() : "";
    Outcome outcome;
    outcome.status = status;
    const auto explain = [this](Register unit) { return hindrance(unit); };
    outcome.report = std::string(headline) + bench_.describe_units(program_, explain) + bundles;
    outcome.counters = bench_.read_counters();
    outcome.counters.cycles = seen.cycles;
    outcome.counters.account = seen.account;
    return outcome;
  }

  // An engine knows only that it has a command. What holds it up shows on the bus and the trace.
  [[nodiscard]] std::string_view hindrance(Register unit) const {
    constexpr unsigned kLoadReadId = 2;
    constexpr unsigned kStoreReadId = 3;
    constexpr unsigned kVectorReadId = 4;
    constexpr unsigned kStoreWriteId = 1;
    constexpr unsigned kVectorWriteId = 2;
    const AxiMemory& memory = bench_.memory();
    if ((unit == Register::kLoadActivity && memory.owes_read(kLoadReadId)) ||
        (unit == Register::kStoreActivity &&
         (memory.owes_read(kStoreReadId) || memory.owes_response(kStoreWriteId))) ||
        (unit == Register::kVectorActivity &&
         (memory.owes_read(kVectorReadId) || memory.owes_response(kVectorWriteId)))) {
      return isa::info(isa::Activity::kMemory).title;
    }
    if (unit != Register::kCubeActivity) return {};
    const auto use = static_cast<isa::CubeUse>(trace_.cube_use);
    if (use == isa::CubeUse::kOperands) return "waits for operands";
    if (use == isa::CubeUse::kDraining) return "waits for its results to be written";
    return {};
  }

  Program& program_;
  const Options& options_;
  Testbench bench_;
  const TracePins& trace_;
  Audience audience_;
  bool followed_;
  model::Registers registers_;
  std::optional<Lockstep> lockstep_;
  LoopWatch loops_;
  History history_;
  uint64_t started_ = 0;
  Counters seen_;        // on the trace, for a run that does not reach its halt
  uint64_t traces_ = 0;  // cycles in which the trace showed anything
};

}  // namespace

Outcome run_rtl(Program& program, const Options& options) { return RtlRun(program, options).run(); }

}  // namespace pto::sim
