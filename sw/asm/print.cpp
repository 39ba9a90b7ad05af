// Prints an instruction in its canonical syntax.
#include <fmt/format.h>

#include <span>

#include "sw/asm/disassemble.hpp"
#include "sw/asm/instructions.hpp"
#include "sw/asm/registers.hpp"
#include "sw/asm/syntax.hpp"
#include "sw/elf/immediate.hpp"

namespace pto::as {

using Kind = Slot::Kind;

namespace {

using isa::Action;
using isa::Field;
using isa::Form;

class Printer {
 public:
  Printer(const isa::Instruction& instruction, const Names& names)
      : instruction_(instruction),
        names_(names),
        mnemonic_(mnemonic_of(instruction)),
        exact_(names.exact) {}

  std::string text() {
    if (has_slots(instruction_.form)) {
      for (const Slot& slot : slots_of(instruction_.form)) print_slot(slot);
    } else {
      print_command();
    }
    if (field(Field::kUnused) != 0) add(fmt::format("unused={}", field(Field::kUnused)));
    return mnemonic_.append(exact_ ? kExactSuffix : "") + operands_;
  }

 private:
  [[nodiscard]] int64_t field(Field which) const { return instruction_[which]; }

  template <isa::TableId Id>
  [[nodiscard]] std::string_view word(Field which) const {
    return isa::name(static_cast<Id>(field(which)));
  }

  void add(std::string_view operand) {
    operands_.append(operands_.empty() ? " " : ", ").append(operand);
  }

  [[nodiscard]] std::string immediate() const {
    if (!names_.immediate.empty()) return names_.immediate;
    return std::to_string(elf::read_immediate(instruction_));
  }

  [[nodiscard]] std::string modified() const {
    std::string text = source_name(field(Field::kRight));
    const isa::Modifier modifier = instruction_.modifier();
    if (modifier_code(instruction_.form, modifier) != field(Field::kModifier)) {
      text += fmt::format(".mod{}", field(Field::kModifier));
    } else if (modifier != isa::Modifier::kNone) {
      text += '.' + lower(name(modifier));
    }
    const int64_t shift = field(Field::kShift) + info(instruction_.form).scale;
    return shift == 0 ? text : fmt::format("{}<<{}", text, shift);
  }

  [[nodiscard]] std::string shifted() const {
    const isa::Instruction least =
        elf::with_immediate(instruction_, elf::read_immediate(instruction_));
    if (least.word == instruction_.word) return immediate();
    return fmt::format("{}, {}", immediate(), field(Field::kShift));
  }

  [[nodiscard]] std::string operand(const Slot& slot) const {
    const int64_t value = field(slot.field);
    // clang-format off
    switch (slot.kind) {
      case Kind::kSource:      return source_name(value);
      case Kind::kModified:    return modified();
      case Kind::kDestination: return destination_name(value);
      case Kind::kImmediate:   return immediate();
      case Kind::kShifted:     return shifted();
      case Kind::kCount:       return std::to_string(value + 1);
      case Kind::kRange:       return source_name(value) + " ~ " + source_name(field(Field::kLastReg));
      case Kind::kStack:       return source_name(value) + '!';
      default:                 return std::to_string(value);
    }
    // clang-format on
  }

  void print_slot(const Slot& slot) {
    const bool no_size = instruction_.form == Form::kHL_QMT && slot.field == Field::kRight &&
                         field(Field::kInitialize) == 0 && field(Field::kRight) == 0;
    if (no_size) return;
    add(fmt::format("{}{}{}{}", slot.arrow ? "->" : "", slot.opens ? "[" : "", operand(slot),
                    slot.closes ? "]" : ""));
  }

  void print_command() {
    // clang-format off
    switch (info(instruction_.form).action) {
      case Action::kStart:             return print_start();
      case Action::kControlAttributes: return print_keywords(kControlWords);
      case Action::kDataAttributes:    return print_data_attributes();
      case Action::kDimension:         return print_dimension();
      case Action::kBindTiles:         return print_tiles();
      case Action::kBindShared:        return print_shared();
      case Action::kBindRegisters:     return print_registers();
      case Action::kTrace:             return add(kTraceWords[field(Field::kTraceEnd) != 0]);
      // clang-format on
      case Action::kHint:
        print_keywords(kHintWords);
        return add(immediate());
      default:
        for (const Field each : kPostFields) add(std::to_string(field(each)));
    }
  }

  [[nodiscard]] std::string_view type() const {
    const bool none = field(Field::kDataType) == isa::code(isa::DataType::kNone);
    return none ? kNoType : word<isa::DataType>(Field::kDataType);
  }

  void print_start() {
    if (instruction_.has(Field::kDataType)) return print_tile_start();
    const bool calls = instruction_.has(Field::kReturnOffset);
    if (!calls) add(word<isa::Branch>(Field::kBranch));
    if (elf::immediate_of(instruction_.form) != nullptr) add(immediate());
    if (instruction_.form == Form::kBSTART_CALL) {
      add(names_.return_to.empty() ? std::to_string(field(Field::kReturnOffset))
                                   : names_.return_to);
    }
    if (calls) add("->ra");
  }

  void print_tile_start() {
    const isa::TileOpInfo& op = info(instruction_.op());
    if (op.id == isa::TileOp::kNone) {
      const int64_t selector = field(Field::kSelector);
      add(fmt::format("{}, {}", selector / kFunctionsPerMode, selector % kFunctionsPerMode));
    } else if (op.family == isa::OpFamily::kTEPL) {
      mnemonic_ = fmt::format("BSTART.{}", name(op.engine));
      add(op.name);
    } else if (instruction_.variant() != isa::Variant::kNone) {
      mnemonic_.append(".").append(name(instruction_.variant()));
    }
    add(type());
  }

  void print_keywords(std::span<const Keyword> words) {
    std::optional<Field> printed;  // the words for a field are next to each other
    std::optional<Field> printed_too;
    for (const auto& [text, first, second] : words) {
      if (first.field == printed || first.field == printed_too) continue;
      if (field(first.field) != first.value || field(second.field) != second.value) continue;
      add(text);
      printed = first.field;
      printed_too = second.field;
    }
  }

  void print_data_attributes() {
    add(word<isa::LayoutCode>(Field::kLayout));
    add(type());
    add(word<isa::Pad>(Field::kPad));
    if (field(Field::kComparison) != 0) add(word<isa::Comparison>(Field::kComparison));
    if (field(Field::kRounding) != 0) add(word<isa::Rounding>(Field::kRounding));
    if (field(Field::kSaturate) != 0) add("sat");
    if (field(Field::kCanonicalize) != 0) add("canonicalize");
  }

  void print_dimension() {
    if (instruction_.has(Field::kLeft)) {
      add(source_name(field(Field::kLeft)));
      const bool fits = placement(Form::kC_B_DIMI, Field::kImm)->accepts(field(Field::kImm));
      exact_ = field(Field::kLeft) == 0 && fits;
    }
    add(immediate());
    add(fmt::format("->LB{}", field(Field::kDim)));
  }

  void print_mask() { add(fmt::format("mask={:04b}", field(Field::kMask))); }

  void print_destination(std::string_view tile) {
    add(fmt::format("->{}<{}>", tile, isa::size_text(size_bytes(field(Field::kSize)))));
  }

  void print_tiles() {
    for (const Field source : {Field::kTile0, Field::kTile1}) {
      if (!instruction_.has(source)) continue;
      add(to_string(isa::TileName{false, static_cast<uint8_t>(field(source))}));
    }
    print_mask();
    if (field(Field::kLast) != 0) add("last");
    if (instruction_.has(Field::kHand)) print_destination(word<isa::Hand>(Field::kHand));
  }

  void print_shared() {
    const std::string tile =
        to_string(isa::TileName{true, static_cast<uint8_t>(field(Field::kSharedId))});
    if (field(Field::kSize) == 0) add(tile);
    print_mask();
    if (field(Field::kSize) != 0) print_destination(tile);
  }

  void print_registers() {
    std::string sources;
    for (const Field source : {Field::kThird, Field::kRight, Field::kLeft}) {
      if (field(source) == 0 && sources.empty()) continue;
      sources.insert(0, source_name(field(source)) + (sources.empty() ? "" : ", "));
    }
    add('[' + sources + ']');
    if (field(Field::kDst) != 0) add("->" + destination_name(field(Field::kDst)));
  }

  const isa::Instruction& instruction_;
  const Names& names_;
  std::string mnemonic_;
  bool exact_;
  std::string operands_;
};

}  // namespace

std::string to_text(const isa::Instruction& instruction, const Names& names) {
  return Printer(instruction, names).text();
}

}  // namespace pto::as
