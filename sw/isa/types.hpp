// Properties of the element types, read from isa/types.tbl and the type sets of isa/vector.tbl.
#pragma once

#include "isa/tables.hpp"

namespace pto::isa {

// The bits that an element occupies: 8 for a 6-bit type, and 1 for a predicate (kNone).
constexpr unsigned element_bits(DataType type) { return 1U << info(type).bits_log2; }

constexpr bool is_float(DataType type) { return info(type).kind == NumberKind::kFloat; }
constexpr bool is_signed_integer(DataType type) { return info(type).kind == NumberKind::kSigned; }

// A single look-up, since the model makes one for each element.
inline constexpr auto kFormatOfType = [] {
  std::array<FloatFormatInfo, code(DataType::kNone) + 1> formats{};
  for (const auto& type : rows<DataType>()) formats[code(type.id)] = info(type.format);
  return formats;
}();
constexpr const FloatFormatInfo& float_format(DataType type) { return kFormatOfType[code(type)]; }

constexpr bool is_in(DataType type, TypeSet set) {
  return (info(set).members >> code(type) & 1) != 0;
}

// The type in which the CUBE sums products of this input type.
constexpr DataType accumulator_type(DataType input) {
  if (is_float(input)) return DataType::kFP32;
  return is_signed_integer(input) ? DataType::kS32 : DataType::kU32;
}

}  // namespace pto::isa
