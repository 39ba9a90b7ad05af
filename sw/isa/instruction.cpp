#include "sw/isa/instruction.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "isa/encodings.hpp"
#include "sw/base/bits.hpp"

namespace pto::isa {
namespace {

constexpr size_t kForms = rows<Form>().size();
constexpr size_t kFields = rows<Field>().size();

// For each form and field, one more than the placement's index in the form.
constexpr auto kPlacementOfField = [] {
  std::array<std::array<uint8_t, kFields>, kForms> table{};
  for (size_t form = 0; form < kForms; ++form) {
    uint8_t number = 0;
    for (const Placement& each : kEncodings[form].placements) {
      table[form][code(each.field)] = ++number;
    }
  }
  return table;
}();

// Bits that tell most forms apart: the opcode and the function, which follow the prefix of a
// 48-bit form. Each key has a short list of the forms that it allows, the most specific first.
constexpr unsigned kKeyBits = 10;

constexpr unsigned key_bits(uint64_t word, bool prefixed) {
  if (prefixed) word >>= 16;
  return static_cast<unsigned>((word & 0x7f) | (word >> 5 & 0x380));
}

bool is_prefixed(uint64_t word) { return announced_bytes(static_cast<uint16_t>(word)) == 6; }

using Candidates = std::array<std::array<std::vector<Form>, 1U << kKeyBits>, 2>;

Candidates list_candidates() {
  std::vector<Form> forms;
  for (const FormInfo& row : rows<Form>()) forms.push_back(row.id);
  std::ranges::stable_sort(forms, std::greater{},
                           [](Form form) { return std::popcount(encoding(form).mask); });
  Candidates candidates;
  for (const Form form : forms) {
    const bool prefixed = is_prefixed(encoding(form).match);
    const unsigned match = key_bits(encoding(form).match, prefixed);
    const unsigned mask = key_bits(encoding(form).mask, prefixed);
    for (unsigned key = 0; key < 1U << kKeyBits; ++key) {
      if ((key & mask) == match) candidates[prefixed][key].push_back(form);
    }
  }
  return candidates;
}

}  // namespace

int64_t Placement::min() const {
  if (width == 0) return implied;
  return is_signed ? -max() - 1 : 0;
}

int64_t Placement::max() const {
  if (width == 0) return implied;
  return static_cast<int64_t>(ones(is_signed ? width - 1U : width));
}

bool Placement::accepts(int64_t value) const {
  return value >= min() && value <= max() && (legal >> (value & 63) & 1) != 0;
}

int64_t Placement::extract(uint64_t word) const {
  if (width == 0) return implied;
  uint64_t value = 0;
  for (const Piece piece : pieces) {
    value = value << piece.width | (word >> piece.low & ones(piece.width));
  }
  const unsigned spare = is_signed ? 64U - width : 0;
  return static_cast<int64_t>(value << spare) >> spare;
}

uint64_t Placement::insert(uint64_t word, int64_t value) const {
  unsigned below = width;
  for (const Piece piece : pieces) {
    below -= piece.width;
    const uint64_t bits = ones(piece.width) << piece.low;
    word = (word & ~bits) | (static_cast<uint64_t>(value) >> below << piece.low & bits);
  }
  return word;
}

const Encoding& encoding(Form form) { return kEncodings[code(form)]; }

const Placement* placement(Form form, Field field) {
  const unsigned number = kPlacementOfField[code(form)][code(field)];
  return number == 0 ? nullptr : &encoding(form).placements[number - 1];
}

int64_t Instruction::operator[](Field field) const {
  const Placement* place = placement(form, field);
  return place == nullptr ? 0 : place->extract(word);
}

bool Instruction::legal() const {
  return std::ranges::all_of(encoding(form).placements, [&](const Placement& each) {
    return each.legal == ~uint64_t{0} || each.accepts(each.extract(word));
  });
}

TileOp Instruction::op() const {
  if (!has(Field::kSelector)) return info(form).op;
  const int64_t selector = (*this)[Field::kSelector];
  for (const TileOpInfo& row : rows<TileOp>()) {
    if (row.family == OpFamily::kTEPL && row.selector == selector) return row.id;
  }
  return TileOp::kNone;
}

Modifier Instruction::modifier() const {
  const ModifierSetInfo& set = info(info(form).modifiers);
  const std::array choices{set.code0, set.code1, set.code2, set.code3};
  return choices[static_cast<size_t>((*this)[Field::kModifier])];
}

unsigned announced_bytes(uint16_t parcel) {
  return kBytesByLowBits[parcel % kBytesByLowBits.size()];
}

std::optional<Instruction> decode(uint64_t window) {
  static const Candidates kCandidates = list_candidates();
  const bool prefixed = is_prefixed(window);
  for (const Form form : kCandidates[prefixed][key_bits(window, prefixed)]) {
    const Encoding& each = encoding(form);
    if ((window & each.mask) == each.match) {
      return Instruction{form, each.bytes, window & ones(8 * each.bytes)};
    }
  }
  return std::nullopt;
}

std::optional<Instruction> encode(Form form, std::span<const FieldValue> values) {
  Instruction instruction{form, encoding(form).bytes, encoding(form).match};
  for (const auto [field, value] : values) {
    const Placement* place = placement(form, field);
    if (place == nullptr || !place->accepts(value)) return std::nullopt;
    instruction.word = place->insert(instruction.word, value);
  }
  if (!instruction.legal()) return std::nullopt;
  return instruction;
}

}  // namespace pto::isa
