#include "sw/elf/relocation.hpp"

#include <algorithm>
#include <array>

#include "sw/base/bits.hpp"
#include "sw/elf/bytes.hpp"
#include "sw/elf/immediate.hpp"

namespace pto::elf {
namespace {

using isa::Action;
using isa::Form;

constexpr unsigned kLowBits = 12;

constexpr std::array<std::pair<Form, Form>, 4> kSubtractions{{
    {Form::kADDI, Form::kSUBI},
    {Form::kADDIW, Form::kSUBIW},
    {Form::kHL_ADDI, Form::kHL_SUBI},
    {Form::kHL_ADDIW, Form::kHL_SUBIW},
}};

isa::Instruction with_high(const isa::Instruction& instruction, uint64_t value) {
  const int64_t high =
      static_cast<int64_t>(value - static_cast<uint64_t>(sign_extend(value, kLowBits))) >> kLowBits;
  const isa::Placement& field = *immediate_of(instruction.form);
  if (field.accepts(high)) return with_immediate(instruction, high);
  throw InputError(fmt::format("{} does not reach {}: it spans {}..{}",
                               info(instruction.form).mnemonic, static_cast<int64_t>(value),
                               field.min() << kLowBits, field.max() << kLowBits));
}

isa::Instruction with_low(isa::Instruction instruction, uint64_t value) {
  int64_t low = sign_extend(value, kLowBits);
  for (const auto& [add, subtract] : kSubtractions) {
    if (instruction.form != add || low >= 0) continue;
    instruction.form = subtract;
    instruction.word ^= encoding(add).match ^ encoding(subtract).match;
    low = -low;
  }
  return with_immediate(instruction, low);
}

void check_fit(int64_t value, unsigned bytes) {
  if (bytes == sizeof value) return;
  const int64_t patterns = int64_t{1} << (8 * bytes);
  if (value >= -patterns / 2 && value < patterns) return;
  throw InputError(fmt::format("{} is out of range: {} bits hold {}..{}", value, 8 * bytes,
                               -patterns / 2, patterns - 1));
}

}  // namespace

unsigned data_bytes(RelocationType type) {
  if (type > RelocationType::kData64) return 0;
  return 1U << (static_cast<unsigned>(type) - static_cast<unsigned>(RelocationType::kData8));
}

bool applies_to(RelocationType type, Form form) {
  const isa::FormInfo& row = info(form);
  if (immediate_of(form) == nullptr || data_bytes(type) != 0) return false;
  if (type == RelocationType::kImmediate) return true;
  if (type == RelocationType::kHigh) return form == Form::kLUI;
  const bool adds = row.action == Action::kAdd;
  if (type == RelocationType::kPcHigh) return adds && row.base == isa::Base::kPC;
  return placement(form, isa::Field::kLeft) != nullptr &&
         (adds || row.action == Action::kJump || row.form_class == isa::FormClass::kAGU);
}

isa::Instruction relocated(RelocationType type, const isa::Instruction& instruction,
                           uint64_t target, uint64_t pc) {
  using enum RelocationType;
  const uint64_t value = type == kPcHigh || type == kPcLow ? target - pc : target;
  if (type == kHigh || type == kPcHigh) return with_high(instruction, value);
  if (type == kLow || type == kPcLow) return with_low(instruction, value);
  if (counts_from_pc(instruction.form)) return with_target(instruction, target, pc);
  return with_immediate(instruction, static_cast<int64_t>(target));
}

void apply(RelocationType type, std::span<char> bytes, uint64_t target, uint64_t pc) {
  unsigned size = data_bytes(type);
  uint64_t value = target;
  if (size != 0) {
    check_fit(static_cast<int64_t>(target), size);
  } else {
    const auto instruction = isa::decode(number_in({bytes.data(), bytes.size()}));
    if (!instruction || !applies_to(type, instruction->form)) {
      throw InputError("the object is corrupt: no instruction here takes it");
    }
    size = instruction->bytes;
    value = relocated(type, *instruction, target, pc).word;
  }
  if (size > bytes.size()) throw InputError("the object is corrupt: it runs past its section");
  std::memcpy(bytes.data(), &value, size);
}

const Relocation* high_part(const Object& object, uint32_t section, const Relocation& low) {
  const Symbol& label = object.symbols[low.symbol];
  if (label.section != section) return nullptr;
  const uint64_t offset = label.value + static_cast<uint64_t>(low.addend);
  const std::vector<Relocation>& all = object.sections[section].relocations;
  const auto found = std::ranges::lower_bound(all, offset, {}, &Relocation::offset);
  const bool matches =
      found != all.end() && found->offset == offset && found->type == RelocationType::kPcHigh;
  return matches ? &*found : nullptr;
}

}  // namespace pto::elf
