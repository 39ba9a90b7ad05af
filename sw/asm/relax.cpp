// Branch relaxation: widens each instruction whose immediate does not fit, until none changes.

#include "sw/asm/draft.hpp"
#include "sw/elf/immediate.hpp"

namespace pto::as {
namespace {

// One growing branch can push another out of reach, so passes repeat. A chain longer than this is
// cut short by widening every branch, which keeps the time in proportion to the program.
constexpr int kMaxPasses = 64;

bool holds(const Draft& draft, const Fixup& fixup, const isa::Instruction& instruction) {
  Value value;
  try {
    value = draft.symbols.evaluate(fixup.value, draft.sections, fixup.place);
  } catch (const Problem&) {
    return false;  // resolve reports it
  }
  if (!value.base) return elf::try_immediate(instruction, value.addend).has_value();
  const std::optional<uint64_t> target = draft.address_in(fixup.position.section, value);
  if (!target || !elf::counts_from_pc(instruction.form)) return false;
  const auto distance = static_cast<int64_t>(*target - draft.address_of(fixup.position));
  return elf::try_immediate(instruction, distance / 2).has_value();
}

Gap& gap_of(Draft& draft, const Fixup& fixup) {
  return draft.sections[fixup.position.section].gaps[fixup.position.gaps];
}

}  // namespace

void relax(Draft& draft) {
  bool grew = true;
  for (int pass = 1; grew; ++pass) {
    for (OpenSection& section : draft.sections) section.measure();
    grew = false;
    for (const Relaxable& relaxable : draft.relaxables) {
      const Fixup& fixup = draft.fixups[relaxable.fixup];
      Gap& gap = gap_of(draft, fixup);
      if (gap.size != fixup.instruction.bytes) continue;
      if (pass < kMaxPasses && holds(draft, fixup, fixup.instruction)) continue;
      gap.size = relaxable.wider.front().bytes;
      grew = true;
    }
  }
  for (const Relaxable& relaxable : draft.relaxables) {
    Fixup& fixup = draft.fixups[relaxable.fixup];
    if (gap_of(draft, fixup).size == fixup.instruction.bytes) continue;
    const auto& [first, last] = relaxable.wider;
    fixup.instruction = holds(draft, fixup, first) ? first : last;
  }
}

}  // namespace pto::as
