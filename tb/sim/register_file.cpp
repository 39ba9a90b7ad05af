#include "tb/sim/register_file.hpp"

#include <fmt/core.h>

#include <numeric>

#include "tb/sim/core.hpp"
#include "tb/sim/report.hpp"

namespace pto::sim {
namespace {

using isa::Register;

Register after(Register first, unsigned words) {
  return static_cast<Register>(isa::code(first) + words * sizeof(uint32_t));
}

}  // namespace

uint64_t RegisterFile::read64(Register low) {
  const uint64_t value = read(low);
  return value | uint64_t{read(after(low, 1))} << 32;
}

void RegisterFile::write64(Register low, uint64_t value) {
  write(low, static_cast<uint32_t>(value));
  write(after(low, 1), static_cast<uint32_t>(value >> 32));
}

void RegisterFile::launch(uint64_t entry, uint64_t stack, uint64_t memory_bytes) {
  write(Register::kMemoryLast, static_cast<uint32_t>(memory_bytes - 1));
  write64(Register::kEntryLow, entry);
  write64(Register::kStackLow, stack);
  write(Register::kStart, 1);
}

// A field that the rule does not name may hold any code, and then reads as the table's first row.
template <typename Id>
Id RegisterFile::read_code(Register source) {
  return isa::from_code<Id>(read(source)).value_or(isa::rows<Id>().front().id);
}

isa::TileShape RegisterFile::read_shape(Register layout) {
  return {.layout = read_code<isa::Layout>(layout),
          .type = read_code<isa::DataType>(after(layout, 1)),
          .size = static_cast<uint8_t>(read(after(layout, 2))),
          .rows = static_cast<uint16_t>(read(after(layout, 3))),
          .columns = static_cast<uint16_t>(read(after(layout, 4))),
          .pitch = static_cast<uint16_t>(read(after(layout, 5)))};
}

isa::Fault RegisterFile::read_fault() {
  const isa::Fault fault{.rule = read_code<isa::Rule>(Register::kFaultRule),
                         .pc = read64(Register::kPcLow),
                         .value = read64(Register::kFaultValueLow),
                         .op = read_code<isa::TileOp>(Register::kFaultOp),
                         .operand = read_code<isa::Operand>(Register::kFaultOperand),
                         .name = {.shared = read(Register::kFaultShared) != 0,
                                  .id = static_cast<uint8_t>(read(Register::kFaultTile))},
                         .found = read_shape(Register::kFoundLayout),
                         .wanted = read_shape(Register::kWantedLayout)};
  if (read(Register::kFaultClass) != isa::code(fault.fault_class())) {
    throw Mismatch(fmt::format("at the halt: fault-class is not the class of the rule {}",
                               isa::name(fault.rule)));
  }
  return fault;
}

Counters RegisterFile::read_counters() {
  Counters counters{.cycles = read64(Register::kCyclesLow),
                    .instructions = read64(Register::kInstructionsLow),
                    .bundles = read64(Register::kBundlesLow),
                    .macs = read64(Register::kMacsLow)};
  for (unsigned use = 0; use < counters.account.size(); ++use) {
    counters.account[use] = read64(after(Register::kBusyLow, 2 * use));
  }
  return counters;
}

Outcome RegisterFile::read_halt() {
  Outcome outcome;
  outcome.fault = read_fault();
  outcome.flags = read(Register::kFlags);
  const Counters& counters = outcome.counters = read_counters();
  if (std::reduce(counters.account.begin(), counters.account.end()) != counters.cycles) {
    throw Mismatch("at the halt: the cycle account does not add up to the cycles");
  }
  return outcome;
}

std::string RegisterFile::describe_units(const Program& program, const Explain& explain) {
  std::string text = "\n  the PC is " + describe_instruction(program, read64(Register::kPcLow));
  for (const isa::RegisterInfo& unit : isa::rows<Register>()) {
    if (!unit.name.ends_with("-activity")) continue;
    const auto found = isa::from_code<isa::Activity>(read(unit.id));
    std::string_view words = explain && found == isa::Activity::kRunning ? explain(unit.id) : "";
    if (words.empty()) words = found ? isa::info(*found).title : "is in no known state";
    text += fmt::format("\n  {} {}", unit.title, words);
  }
  return text;
}

}  // namespace pto::sim
