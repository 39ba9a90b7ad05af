// Parses the instructions whose operands have a fixed order.

#include <fmt/format.h>

#include "sw/asm/instruction_reader.hpp"
#include "sw/asm/registers.hpp"
#include "sw/elf/immediate.hpp"

namespace pto::as {

using isa::Field;
using isa::Form;
using Kind = Slot::Kind;

void InstructionReader::read_register(isa::Instruction& instruction, Field field, Cursor& cursor) {
  const Place place = cursor.place();
  const bool written = field == Field::kDst || field == Field::kDst2;
  const int64_t number = written ? read_destination(cursor) : read_source(cursor);
  const isa::Placement& where = *placement(instruction.form, field);
  if (!where.accepts(number)) {
    const auto text = written ? destination_name : source_name;
    throw Problem(
        place, fmt::format("{} cannot take {} here{}", info(instruction.form).mnemonic,
                           text(number), where.width == 0 ? ", only " + text(where.implied) : ""));
  }
  instruction.word = where.insert(instruction.word, number);
}

void InstructionReader::read_field(isa::Instruction& instruction, Field field, Cursor& cursor) {
  const Place place = cursor.place();
  const int64_t value = expressions_.number(cursor, "this operand");
  instruction = at(place, [&] { return with(instruction, field, value); });
}

void InstructionReader::read_modifier(isa::Instruction& instruction, Cursor& cursor) {
  const isa::FormInfo& row = info(instruction.form);
  if (cursor.eat('.')) {
    const std::string_view word = cursor.word();
    std::optional<int64_t> code;
    if (const auto modifier = isa::from_name<isa::Modifier>(word)) {
      code = modifier_code(row.id, *modifier);
    } else if (word.size() == 4 && begins(word, "mod") && decimal(word.substr(3)) <= 3U) {
      code = decimal(word.substr(3));
    }
    if (!code)
      throw Problem(word.data(), fmt::format("{} has no modifier .{}", row.mnemonic, word));
    instruction = with(instruction, Field::kModifier, *code);
  }
  const Place place = cursor.place();
  const bool shifts = cursor.eat("<<");
  if (instruction.has(Field::kShift)) {
    if (shifts) read_field(instruction, Field::kShift, cursor);
    return;
  }
  // An indexed store's shift is fixed, and upstream lets it go unwritten.
  if (!shifts || expressions_.number(cursor, "the shift") == row.scale) return;
  throw Problem(place, row.scale == 0
                           ? fmt::format("{} does not shift this register", row.mnemonic)
                           : fmt::format("{} always shifts its index by {}; the form with "
                                         ".u does not shift it",
                                         row.mnemonic, row.scale));
}

Operand InstructionReader::read_immediate(Form form, Cursor& cursor) {
  Cursor ahead = cursor;
  const std::string_view name = ahead.name();
  if (!name.empty() && !is_digit(name.front()) && !expressions_.is_defined(name)) {
    const bool is_register = register_named(name) || ahead.peek() == '#';
    if (is_register && !elf::counts_from_pc(form)) {
      throw Problem(name.data(),
                    fmt::format("{} takes a number here, not a register", info(form).mnemonic));
    }
    const auto system = isa::from_name<isa::ReadableSsr>(name);
    if (system && info(form).form_class == isa::FormClass::kSYS) {
      cursor = ahead;
      return {{isa::code(*system)}, elf::RelocationType::kImmediate, name.data()};
    }
  }
  return expressions_.operand(cursor);
}

void InstructionReader::read_shift(Parsed& parsed, Cursor& cursor) {
  const Operand operand = read_immediate(parsed.instruction.form, cursor);
  if (!cursor.eat(',')) {
    parsed.operand = operand;
    return;
  }
  read_field(parsed.instruction, Field::kShift, cursor);
  const int64_t step = int64_t{1} << parsed.instruction[Field::kShift];
  const int64_t value = operand.value.constant;
  if (!operand.value.known() || operand.type != elf::RelocationType::kImmediate ||
      value % step != 0) {
    throw Problem(operand.place, fmt::format("with this shift, write a multiple of {}", step));
  }
  parsed.instruction =
      at(operand.place, [&] { return with(parsed.instruction, Field::kImm, value / step); });
}

void InstructionReader::read_slot(const Slot& slot, Parsed& parsed, Cursor& cursor) {
  isa::Instruction& instruction = parsed.instruction;
  switch (slot.kind) {
    case Kind::kSource:
    case Kind::kDestination:
      return read_register(instruction, slot.field, cursor);
    case Kind::kModified:
      read_register(instruction, slot.field, cursor);
      return read_modifier(instruction, cursor);
    case Kind::kImmediate:
      parsed.operand = read_immediate(instruction.form, cursor);
      return;
    case Kind::kShifted:
      return read_shift(parsed, cursor);
    case Kind::kNumber:
      return read_field(instruction, slot.field, cursor);
    case Kind::kCount: {
      const int64_t most = placement(instruction.form, slot.field)->max() + 1;
      instruction =
          with(instruction, slot.field, expressions_.number(cursor, "a width", 1, most) - 1);
      return;
    }
    case Kind::kRange:
      read_register(instruction, Field::kFirstReg, cursor);
      cursor.expect('~');
      return read_register(instruction, Field::kLastReg, cursor);
    case Kind::kStack:
      read_register(instruction, slot.field, cursor);
      return cursor.expect('!');
  }
}

InstructionReader::Parsed InstructionReader::read_slots(const Mnemonic& mnemonic, Cursor& cursor) {
  Parsed parsed{mnemonic.instruction};
  const Form form = parsed.instruction.form;
  bool first = true;
  for (const Slot& slot : slots_of(form)) {
    // What may be left out is zero: [a0] for [a0, 0], jr a0, and the size of a queue not being
    // made.
    Cursor ahead = cursor;
    ahead.eat(',');
    const bool no_offset = slot.closes && !slot.opens && cursor.peek() == ']' &&
                           info(form).form_class == isa::FormClass::kAGU;
    const bool no_size = form == Form::kHL_QMT && slot.field == Field::kRight && ahead.at_arrow() &&
                         parsed.instruction[Field::kInitialize] == 0;
    if (!no_offset && !no_size && !(form == Form::kJR && !first && cursor.done())) {
      if (slot.arrow) {
        cursor.expect_arrow();
      } else if (!first) {
        cursor.expect(',');
        if (slot.kind == Kind::kDestination) cursor.eat_arrow();
      }
      if (slot.opens) cursor.expect('[');
      read_slot(slot, parsed, cursor);
    }
    if (slot.closes) cursor.expect(']');
    first = false;
  }
  return parsed;
}

}  // namespace pto::as
