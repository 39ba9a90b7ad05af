#include "sw/asm/syntax.hpp"

#include <span>
#include <utility>

#include "sw/asm/cursor.hpp"
#include "sw/asm/instructions.hpp"

namespace pto::as {
namespace {

using isa::Action;
using isa::Field;
using isa::Form;
using isa::FormClass;
using Kind = Slot::Kind;

// The operands in the order written, by the names of their fields. A form leaves out those it
// lacks.
std::string_view order_of(const isa::FormInfo& row) {
  const std::string_view mnemonic = row.mnemonic;
  if (row.form_class == FormClass::kAGU) return "Third Fourth [Left Right Imm] Dst Dst2";
  if (mnemonic.starts_with("SC.")) return "Left [Right] Dst";
  if (row.form_class == FormClass::kAMO) return "[Left] Right Third Dst";
  if (row.id == Form::kESAVE || row.id == Form::kERCOV) return "[Left Right Third]";
  if (row.id == Form::kHL_MIADD || row.id == Form::kHL_MISUB) return "Third Left Imm Dst";
  switch (row.action) {
    case Action::kSelect:
      return "Third Left Right Dst";
    case Action::kRequest:
      return "Imm";
    case Action::kMemoryCopy:
    case Action::kMemorySet:
      return "[Left Right Third]";
    case Action::kFrameEnter:
    case Action::kFrameExit:
    case Action::kFrameReturn:
    case Action::kFrameReturnStack:
      return "[FirstReg] Left Imm";
    default:
      return "Left Right Third Ring Imm Shift Width LastBit Predecessor Successor Dst Dst2";
  }
}

// Nothing for a field that is written as part of another operand, or not at all.
std::optional<Kind> kind_of(const isa::Instruction& blank, Field field) {
  if (!blank.has(field)) return std::nullopt;
  switch (field) {
    case Field::kLeft:
      return blank.has(Field::kFirstReg) ? Kind::kStack : Kind::kSource;
    case Field::kRight:
      return blank.has(Field::kModifier) ? Kind::kModified : Kind::kSource;
    case Field::kThird:
    case Field::kFourth:
      return Kind::kSource;
    case Field::kDst:
    case Field::kDst2:
      return Kind::kDestination;
    case Field::kImm:
      return blank.has(Field::kShift) ? Kind::kShifted : Kind::kImmediate;
    case Field::kShift:
      if (blank.has(Field::kModifier) || blank.has(Field::kImm)) return std::nullopt;
      return Kind::kNumber;
    case Field::kWidth:
      if (placement(blank.form, field)->width == 0) return std::nullopt;
      return Kind::kCount;
    case Field::kFirstReg:
      return Kind::kRange;
    default:
      return Kind::kNumber;
  }
}

std::vector<Slot> list_slots(const isa::FormInfo& row) {
  std::vector<Slot> slots;
  const isa::Instruction blank = make(row.id);
  bool opens = false;
  for (Cursor order(order_of(row)); !order.done();) {
    opens = order.eat('[') || opens;
    const Field field = isa::from_name<Field>(order.word()).value_or(Field::kUnused);
    if (const std::optional<Kind> kind = kind_of(blank, field)) {
      const bool arrow = kind == Kind::kDestination && (slots.empty() || slots.back().kind != kind);
      slots.push_back({*kind, field, std::exchange(opens, false), false, arrow});
    }
    if (order.eat(']')) slots.back().closes = true;
  }
  return slots;
}

using Words = std::span<const std::string_view>;

// A floating destination's code is that of the tile type; upstream has letters for four of them.
constexpr std::array<std::string_view, 15> kFloats{"fd",   "fs",   "tf32", "hf32", "fh",
                                                   "bf16", "hif8", "fb",   "e5m2", "e3m2",
                                                   "e2m3", "e2m1", "e1m2", "e8m0", "hif4"};
constexpr std::array<std::string_view, 15> kIntegers{"ud", "uw", "uh", "ub", "u4", "u2", "u1", "b1",
                                                     "sd", "sw", "sh", "sb", "s4", "s2", "s1"};
constexpr size_t kFirstSigned = 8;

struct Letters {
  Field field;
  std::string_view text;
};

// In the order written.
constexpr std::array<Letters, 8> kFlags{{{Field::kAcquire, "aq"},
                                         {Field::kRelease, "rl"},
                                         {Field::kFar, "f"},
                                         {Field::kHead, "h"},
                                         {Field::kInitialize, "i"},
                                         {Field::kEvent, "e"},
                                         {Field::kSuspend, "s"},
                                         {Field::kRelaxed, "r"}}};

std::string suffix_of(const isa::Instruction& instruction) {
  const Form form = instruction.form;
  const auto pick = [&](Words names, Field field) {
    return std::string(names[static_cast<size_t>(instruction[field])]);
  };
  if (instruction.has(Field::kCacheLevel)) {
    return "l" + std::to_string(instruction[Field::kCacheLevel] + 1);
  }
  if (instruction.has(Field::kSrcType)) {
    Words from = kFloats;
    if (form == Form::kUCVTF) from = kIntegers;
    if (form == Form::kSCVTF) from = Words(kIntegers).subspan(kFirstSigned);
    const bool to_float = form == Form::kFCVT || from.data() != kFloats.data();
    std::string text = pick(from, Field::kSrcType);
    if (!instruction.has(Field::kDstType)) return text;
    return text += '2' + pick(to_float ? kFloats : kIntegers, Field::kDstType);
  }
  std::string text;
  for (const auto& [field, letters] : kFlags) text += instruction[field] != 0 ? letters : "";
  return text;
}

}  // namespace

bool has_slots(Form form) {
  const std::string_view mnemonic = info(form).mnemonic;
  return info(form).action != Action::kStart && !mnemonic.starts_with("B.") &&
         form != Form::kC_B_DIMI;
}

const std::vector<Slot>& slots_of(Form form) {
  static const auto kSlots = [] {
    std::vector<std::vector<Slot>> all;
    for (const isa::FormInfo& row : isa::rows<Form>()) {
      all.push_back(has_slots(row.id) ? list_slots(row) : std::vector<Slot>());
    }
    return all;
  }();
  return kSlots[isa::code(form)];
}

std::string mnemonic_of(const isa::Instruction& instruction) {
  const isa::FormInfo& row = info(instruction.form);
  std::string text(row.mnemonic);
  if (!has_slots(row.id)) return text;
  const bool upper = row.form_class == FormClass::kCommand && !text.starts_with("HL.");
  const std::string suffix = suffix_of(instruction);
  return (upper ? text : lower(text)) + (suffix.empty() ? "" : ".") + suffix;
}

std::vector<isa::Instruction> suffixed(Form form) {
  std::vector<isa::Instruction> all{make(form)};
  const auto vary = [&](Field field) {
    const isa::Placement* const place = placement(form, field);
    const size_t count = all.size();
    for (int64_t value = 1; place != nullptr && place->accepts(value); ++value) {
      for (size_t i = 0; i < count; ++i) all.push_back(with(all[i], field, value));
    }
  };
  for (const Field field : {Field::kCacheLevel, Field::kSrcType, Field::kDstType}) vary(field);
  for (const Letters& flag : kFlags) vary(flag.field);
  return all;
}

}  // namespace pto::as
