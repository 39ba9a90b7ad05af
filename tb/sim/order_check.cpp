#include "tb/sim/order_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "tb/sim/backends.hpp"
#include "tb/sim/report.hpp"

namespace pto::sim {
namespace {

struct PeOrder {
  std::array<unsigned, model::kMostPes> pes;
  bool interleaved;  // a turn is one instruction
  const char* description;
};

// The RTL's timing may happen to match any one of these.
constexpr std::array kOrders{PeOrder{{0, 1, 2, 3}, false, "PE 0 runs ahead of the others"},
                             PeOrder{{3, 2, 1, 0}, false, "PE 3 runs ahead of the others"},
                             PeOrder{{0, 1, 2, 3}, true, "the PEs run in step"}};

bool uses_atomics_or_time(const model::Step& step) {
  const isa::Action action = info(step.instruction.form).action;
  if (action == isa::Action::kReadSystem) {
    return step.right == code(isa::ReadableSsr::kCYCLE) ||
           step.right == code(isa::ReadableSsr::kTIME);
  }
  if (action == isa::Action::kControlAttributes) return step.instruction[isa::Field::kAtomic] != 0;
  return action == isa::Action::kAtomic || step.op == isa::TileOp::kMGATHER_CAS;
}

// Runs each PE in turn, at most until it halts or comes to a rendezvous.
class SerialRun {
 public:
  SerialRun(const Program& program, std::vector<uint8_t> start, model::Config config)
      : memory_(std::move(start)),
        machine_(config, memory_, program.entry, program.stack, program.stack_stride) {}

  // False if the run is inconclusive. `watched` is the address whose last write is noted.
  bool run(const PeOrder& order, uint64_t most_steps, std::optional<uint64_t> watched = {}) {
    while (!machine_.halted()) {
      for (const unsigned pe : order.pes) {
        while (true) {
          const model::Step& step = machine_.step(pe);
          if (most_steps-- == 0) return false;
          if (step.pauses) continue;
          if (!step.retired) break;
          if (uses_atomics_or_time(step) || shares_a_word(step)) return false;
          if (watched) watch(step, *watched);
          if (order.interleaved) break;
        }
      }
    }
    return machine_.fault().is_success();
  }

  [[nodiscard]] const std::vector<uint8_t>& memory() const { return memory_; }
  [[nodiscard]] unsigned writer() const { return writer_; }
  [[nodiscard]] std::optional<uint64_t> writer_pc() const { return writer_pc_; }

 private:
  struct Word {
    unsigned users = 0;  // a bit for each PE
    bool written = false;
  };

  bool shares_a_word(const model::Step& step) {
    for (const bool writes : {false, true}) {
      for (const model::ByteRange& range : writes ? step.own_writes() : step.own_reads()) {
        const uint64_t last = (range.address + range.size - 1) / sizeof(uint64_t);
        for (uint64_t index = range.address / sizeof(uint64_t); index <= last; ++index) {
          Word& word = words_[index];
          word.users |= 1U << step.pe;
          word.written = word.written || writes;
          if (word.written && !std::has_single_bit(word.users)) return true;
        }
      }
    }
    return false;
  }

  void watch(const model::Step& step, uint64_t address) {
    const size_t of_bundle = step.writes.size() - step.own_writes().size();
    for (size_t i = 0; i < step.writes.size(); ++i) {
      if (address - step.writes[i].address >= step.writes[i].size) continue;
      writer_ = step.pe;
      writer_pc_ = i < of_bundle ? step.bundle_pc : step.pc;
    }
  }

  std::vector<uint8_t> memory_;
  model::Machine machine_;
  std::unordered_map<uint64_t, Word> words_;
  unsigned writer_ = 0;
  std::optional<uint64_t> writer_pc_;
};

}  // namespace

void check_order(const Program& program, const std::vector<uint8_t>& start, const Config& config,
                 Outcome& outcome) {
  // A PE that takes many more steps than it did is waiting in a loop for another.
  const uint64_t most_steps = 8 * outcome.counters.instructions + 1000;
  model::Config settings = model_config(config);
  settings.notes_reads = true;
  for (const PeOrder& order : kOrders) {
    SerialRun serial(program, start, settings);
    if (!serial.run(order, most_steps)) return;
    if (serial.memory() == program.memory) continue;
    const auto [ours, theirs] = std::ranges::mismatch(program.memory, serial.memory());
    const auto address = static_cast<uint64_t>(ours - program.memory.begin());
    outcome.status = Status::kMismatch;
    outcome.report = fmt::format(
        "The kernel has a data race, so its result depends on the timing of the PEs:\n"
        "  the byte at {} is {:#04x}, but {:#04x} if {}",
        describe_address(program, address), *ours, *theirs, order.description);
    SerialRun again(program, start, settings);
    if (again.run(order, most_steps, address) && again.writer_pc()) {
      outcome.report += fmt::format("\n  PE {} then writes it last, at {}", again.writer(),
                                    describe_instruction(program, *again.writer_pc()));
    }
    return;
  }
}

}  // namespace pto::sim
