#include "tb/sim/csr_access.hpp"

#include <fmt/format.h>

#include <numeric>

#include "sw/model/tile.hpp"
#include "tb/sim/core.hpp"
#include "tb/sim/report.hpp"

namespace pto::sim {
namespace {

using isa::Register;

Register after(Register first, unsigned words) {
  return static_cast<Register>(isa::code(first) + words * sizeof(uint32_t));
}

}  // namespace

uint64_t CsrAccess::read64(Register low) {
  const uint64_t value = read(low);
  return value | uint64_t{read(after(low, 1))} << 32;
}

void CsrAccess::write64(Register low, uint64_t value) {
  write(low, static_cast<uint32_t>(value));
  write(after(low, 1), static_cast<uint32_t>(value >> 32));
}

void CsrAccess::launch(uint64_t entry, uint64_t stack, uint64_t memory_bytes,
                       uint64_t stack_stride) {
  write(Register::kMemoryLast, static_cast<uint32_t>(memory_bytes - 1));
  write64(Register::kEntryLow, entry);
  write64(Register::kStackLow, stack);
  if (stack_stride != 0) write(Register::kStackStride, static_cast<uint32_t>(stack_stride));
  write(Register::kStart, 1);
}

// A field that the rule does not name may hold any code, and then reads as the table's first row.
template <typename Id>
Id CsrAccess::read_code(Register source) {
  return isa::from_code<Id>(read(source)).value_or(isa::rows<Id>().front().id);
}

isa::TileShape CsrAccess::read_shape(Register layout) {
  return {.layout = read_code<isa::Layout>(layout),
          .type = read_code<isa::DataType>(after(layout, 1)),
          .size = static_cast<uint8_t>(read(after(layout, 2))),
          .rows = static_cast<uint16_t>(read(after(layout, 3))),
          .columns = static_cast<uint16_t>(read(after(layout, 4))),
          .pitch = static_cast<uint16_t>(read(after(layout, 5)))};
}

isa::Fault CsrAccess::read_fault() {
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

Counters CsrAccess::read_counters() {
  Counters counters{.cycles = read64(Register::kCyclesLow),
                    .instructions = read64(Register::kInstructionsLow),
                    .bundles = read64(Register::kBundlesLow),
                    .macs = read64(Register::kMacsLow)};
  for (unsigned use = 0; use < counters.account.size(); ++use) {
    counters.account[use] = read64(after(Register::kBusyLow, 2 * use));
  }
  return counters;
}

void CsrAccess::for_each_pe(const std::function<void(unsigned, bool)>& visit) {
  if (read(Register::kNumPe) != model::kMostPes) return visit(0, false);
  const uint32_t shown = read(Register::kShownPe);
  for (unsigned pe = 0; pe < model::kMostPes; ++pe) {
    write(Register::kShownPe, pe);
    visit(pe, true);
  }
  write(Register::kShownPe, shown);
}

Outcome CsrAccess::read_halt() {
  std::vector<PeOutcome> pes;
  for_each_pe([&](unsigned id, bool several) {
    PeOutcome& pe =
        pes.emplace_back(PeOutcome{read_fault(), read(Register::kFlags), read_counters()});
    if (several) pe.fault.pe = static_cast<uint8_t>(id);
    const Counters& counters = pe.counters;
    if (std::reduce(counters.account.begin(), counters.account.end()) != counters.cycles) {
      throw Mismatch("at the halt: the cycle account does not add up to the cycles");
    }
  });
  Outcome outcome;
  add_up(outcome, pes);
  outcome.fault = pes[pes.size() > 1 ? read(Register::kShownPe) % pes.size() : 0].fault;
  return outcome;
}

std::vector<PeOutcome> CsrAccess::read_progress() {
  std::vector<PeOutcome> pes;
  for_each_pe([&](unsigned, bool) { pes.emplace_back().counters = read_counters(); });
  return pes;
}

// Of several PEs, the idle units are left out.
std::string CsrAccess::describe_units(const Program& program, const Explain& explain) {
  std::string text;
  for_each_pe([&](unsigned pe, bool several) {
    text += fmt::format("\n  {} {}", several ? fmt::format("PE {} is at", pe) : "the PC is",
                        describe_instruction(program, read64(Register::kPcLow)));
    for (const isa::RegisterInfo& unit : isa::rows<Register>()) {
      if (!unit.name.ends_with("-activity")) continue;
      const auto found = isa::from_code<isa::Activity>(read(unit.id));
      if (several && found == isa::Activity::kIdle) continue;
      std::string_view words =
          explain && found == isa::Activity::kRunning ? explain(pe, unit.id) : "";
      if (words.empty()) words = found ? isa::info(*found).title : "is in no known state";
      text += fmt::format("\n  {}{} {}", several ? "  " : "", unit.title, words);
    }
  });
  return text;
}

}  // namespace pto::sim
