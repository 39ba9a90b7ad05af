#include "sw/elf/immediate.hpp"

#include <fmt/format.h>

#include "sw/base/error.hpp"

namespace pto::elf {
namespace {

using isa::Action;
using isa::Base;
using isa::Field;
using isa::Form;

// lui and addtpc: the written number is a bit pattern, so it may be signed or unsigned.
bool is_upper_part(Form form) { return info(form).action == Action::kAdd && info(form).scale != 0; }

// The bytes of one step of the field, and of one step of the written number.
int64_t field_step(Form form) { return int64_t{1} << info(form).scale; }
int64_t written_step(Form form) {
  return info(form).base == Base::kPC || is_upper_part(form) ? field_step(form) : 1;
}
int64_t multiple(Form form) { return field_step(form) / written_step(form); }

uint64_t origin_of(Form form, uint64_t pc) {
  if (form == Form::kBSTART_ICALL) return pc + 2;
  return info(form).base == Base::kAlignedPC ? pc & ~uint64_t{3} : pc;
}

std::string range_of(const isa::Placement& field, int64_t step) {
  if (field.legal == ~uint64_t{0}) {
    return fmt::format("{}{}..{}", step > 1 ? fmt::format("a multiple of {} in ", step) : "",
                       field.min() * step, field.max() * step);
  }
  std::string values;
  for (int64_t value = field.min(); value <= field.max(); ++value) {
    if (field.accepts(value))
      values += fmt::format("{} {}", values.empty() ? "one of" : ",", value);
  }
  return values;
}

}  // namespace

const isa::Placement* immediate_of(Form form) {
  return placement(form, form == Form::kBSTART_ICALL ? Field::kReturnOffset : Field::kImm);
}

bool counts_from_pc(Form form) {
  return info(form).base != Base::kRegister && !is_upper_part(form) &&
         immediate_of(form) != nullptr;
}

int64_t read_immediate(const isa::Instruction& instruction) {
  const int64_t field = immediate_of(instruction.form)->extract(instruction.word);
  return field * multiple(instruction.form) << instruction[Field::kShift];
}

std::optional<isa::Instruction> try_immediate(isa::Instruction instruction, int64_t value) {
  const isa::Placement& field = *immediate_of(instruction.form);
  const int64_t step = multiple(instruction.form);
  if (value % step != 0) return std::nullopt;
  value /= step;
  if (const isa::Placement* shift = placement(instruction.form, Field::kShift)) {
    int64_t amount = 0;
    for (; !field.accepts(value) && value % 2 == 0 && amount < shift->max(); ++amount) value /= 2;
    instruction.word = shift->insert(instruction.word, amount);
  }
  const int64_t patterns = int64_t{1} << field.width;
  const bool pattern =
      is_upper_part(instruction.form) && value >= -patterns / 2 && value < patterns;
  if (!pattern && !field.accepts(value)) return std::nullopt;
  instruction.word = field.insert(instruction.word, value);
  return instruction;
}

isa::Instruction with_immediate(const isa::Instruction& instruction, int64_t value) {
  if (const auto result = try_immediate(instruction, value)) return *result;
  const Form form = instruction.form;
  const isa::Placement& field = *immediate_of(form);
  std::string_view advice;
  if (instruction.has(Field::kShift)) advice = ", times a power of two";
  if (info(form).action == Action::kAdd && instruction.has(Field::kLeft) && !field.is_signed) {
    advice = value < 0 ? "; subi subtracts" : "";
  }
  throw InputError(fmt::format("{} is out of range: {} takes {}{}", value, info(form).mnemonic,
                               range_of(field, multiple(form)), advice));
}

uint64_t read_target(const isa::Instruction& instruction, uint64_t pc) {
  const int64_t distance = read_immediate(instruction) * written_step(instruction.form);
  return origin_of(instruction.form, pc) + static_cast<uint64_t>(distance);
}

isa::Instruction with_target(const isa::Instruction& instruction, uint64_t target, uint64_t pc) {
  const Form form = instruction.form;
  const auto distance = static_cast<int64_t>(target - origin_of(form, pc));
  if (distance % field_step(form) == 0) {
    if (const auto result = try_immediate(instruction, distance / written_step(form)))
      return *result;
  }
  throw InputError(fmt::format("{} does not reach a target {} bytes away: its distance is {}",
                               info(form).mnemonic, distance,
                               range_of(*immediate_of(form), field_step(form))));
}

}  // namespace pto::elf
