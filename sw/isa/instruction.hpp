// Decodes and encodes instruction words, by the tables in isa/forms/. A form is one encoding.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "isa/forms.hpp"

namespace pto::isa {

// The bit positions and legal values of one field in a form.
struct Placement {
  struct Piece {
    uint8_t low;
    uint8_t width;
  };

  Field field;
  uint8_t width;  // zero for an operand that the form implies
  bool is_signed;
  uint8_t implied;
  uint64_t legal;               // a bit for each value; all ones when none is reserved
  std::array<Piece, 3> pieces;  // from the value's top bit down

  [[nodiscard]] int64_t min() const;
  [[nodiscard]] int64_t max() const;
  // Between min() and max(), and not reserved.
  [[nodiscard]] bool accepts(int64_t value) const;
  [[nodiscard]] int64_t extract(uint64_t word) const;
  // The word with this field replaced by the low bits of the value.
  [[nodiscard]] uint64_t insert(uint64_t word, int64_t value) const;
};

struct Encoding {
  uint64_t match;
  uint64_t mask;
  unsigned bytes;
  std::span<const Placement> placements;
};

const Encoding& encoding(Form form);

// Null when the form has no such field.
const Placement* placement(Form form, Field field);

struct Instruction {
  Form form{};
  unsigned bytes = 0;
  uint64_t word = 0;  // the instruction's own bytes, little-endian

  // Sign-extended where the field is signed, and not scaled. Zero for a field that the form lacks.
  [[nodiscard]] int64_t operator[](Field field) const;
  [[nodiscard]] bool has(Field field) const { return placement(form, field) != nullptr; }
  // No field holds a reserved value.
  [[nodiscard]] bool legal() const;
  // None for a form that opens no tile bundle, and for a TEPL selector that is not assigned.
  [[nodiscard]] TileOp op() const;
  [[nodiscard]] Variant variant() const { return info(form).variant; }
  // What the Modifier field does to register Right.
  [[nodiscard]] Modifier modifier() const;
};

// The length encoded in the first 16-bit parcel. Only BSTART.CALL is longer; it encodes two bytes.
unsigned announced_bytes(uint16_t parcel);

// Decodes the instruction at the low end of eight bytes. Give zeros for those that do not exist,
// which never make a BSTART.CALL. Nothing when no form matches.
std::optional<Instruction> decode(uint64_t window);

struct FieldValue {
  Field field;
  int64_t value;
};

// Fields that are not given are zero. Nothing when the form lacks a field or does not accept a
// value.
std::optional<Instruction> encode(Form form, std::span<const FieldValue> values);

}  // namespace pto::isa
