#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "sw/board/memory.hpp"
#include "tb/sim/audience.hpp"
#include "tb/sim/board.hpp"
#include "tb/sim/board_registers.hpp"
#include "tb/sim/lockstep.hpp"
#include "tb/sim/runners.hpp"

namespace pto::sim {
namespace {

// A board has no trace, so the model runs after it, and only their ends are compared.
class BoardRun {
 public:
  BoardRun(Program& program, const Options& options)
      : program_(program), options_(options), board_(*options.board), link_(board_.link()) {}

  Outcome run() {
    board_.require_room(program_.memory.size());
    const unsigned pes = board_.config().pes();
    require_stacks(program_, pes);
    link_.reset();
    board::upload(link_, program_.memory);
    BoardRegisters(link_).launch(program_.entry, program_.stack, program_.memory.size(),
                                 pes > 1 ? program_.stack_stride : 0);
    if (std::optional<Outcome> given_up = wait_for_halt()) return *given_up;

    Outcome outcome;
    try {
      outcome = BoardRegisters(link_).read_halt();
      if (outcome.counters.cycles > options_.max_cycles) return time_out();
      const Program start = program_;
      board::download(link_, program_.memory);
      if (options_.mode == Mode::kLockstep) compare(start, outcome);
    } catch (const Mismatch& mismatch) {
      outcome.status = Status::kMismatch;
      outcome.report = fmt::format("Mismatch {}", mismatch.what());
    }
    return outcome;
  }

 private:
  bool halted() {
    const uint32_t state = BoardRegisters(link_).read(isa::Register::kState);
    if (state != code(isa::CoreState::kRunning) && state != code(isa::CoreState::kHalted)) {
      link_.fail("the core on the board has neither kept running nor halted");
    }
    return state == code(isa::CoreState::kHalted);
  }

  // Returns nothing once the core has halted.
  std::optional<Outcome> wait_for_halt() {
    const Audience audience(program_, options_);
    Counters last;
    while (!halted()) {
      const Counters now = BoardRegisters(link_).read_counters();
      if (now.cycles == last.cycles) link_.fail("the core on the board runs, but counts no cycles");
      // A counter that is read as it carries into its high half is too high, but not twice running.
      if (std::min(now.cycles, last.cycles) > options_.max_cycles) return time_out();
      if (!audience.carry_on(now.cycles, now.instructions)) {
        return give_up(Status::kInterrupted, fmt::format("Interrupted at cycle {}", now.cycles));
      }
      last = now;
    }
    return std::nullopt;
  }

  Outcome time_out() {
    return give_up(Status::kTimeout, "Timeout: " + limit_reached(options_.max_cycles));
  }

  Outcome give_up(Status status, const std::string& headline) {
    BoardRegisters registers(link_);
    Outcome outcome;
    outcome.status = status;
    outcome.report = headline + registers.describe_units(program_);
    Counters& counters = outcome.counters = registers.read_counters();
    // They went on counting while they were read.
    counters.cycles = std::reduce(counters.account.begin(), counters.account.end());
    link_.reset();
    return outcome;
  }

  void compare(const Program& start, Outcome& outcome) const {
    const Counters& counters = outcome.counters;
    Options alone = options_;
    alone.max_cycles = std::max(counters.instructions, counters.macs) + 1;
    Program modelled = start;
    const Outcome expected = run_model(modelled, alone);
    if (expected.status == Status::kInterrupted || expected.overrun) {
      outcome.status = expected.status;
      outcome.report = expected.report;
      outcome.overrun = expected.overrun;
      if (expected.overrun) outcome.fault = expected.fault;
      return;
    }
    outcome.bundle_pc = expected.bundle_pc;
    try {
      compare_halts(program_, outcome.fault, expected.fault);
      compare_results(program_, {outcome.fault, outcome.flags, counters}, modelled.memory,
                      {expected.fault, expected.flags, expected.counters});
    } catch (const Mismatch& mismatch) {
      if (!depends_on_time(start, alone.max_cycles)) throw;
      throw Mismatch(fmt::format(
          "{}\n  the kernel uses the cycle counter, which the model cannot foresee; use --rtl",
          mismatch.what()));
    }
  }

  // Whether two models part when they are told different times.
  [[nodiscard]] bool depends_on_time(const Program& start, uint64_t instructions) const {
    const model::Config config = model_config(board_.config());
    std::array memories{start.memory, start.memory};
    model::Machine one(config, memories[0], start.entry, start.stack, start.stack_stride);
    model::Machine other(config, memories[1], start.entry, start.stack, start.stack_stride);
    for (uint64_t i = 0; i < instructions && !one.halted(); ++i) {
      one.set_cycle(0);
      other.set_cycle(1);
      one.step();
      other.step();
      if (one.registers() != other.registers()) return true;
    }
    return false;
  }

  Program& program_;
  const Options& options_;
  Board& board_;
  board::Link& link_;
};

}  // namespace

Outcome run_board(Program& program, const Options& options) {
  Options own = options;
  own.config = options.board->config().name;
  return BoardRun(program, own).run();
}

}  // namespace pto::sim
