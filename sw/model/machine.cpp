#include "sw/model/machine.hpp"

#include <cstring>

#include "sw/model/bits.hpp"
#include "sw/model/execute.hpp"

namespace pto::model {
namespace {

isa::Instruction fetch(std::span<const uint8_t> memory, uint64_t pc) {
  require(pc % 2 == 0, Rule::kEntryMisaligned, pc);
  require(pc < memory.size(), Rule::kFetchOutOfRange, pc);
  uint64_t window = 0;
  const size_t available = std::min<size_t>(memory.size() - pc, sizeof window);
  std::memcpy(&window, &memory[pc], available);
  const unsigned bytes = isa::announced_bytes(static_cast<uint16_t>(window));
  require(bytes <= available, Rule::kFetchOutOfRange, pc);
  const std::optional<isa::Instruction> instruction = isa::decode(window);
  if (!instruction) halt({.rule = Rule::kUnknownInstruction, .value = field(window, 0, 8 * bytes)});
  return *instruction;
}

}  // namespace

struct Machine::Core {
  Core(const Config& config, std::span<uint8_t> memory)
      : shared(config.shared_bytes),
        pe{memory, shared, Hands(config.hand_bytes), config.has_vector_unit} {}

  SharedPool shared;
  Pe pe;
  isa::Fault fault;
};

Machine::Machine(const Config& config, std::span<uint8_t> memory, uint64_t entry, uint64_t stack)
    : core_(std::make_unique<Core>(config, memory)) {
  core_->pe.scalar = config.scalar;
  core_->pe.step.next_pc = entry;
  core_->pe.write(kSp, stack);
}

Machine::Machine(Machine&& other) noexcept = default;
Machine& Machine::operator=(Machine&& other) noexcept = default;
Machine::~Machine() = default;

const Step& Machine::step() {
  Pe& pe = core_->pe;
  Step& step = pe.step;
  step.retired = false;
  step.pc = step.next_pc;
  step.writes.clear();
  step.op = isa::TileOp::kNone;
  step.destinations.clear();
  if (halted()) return step;
  try {
    const isa::Instruction instruction = fetch(pe.memory, step.pc);
    step.next_pc = step.pc + instruction.bytes;
    execute(pe, instruction);
    lose_written_reservation(pe);
    step.retired = true;
    ++pe.instructions;
  } catch (const Halt& halt) {
    core_->fault = halt.fault;
    core_->fault.pc = step.next_pc = step.pc;
  }
  return step;
}

uint64_t Machine::run(uint64_t max_instructions) {
  uint64_t retired = 0;
  while (retired < max_instructions && step().retired) ++retired;
  return retired;
}

void Machine::set_cycle(uint64_t cycle) { core_->pe.next_cycle = cycle; }

bool Machine::halted() const { return core_->fault.rule != Rule::kNone; }
const isa::Fault& Machine::fault() const { return core_->fault; }
uint64_t Machine::pc() const { return core_->pe.step.next_pc; }
const Registers& Machine::registers() const { return core_->pe.registers; }
unsigned Machine::flags() const { return core_->pe.flags; }
uint64_t Machine::instructions() const { return core_->pe.instructions; }
uint64_t Machine::macs() const { return core_->pe.macs; }

TilePtr Machine::tile(isa::TileName name) const {
  if (name.shared) return core_->shared.at(name.id);
  const Hands& hands = core_->pe.hands;
  return hands.at(name.id) && hands.fits(name.id) ? hands.at(name.id) : nullptr;
}

}  // namespace pto::model
