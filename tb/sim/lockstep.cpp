#include "tb/sim/lockstep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tb/sim/report.hpp"

namespace pto::sim {
namespace {

constexpr std::string_view kInstruction = "the instruction";
constexpr std::string_view kBundle = "the bundle";
constexpr std::string_view kHalt = "the halt";

std::string both(std::string_view what, uint64_t rtl, uint64_t model) {
  return fmt::format("{} is {:#x} in the RTL and {:#x} in the model", what, rtl, model);
}

std::string both_values(std::string_view what, isa::DataType type, uint64_t rtl, uint64_t model) {
  return fmt::format("{}\n  RTL    {}  {}\n  model  {}  {}", both(what, rtl, model),
                     element_bits(type, rtl), element_number(type, rtl), element_bits(type, model),
                     element_number(type, model));
}

std::string both_bytes(const Program& program, uint64_t address, uint8_t rtl, uint8_t model) {
  return both_values("the byte at " + describe_address(program, address), isa::DataType::kU8, rtl,
                     model);
}

std::string both_counts(std::string_view what, uint64_t rtl, uint64_t model) {
  return fmt::format("the count of {} is {} in the RTL and {} in the model", what, rtl, model);
}

Mismatch difference(const Program& program, std::string_view where, uint64_t pc,
                    const std::string& what) {
  return Mismatch{fmt::format("in {} at {}: {}", where, describe_instruction(program, pc), what)};
}

}  // namespace

void compare_halts(const Program& program, const isa::Fault& found, const isa::Fault& expected) {
  const auto words = [&](const isa::Fault& fault) {
    return fmt::format("{} [{}]", summarise_fault(program, fault), isa::name(fault.rule));
  };
  const bool halted = expected.rule != isa::Rule::kNone;
  if (halted && words(found) == words(expected)) return;
  throw difference(program, kHalt, found.pc,
                   fmt::format("the two end differently\n  RTL    {}\n  model  {}", words(found),
                               halted ? words(expected) : "goes on"));
}

void compare_results(const Program& program, const Outcome& found,
                     const std::vector<uint8_t>& memory, unsigned flags, const Counters& counters) {
  const auto differ = [&](const std::string& what) {
    throw difference(program, kHalt, found.fault.pc, what);
  };
  if (found.flags != flags) differ(both("the numeric status", found.flags, flags));
  if (program.memory != memory) {
    const auto [rtl, ours] = std::ranges::mismatch(program.memory, memory);
    differ(both_bytes(program, static_cast<uint64_t>(ours - memory.begin()), *rtl, *ours));
  }
  if (found.counters.instructions != counters.instructions) {
    differ(both_counts("instructions", found.counters.instructions, counters.instructions));
  }
  if (found.counters.macs != counters.macs) {
    differ(both_counts("MACs", found.counters.macs, counters.macs));
  }
}

Lockstep::Lockstep(const model::Config& config, const Program& program)
    : program_(program),
      memory_(program.memory),
      machine_(config, memory_, program.entry, program.stack) {}

void Lockstep::differ(std::string_view where, uint64_t pc, const std::string& what) const {
  throw difference(program_, where, pc, what);
}

void Lockstep::follow(const TracePins& trace) {
  bus_failed_ = bus_failed_ || (trace.completed & trace.failed) != 0;
  if (bus_failed_) return;
  if (trace.tile_written != 0) tiles_.snoop(trace);
  // Only the RTL knows the cycle, so the model's read of the counter gives what the RTL's wrote.
  if (trace.written) machine_.set_cycle(trace.written_value);
}

void Lockstep::check(uint64_t cycle, const TracePins& trace, const model::Registers& registers) {
  if (bus_failed_) return;
  for (unsigned engine = 0; trace.completed >> engine != 0; ++engine) {
    if ((trace.completed >> engine & 1) != 0) complete(trace.completed_tags[engine]);
  }
  if (trace.issued) issue(cycle, trace);
  if (trace.retired) retire(trace, registers);
}

const model::Step& Lockstep::current_step() {
  if (step_ == nullptr) step_ = &machine_.step();
  return *step_;
}

std::string Lockstep::describe_in_flight() const {
  std::map<uint64_t, const Bundle*> by_age;
  for (const auto& [tag, bundle] : in_flight_) by_age.emplace(bundle.birth.number, &bundle);
  std::string text;
  for (const auto& [number, bundle] : by_age) {
    text += fmt::format("\n  bundle {} is in flight since cycle {}: {}", number,
                        bundle->birth.cycle, describe_instruction(program_, bundle->pc));
  }
  return text;
}

void Lockstep::issue(uint64_t cycle, const TracePins& trace) {
  const model::Step& step = current_step();
  if (step.op == isa::TileOp::kNone || step_issued_) {
    differ(kInstruction, step.pc,
           "the RTL issues a tile bundle, and the model " +
               (machine_.halted() ? "halts with " + summarise_fault(program_, machine_.fault())
                                  : "does not"));
  }
  step_issued_ = true;
  if (trace.destination_count != step.destinations.size()) {
    differ(kBundle, step.bundle_pc,
           both_counts("destinations", trace.destination_count, step.destinations.size()));
  }
  Bundle bundle{step.op, step.bundle_pc, {++bundles_, cycle}, {}, step.writes};
  for (size_t i = 0; i < step.destinations.size(); ++i) {
    bundle.destinations.emplace_back(trace.destinations[i], step.destinations[i]);
  }
  if (!in_flight_.emplace(trace.issued_tag, std::move(bundle)).second) {
    differ(kBundle, step.bundle_pc, fmt::format("its tag {} is still in use", trace.issued_tag));
  }
}

void Lockstep::complete(uint8_t tag) {
  const auto entry = in_flight_.extract(tag);
  if (!entry) throw Mismatch(fmt::format("in the trace: tag {} completes, but is not in use", tag));
  const Bundle& bundle = entry.mapped();
  completing_ = bundle.birth;
  for (size_t i = 0; i < bundle.destinations.size(); ++i) {
    const auto& [base, tile] = bundle.destinations[i];
    const auto wrong = tiles_.compare(base, *tile);
    if (!wrong) continue;
    const std::string element =
        fmt::format("element [{}, {}] of destination {} of {}, {},", wrong->row, wrong->column, i,
                    isa::name(bundle.op), isa::to_string(tile->shape()));
    differ(kBundle, bundle.pc,
           both_values(element, tile->shape().type, wrong->found, wrong->expected));
  }
  check_bytes(bundle.writes, bundle.pc);
  completing_.reset();
}

void Lockstep::retire(const TracePins& trace, const model::Registers& registers) {
  const model::Step& step = current_step();
  if (trace.pc != step.pc) differ(kInstruction, step.pc, both("the PC", trace.pc, step.pc));
  if (!step.retired) {
    differ(kInstruction, step.pc,
           "it retires in the RTL, and the model halts with " +
               summarise_fault(program_, machine_.fault()));
  }
  if (trace.next_pc != step.next_pc) {
    differ(kInstruction, step.pc, both("the next PC", trace.next_pc, step.next_pc));
  }
  check_issued(step);
  check_registers(registers, step.pc);
  step_ = nullptr;
  step_issued_ = false;
  check_bytes(step.writes, step.pc);
}

void Lockstep::check_issued(const model::Step& step) const {
  if (step.op == isa::TileOp::kNone || step_issued_) return;
  differ(kBundle, step.bundle_pc, "the model commits it, and the RTL does not issue it");
}

void Lockstep::check_registers(const model::Registers& found, uint64_t pc) const {
  const model::Registers& expected = machine_.registers();
  if (found == expected) return;
  const auto check = [&](std::string_view prefix, size_t first, const auto& rtl, const auto& ours) {
    for (size_t i = 0; i < rtl.size(); ++i) {
      if (rtl[i] == ours[i]) continue;
      differ(kInstruction, pc,
             both_values(fmt::format("{}{}", prefix, first + i), isa::DataType::kS64, rtl[i],
                         ours[i]));
    }
  };
  check("R", 0, found.gpr, expected.gpr);
  check("t#", 1, found.t, expected.t);
  check("u#", 1, found.u, expected.u);
}

// The model has already made the writes that the RTL still has in flight. Such a byte is compared
// when the last write to it is done. Returns the end of a write that holds the address, or 0.
uint64_t Lockstep::unsettled_until(uint64_t address) const {
  uint64_t end = 0;
  const auto look = [&](const std::vector<model::ByteRange>& ranges) {
    for (const model::ByteRange& range : ranges) {
      if (address - range.address < range.size) end = std::max(end, range.address + range.size);
    }
  };
  if (step_ != nullptr) look(step_->writes);
  for (const auto& [tag, bundle] : in_flight_) look(bundle.writes);
  return end;
}

void Lockstep::check_bytes(std::span<const model::ByteRange> ranges, uint64_t pc) const {
  const uint8_t* const rtl = program_.memory.data();
  for (const model::ByteRange& range : ranges) {
    const uint64_t end = range.address + range.size;
    for (uint64_t at = range.address; at < end; at = unsettled_until(at)) {
      if (std::equal(rtl + at, rtl + end, &memory_[at])) break;
      at = static_cast<uint64_t>(std::mismatch(rtl + at, rtl + end, &memory_[at]).first - rtl);
      if (unsettled_until(at) != 0) continue;
      differ("the memory written", pc, both_bytes(program_, at, rtl[at], memory_[at]));
    }
  }
}

void Lockstep::finish(const Outcome& outcome, const model::Registers& registers) {
  const isa::Fault& found = outcome.fault;
  if (found.rule == isa::Rule::kBusError) return;
  if (bus_failed_) differ(kHalt, found.pc, "the RTL does not report a transfer's bus error");

  const model::Step& step = current_step();
  compare_halts(program_, found, machine_.fault());
  check_issued(step);
  if (!in_flight_.empty()) {
    differ(kBundle, in_flight_.begin()->second.pc, "the RTL halts before it has completed");
  }
  check_registers(registers, found.pc);
  compare_results(program_, outcome, memory_, machine_.flags(),
                  {.instructions = machine_.instructions(), .macs = machine_.macs()});
}

}  // namespace pto::sim
