#include "sw/asm/instructions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "sw/base/error.hpp"

namespace pto::as {

using isa::code;
using isa::Field;
using isa::Form;
using isa::Instruction;

Instruction with(Instruction instruction, Field field, int64_t value) {
  const std::string_view mnemonic = info(instruction.form).mnemonic;
  const isa::Placement* const place = placement(instruction.form, field);
  if (place == nullptr) throw InputError(fmt::format("{} has no {}", mnemonic, name(field)));
  if (value < place->min() || value > place->max()) {
    throw InputError(fmt::format("{} is out of range: the {} of {} is in {}..{}", value,
                                 name(field), mnemonic, place->min(), place->max()));
  }
  if (!place->accepts(value)) {
    throw InputError(fmt::format("{} is reserved as the {} of {}", value, name(field), mnemonic));
  }
  instruction.word = place->insert(instruction.word, value);
  return instruction;
}

Instruction make(Form form, std::initializer_list<isa::FieldValue> fields) {
  Instruction instruction{form, encoding(form).bytes, encoding(form).match};
  if (instruction.has(Field::kModifier)) {
    instruction =
        with(instruction, Field::kModifier, modifier_code(form, isa::Modifier::kNone).value_or(0));
  }
  for (const auto [field, value] : fields) instruction = with(instruction, field, value);
  return instruction;
}

std::optional<int64_t> modifier_code(Form form, isa::Modifier modifier) {
  const isa::ModifierSetInfo& set = info(info(form).modifiers);
  const std::array choices{set.code0, set.code1, set.code2, set.code3};
  const auto* const found = std::ranges::find(choices, modifier);
  return found == choices.end() ? std::nullopt : std::optional(found - choices.begin());
}

Instruction tile_start(isa::TileOp op, isa::DataType type, isa::Variant variant) {
  const isa::FieldValue typed{Field::kDataType, code(type)};
  if (info(op).family == isa::OpFamily::kTEPL && variant == isa::Variant::kNone) {
    return make(Form::kBSTART_TEPL, {{Field::kSelector, info(op).selector}, typed});
  }
  for (const isa::FormInfo& row : isa::rows<Form>()) {
    if (row.op == op && row.variant == variant && op != isa::TileOp::kNone) {
      return make(row.id, {typed});
    }
  }
  throw InputError(fmt::format("{} has no variant {}", name(op), name(variant)));
}

Instruction data_attributes(const DataAttributes& attributes) {
  return make(Form::kB_DATR, {{Field::kLayout, code(attributes.layout)},
                              {Field::kDataType, code(attributes.type)},
                              {Field::kPad, code(attributes.pad)},
                              {Field::kComparison, code(attributes.comparison)},
                              {Field::kRounding, code(attributes.rounding)},
                              {Field::kSaturate, attributes.saturate},
                              {Field::kCanonicalize, attributes.canonicalize}});
}

Instruction post_attributes(const PostAttributes& attributes) {
  return make(Form::kB_FPATR, {{Field::kPreQuant, code(attributes.prequant)},
                               {Field::kRelu, code(attributes.relu)},
                               {Field::kGroupSize, code(attributes.group)},
                               {Field::kRowMax, attributes.row_max},
                               {Field::kGroupMax, attributes.group_max},
                               {Field::kRowMaxInit, attributes.row_max_init},
                               {Field::kMaxAbs, attributes.max_abs},
                               {Field::kTransA, attributes.transpose_a},
                               {Field::kTransB, attributes.transpose_b}});
}

Instruction dimension(unsigned lb, int64_t source_register) {
  constexpr std::array kForms{Form::kB_DIM_LB0, Form::kB_DIM_LB1, Form::kB_DIM_LB2};
  if (lb >= kForms.size()) throw InputError(fmt::format("there is no LB{}", lb));
  return make(kForms[lb], {{Field::kLeft, source_register}});
}

int64_t size_code(uint64_t bytes) {
  if (bytes > isa::kMaxTileBytes) {
    throw InputError(fmt::format(
        "a tile of {} bytes has no equivalent in PTO ISA {}, where the largest is 8KB; split it, "
        "or, if a compiler printed sizes four times too large, write a quarter of it",
        bytes, isa::kRelease));
  }
  if (bytes < isa::kCellBytes || !std::has_single_bit(bytes)) {
    throw InputError(fmt::format(
        "there is no tile of {} bytes; write 128B, 256B, 512B, 1KB, 2KB, 4KB or 8KB", bytes));
  }
  return std::countr_zero(bytes / size_bytes(0));
}

Instruction bind_tiles(const TileBinding& binding) {
  constexpr std::array kWithDestination{Form::kB_IOT_D, Form::kB_IOT_SD, Form::kB_IOT_SSD};
  constexpr std::array kWithout{Form::kB_IOT_S, Form::kB_IOT_SS};
  const size_t count = binding.sources.size();
  if (count > 2) throw InputError("a B.IOT has at most two sources; put the rest in a second one");
  if (count == 0 && !binding.destination)
    throw InputError("a B.IOT needs a source or a destination");
  Instruction result = make(binding.destination ? kWithDestination[count] : kWithout[count - 1],
                            {{Field::kMask, binding.mask}, {Field::kLast, binding.last}});
  for (size_t i = 0; i < count; ++i) {
    const auto [hand, age] = binding.sources[i];
    if (age < 1 || age > isa::kTilesPerHand) {
      throw InputError(fmt::format("there is no tile {0}#{1}: a hand holds {0}#1 to {0}#{2}",
                                   name(hand), age, isa::kTilesPerHand));
    }
    result = with(result, i == 0 ? Field::kTile0 : Field::kTile1,
                  code(hand) * isa::kTilesPerHand + age - 1);
  }
  if (!binding.destination) return result;
  result = with(result, Field::kHand, code(binding.destination->hand));
  return with(result, Field::kSize, size_code(binding.destination->bytes));
}

Instruction bind_shared(unsigned id, std::optional<uint64_t> bytes, unsigned mask) {
  return make(Form::kB_IOS, {{Field::kSharedId, id},
                             {Field::kMask, mask},
                             {Field::kSize, bytes ? size_code(*bytes) : 0}});
}

Instruction bind_registers(int64_t first, int64_t second, int64_t third, int64_t destination) {
  return make(Form::kB_IOR, {{Field::kLeft, first},
                             {Field::kRight, second},
                             {Field::kThird, third},
                             {Field::kDst, destination}});
}

}  // namespace pto::as
