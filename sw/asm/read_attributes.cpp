// Parses B.DATR, B.FPATR, B.CATR and B.HINT.

#include <fmt/format.h>

#include <algorithm>
#include <bitset>

#include "sw/asm/instruction_reader.hpp"

namespace pto::as {
namespace {

using isa::Field;
using isa::FieldValue;

// Sets fields that are named in any order, each at most once.
class Attributes {
 public:
  explicit Attributes(const isa::Instruction& defaults) : instruction(defaults) {}

  void set(Place place, FieldValue attribute) {
    if (has(attribute.field)) {
      throw Problem(place, fmt::format("the {} is given twice", name(attribute.field)));
    }
    given_.set(isa::code(attribute.field));
    instruction = at(place, [&] { return with(instruction, attribute.field, attribute.value); });
  }
  [[nodiscard]] bool has(Field field) const { return given_.test(isa::code(field)); }

  isa::Instruction instruction;

 private:
  std::bitset<isa::rows<Field>().size()> given_;
};

// A list may be empty, or stand in braces as the specification writes it.
template <typename ReadItem>
void read_list(Cursor& cursor, const ReadItem& read_item) {
  const bool braced = cursor.eat('{');
  if (!cursor.done() && cursor.peek() != '}') {
    size_t index = 0;
    do {
      read_item(index++);
    } while (cursor.eat(','));
  }
  if (braced) cursor.expect('}');
}

template <isa::TableId Id>
std::optional<FieldValue> named(std::string_view word, Field field) {
  const std::optional<Id> id = isa::from_name<Id>(word);
  return id ? std::optional(FieldValue{field, isa::code(*id)}) : std::nullopt;
}

// cmode5 and the like.
std::optional<FieldValue> numbered(std::string_view word, std::string_view stem, Field field) {
  if (!begins(word, stem) || word.size() > stem.size() + 2) return std::nullopt;
  const std::optional<unsigned> value = decimal(word.substr(stem.size()));
  return value ? std::optional(FieldValue{field, *value}) : std::nullopt;
}

std::optional<FieldValue> data_attribute(std::string_view word) {
  if (const auto type = type_named(word)) return FieldValue{Field::kDataType, isa::code(*type)};
  if (same(word, "sat") || same(word, "nosat"))
    return FieldValue{Field::kSaturate, same(word, "sat")};
  if (same(word, "canonicalize") || same(word, "canon")) return FieldValue{Field::kCanonicalize, 1};
  for (const std::optional<FieldValue>& found :
       {named<isa::LayoutCode>(word, Field::kLayout), named<isa::Pad>(word, Field::kPad),
        named<isa::Comparison>(word, Field::kComparison),
        named<isa::Rounding>(word, Field::kRounding), numbered(word, "layout", Field::kLayout),
        numbered(word, "cmode", Field::kComparison), numbered(word, "rmode", Field::kRounding)}) {
    if (found) return found;
  }
  return std::nullopt;
}

void refuse_newer_spellings(std::string_view word) {
  if (begins(word, "CUBE_")) {
    throw no_equivalent(
        word.data(), fmt::format("the layout {}", word),
        "write the conversion: ND2M32, ND2M16 or ND2N8 to load, and M322ND, M162ND or "
        "N82ND to store");
  }
  if (same(word, "OHWI2NK")) {
    throw no_equivalent(word.data(), "the layout OHWI2NK",
                        "store the weights as a row-major K x N matrix, and write ND2N8");
  }
  if (same(word, "CCTRL")) {
    throw no_equivalent(word.data(), "CCTRL", "the field is the pad: write Zero, Max, Min or Null");
  }
}

}  // namespace

InstructionReader::Parsed InstructionReader::read_data_attributes(const Mnemonic& mnemonic,
                                                                  Cursor& cursor) {
  // A bare number is the field of its position, except that the layout is always named.
  constexpr std::array kByPosition{Field::kDataType,    Field::kDataType, Field::kPad,
                                   Field::kComparison,  Field::kRounding, Field::kSaturate,
                                   Field::kCanonicalize};
  Attributes attributes(mnemonic.instruction);
  std::optional<FieldValue> byte;
  Place byte_place = nullptr;
  read_list(cursor, [&](size_t index) {
    Cursor start = cursor;
    if (is_digit(cursor.peek()) && index < kByPosition.size()) {
      return attributes.set(start.place(),
                            {kByPosition[index], expressions_.number(cursor, "this")});
    }
    const std::string_view word = cursor.word();
    if (same(word, "Default") || (same(word, "None") && attributes.has(Field::kDataType))) return;
    if (const auto id = numbered(word, "byte", Field::kPad); id && !byte) {
      byte = id;
      byte_place = word.data();
      return;
    }
    refuse_newer_spellings(word);
    const std::optional<FieldValue> attribute = data_attribute(word);
    if (!attribute)
      start.expected("a layout, type, pad, comparison, rounding, sat or canonicalize");
    attributes.set(word.data(), *attribute);
    if (attribute->field != Field::kLayout || !cursor.eat('.') || cursor.eat_word("normal")) return;
    if (!cursor.eat_word("canon")) cursor.expected("normal or canon");
    attributes.set(word.data(), {Field::kCanonicalize, 1});
  });
  if (byte && !attributes.has(Field::kPad)) attributes.set(byte_place, *byte);
  if (byte && byte->value != 0 && byte->value != attributes.instruction[Field::kPad]) {
    throw Problem(byte_place, "the byte and the pad share one field; write only one of them");
  }
  return {attributes.instruction};
}

InstructionReader::Parsed InstructionReader::read_post_attributes(const Mnemonic& mnemonic,
                                                                  Cursor& cursor) {
  constexpr size_t kWithoutTransposes = kPostFields.size() - 2;
  Attributes attributes(mnemonic.instruction);
  size_t count = 0;
  read_list(cursor, [&](size_t index) {
    const Place place = cursor.place();
    count = index + 1;
    if (index > kPostFields.size()) throw Problem(place, "B.FPATR takes 7, 9 or 10 operands");
    const std::string_view word = Cursor(cursor).word();
    std::optional<FieldValue> attribute;
    if (index == 0) attribute = named<isa::Prequant>(word, Field::kPreQuant);
    if (index == 1) attribute = named<isa::Relu>(word, Field::kRelu);
    if (index == 2) attribute = named<isa::GroupSize>(word, Field::kGroupSize);
    if (attribute && !expressions_.is_defined(word)) {
      cursor.word();
      return attributes.set(place, *attribute);
    }
    const int64_t value = expressions_.number(cursor, "this operand");
    if (index < kPostFields.size()) return attributes.set(place, {kPostFields[index], value});
    if (value == 0) return;
    throw no_equivalent(place, "CScaleEn, the tenth operand of B.FPATR,",
                        "write 0 or leave it out, and scale C before the matrix operation");
  });
  if (count != kWithoutTransposes && count < kPostFields.size()) {
    throw Problem(cursor.place(), fmt::format("B.FPATR takes 7, 9 or 10 operands, not {}", count));
  }
  return {attributes.instruction};
}

InstructionReader::Parsed InstructionReader::read_keywords(const Mnemonic& mnemonic,
                                                           Cursor& cursor) {
  const bool hint = mnemonic.instruction.form == isa::Form::kB_HINT;
  for (size_t end = 0; hint && end < kTraceWords.size(); ++end) {
    if (!same(Cursor(cursor).name(), kTraceWords[end])) continue;
    cursor.name();
    return {make(isa::Form::kB_HINT_TRACE, {{Field::kTraceEnd, static_cast<int64_t>(end)}})};
  }
  const auto words = hint ? std::span<const Keyword>(kHintWords) : kControlWords;
  Attributes attributes(mnemonic.instruction);
  read_list(cursor, [&](size_t /*index*/) {
    const std::string_view word = Cursor(cursor).name();
    const auto found =
        std::ranges::find_if(words, [&](const Keyword& k) { return same(k.word, word); });
    if (found != words.end()) {
      attributes.set(cursor.name().data(), found->first);
      if (found->second.field != found->first.field) attributes.set(word.data(), found->second);
    } else if (hint && (is_digit(cursor.peek()) || expressions_.is_defined(word))) {
      attributes.set(word.data(), {Field::kImm, expressions_.number(cursor, "the prefetch size")});
    } else {
      cursor.expected(hint ? "TRACE.begin, TRACE.end, BR.likely, BR.unlikely, TEMP.hot or a size"
                           : "trap, atomic, aq, rl, aqrl, far or dr");
    }
  });
  return {attributes.instruction};
}

}  // namespace pto::as
