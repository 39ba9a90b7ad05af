#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "sw/model/pe.hpp"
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

// What the testbench knows of one PE, from its trace alone.
struct TracedPe {
  const TracePins& trace;
  model::Registers registers{};
  History history{};
  CycleAccount account{};

  void write_register(unsigned destination, uint64_t value) {
    constexpr unsigned kPushU = 30;
    constexpr unsigned kPushT = 31;
    if (destination == kPushT || destination == kPushU) {
      auto& queue = destination == kPushT ? registers.t : registers.u;
      std::shift_right(queue.begin(), queue.end(), 1);
      queue.front() = value;
    } else if (destination < model::kGprCount) {
      registers.gpr[destination] = value;
    } else {
      throw Mismatch(fmt::format("in the trace: there is no register {} to write", destination));
    }
  }

  [[nodiscard]] bool shows_anything() const {
    return (trace.retired | trace.written | trace.issued | trace.completed | trace.tile_written) !=
           0;
  }

  [[nodiscard]] bool is_held() const {
    return trace.scalar_activity == code(isa::Activity::kHalted) ||
           trace.descriptor_activity == code(isa::Activity::kRendezvous);
  }
};

class RtlRun {
 public:
  RtlRun(Program& program, const Options& options)
      : program_(program),
        options_(options),
        bench_(options, program.memory),
        audience_(program, options),
        followed_(audience_.follows_events()) {
    for (const TracePins& trace : bench_.core().pins().traces) {
      model::Registers registers;
      registers.gpr[model::kSp] = program.stack + pes_.size() * program.stack_stride;
      pes_.push_back({trace, registers});
    }
    loops_.resize(pes_.size());
    const Config& config = find_config(options.config);
    if (options.check_bounds) bounds_ = BoundsCheck::make(program, config.pes());
    if (options.mode == Mode::kLockstep) {
      lockstep_.emplace(model_config(config, options), program, bounds_.get(), true);
    } else if (bounds_) {
      follower_.emplace(model_config(config, options), program, bounds_.get(), false);
    }
  }

  Outcome run() {
    Outcome outcome = simulate();
    bench_.core().finish_recording();
    return outcome;
  }

 private:
  Outcome simulate() {
    try {
      if (options_.reset_at != 0) run_until_reset();
      bench_.start(program_.entry, program_.stack, program_.stack_stride);
      started_ = bench_.now();
      bench_.monitor = [this] { sample(); };
      Outcome outcome = wait_for_halt();
      outcome.bytes_read = bench_.memory().beats_read() * bench_.core().pins().memory.r_data.size();
      if (lockstep_) outcome.collectives = lockstep_->meetings();
      if (bounds_) bounds_->conclude(outcome);
      return outcome;
    } catch (const Mismatch& mismatch) {
      return differ(mismatch);
    }
  }

  [[nodiscard]] uint64_t elapsed() const { return bench_.now() - started_; }

  void run_until_reset() {
    const std::vector<uint8_t> loaded = program_.memory;
    bench_.start(program_.entry, program_.stack, program_.stack_stride);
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
      if (bounds_ && bounds_->has_failed()) return give_up(Status::kFault, "");
      if (elapsed() > options_.max_cycles) return time_out(limit_reached(options_.max_cycles));
      if (endless()) return time_out(kEndlessLoop);
      if (elapsed() - active_at > patience) {
        Outcome outcome =
            time_out(fmt::format("the core hangs: nothing has happened since cycle {}", active_at));
        outcome.suspect = around(active_at, active_at);
        return outcome;
      }
      if (elapsed() % kPollCycles == 0 && !audience_.carry_on(elapsed(), instructions_)) {
        return give_up(Status::kInterrupted, fmt::format("Interrupted at cycle {}", elapsed()));
      }
      std::array<uint8_t, model::kMostPes> uses{};
      for (size_t pe = 0; pe < pes_.size(); ++pe) uses[pe] = pes_[pe].trace.cube_use;
      bench_.cycle();
      if (cycles_ < options_.max_cycles) {
        ++cycles_;
        for (size_t pe = 0; pe < pes_.size(); ++pe) ++pes_[pe].account.at(uses[pe]);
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
    for (unsigned id = 0; id < pes_.size(); ++id) sample(id);
  }

  void sample(unsigned id) {
    TracedPe& pe = pes_[id];
    const TracePins& trace = pe.trace;
    if (!pe.shows_anything()) {
      if (followed_) tell_audience(id);
      return;
    }
    ++traces_;
    issued_ += trace.issued;
    completed_ += static_cast<unsigned>(std::popcount(trace.completed));
    if (trace.written) pe.write_register(trace.written_register, trace.written_value);
    if (lockstep_) lockstep_->follow(id, trace);
    if (followed_) tell_audience(id);
    if (lockstep_) lockstep_->check(elapsed(), id, trace, pe.registers);
    if (follower_) step_follower(id);
    if (!trace.retired) return;
    ++instructions_;
    pe.history.retired(trace.pc);
    loops_[id].retired(trace.pc, pe.registers, writes());
  }

  // With the RTL alone, a difference from the model is no error, but it ends the bounds check.
  void step_follower(unsigned id) {
    try {
      follower_->follow(id, pes_[id].trace);
      follower_->check(elapsed(), id, pes_[id].trace, pes_[id].registers);
    } catch (const Mismatch&) {
      follower_.reset();
      if (!bounds_->has_failed()) bounds_.reset();
    }
  }

  void tell_audience(unsigned id) {
    audience_.sample(elapsed(), id, pes_[id].trace, pes_[id].registers,
                     lockstep_ && lockstep_->in_step() ? &*lockstep_ : nullptr);
  }

  [[nodiscard]] uint64_t writes() const {
    return bench_.memory().beats_written() + (pes_.size() > 1 ? completed_ : 0);
  }

  // One PE may be waiting for what another's bundle in flight will store.
  [[nodiscard]] bool endless() const {
    if (pes_.size() > 1 && issued_ != completed_) return false;
    return LoopWatch::endless(loops_, writes(), [&](unsigned id) { return pes_[id].is_held(); });
  }

  // The monitor stays on while the registers are read, so a core that goes on after its halt shows.
  Outcome halt() {
    followed_ = false;
    if (!bench_.memory().idle()) throw Mismatch("at the halt: an AXI burst is still outstanding");
    Outcome outcome = bench_.read_halt();
    outcome.bundle_pc =
        pes_.at(outcome.fault.pe.value_or(0)).history.start_of(outcome.fault.op, program_);
    std::vector<model::Registers> registers;
    std::ranges::transform(pes_, std::back_inserter(registers), &TracedPe::registers);
    if (lockstep_) lockstep_->finish(outcome, registers);
    return outcome;
  }

  Outcome differ(const Mismatch& mismatch) {
    const uint64_t cycle = cycles_;
    Outcome outcome;
    outcome.status = Status::kMismatch;
    add_up(outcome, as_seen());
    outcome.counters.instructions = instructions_;
    outcome.report = fmt::format("Mismatch {}", mismatch.what());
    outcome.suspect = around(cycle, cycle);
    if (lockstep_ && lockstep_->culprit()) {
      const auto [number, issued] = *lockstep_->culprit();
      outcome.report += fmt::format("\n  bundle {} of the run, issued in cycle {}", number, issued);
      outcome.suspect = around(issued, cycle);
    }
    outcome.report += fmt::format("\n  cycle {} of the run, at {} ns in a waveform", cycle,
                                  (started_ + cycle) * Core::kWaveTimePerCycle);
    if (lockstep_) outcome.report += lockstep_->describe_race();
    return outcome;
  }

  // The cycles and their uses so far, for a run that does not reach its halt.
  [[nodiscard]] std::vector<PeOutcome> as_seen() const {
    std::vector<PeOutcome> seen(pes_.size());
    for (size_t id = 0; id < pes_.size(); ++id) {
      seen[id].counters = {.cycles = cycles_, .account = pes_[id].account};
    }
    return seen;
  }

  Outcome time_out(std::string_view reason) {
    return give_up(Status::kTimeout, fmt::format("Timeout: {}", reason));
  }

  // The core runs on while its registers are read, so what the testbench knows is noted first.
  Outcome give_up(Status status, std::string_view headline) {
    followed_ = false;
    const std::string bundles = lockstep_ ? lockstep_->describe_in_flight() : "";
    Outcome outcome;
    outcome.status = status;
    const auto explain = [this](unsigned pe, Register unit) { return hindrance(pe, unit); };
    outcome.report = std::string(headline) + bench_.describe_units(program_, explain) + bundles;
    std::vector<PeOutcome> pes = bench_.read_progress();
    for (size_t id = 0; id < pes.size(); ++id) {
      pes[id].counters.cycles = cycles_;
      pes[id].counters.account = pes_.at(id).account;
    }
    add_up(outcome, pes);
    return outcome;
  }

  // An engine knows only that it has a command. What holds it up shows on the bus and the trace.
  [[nodiscard]] std::string_view hindrance(unsigned pe, Register unit) const {
    constexpr unsigned kLoadReadId = 2;
    constexpr unsigned kStoreReadId = 3;
    constexpr unsigned kVectorReadId = 4;
    constexpr unsigned kStoreWriteId = 1;
    constexpr unsigned kVectorWriteId = 2;
    const unsigned vector = find_config(options_.config).vector_lanes != 0 ? 1 : 0;
    const auto reads = [&](unsigned id) {
      return bench_.memory().owes_read(pe * (kVectorReadId + vector) + id);
    };
    const auto writes = [&](unsigned id) {
      return bench_.memory().owes_response(pe * (kVectorWriteId + vector) + id);
    };
    if ((unit == Register::kLoadActivity && reads(kLoadReadId)) ||
        (unit == Register::kStoreActivity && (reads(kStoreReadId) || writes(kStoreWriteId))) ||
        (unit == Register::kVectorActivity && (reads(kVectorReadId) || writes(kVectorWriteId)))) {
      return isa::info(isa::Activity::kMemory).title;
    }
    if (unit != Register::kCubeActivity) return {};
    const auto use = static_cast<isa::CubeUse>(pes_[pe].trace.cube_use);
    if (use == isa::CubeUse::kOperands) return "waits for operands";
    if (use == isa::CubeUse::kDraining) return "waits for its results to be written";
    return {};
  }

  Program& program_;
  const Options& options_;
  Testbench bench_;
  Audience audience_;
  bool followed_;
  std::vector<TracedPe> pes_;
  std::vector<LoopWatch> loops_;
  std::unique_ptr<BoundsCheck> bounds_;
  std::optional<Lockstep> lockstep_;
  std::optional<Lockstep> follower_;  // with the RTL alone, gives the bounds check its addresses
  uint64_t started_ = 0;

  // Seen on the trace
  uint64_t cycles_ = 0;
  uint64_t instructions_ = 0;
  uint64_t issued_ = 0;
  uint64_t completed_ = 0;
  uint64_t traces_ = 0;  // cycles in which the trace showed anything
};

}  // namespace

Outcome run_rtl(Program& program, const Options& options) { return RtlRun(program, options).run(); }

}  // namespace pto::sim
