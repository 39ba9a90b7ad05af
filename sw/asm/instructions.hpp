// Constructors of encoded instructions, for Builder::emit. A value that the form cannot hold is an
// InputError.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <vector>

#include "sw/isa/fault.hpp"
#include "sw/isa/instruction.hpp"

namespace pto::as {

// Any form. The fields are as they are encoded, and those not given are zero; but a register
// operand is unmodified unless Field::kModifier is given, though that is not code 0 in every form.
isa::Instruction make(isa::Form form, std::initializer_list<isa::FieldValue> fields = {});

// The same instruction with one field changed.
isa::Instruction with(isa::Instruction instruction, isa::Field field, int64_t value);

// The code of Field::kModifier that means this in the form.
std::optional<int64_t> modifier_code(isa::Form form, isa::Modifier modifier);

// BSTART of a tile bundle.
isa::Instruction tile_start(isa::TileOp op, isa::DataType type,
                            isa::Variant variant = isa::Variant::kNone);

struct DataAttributes {
  isa::LayoutCode layout = isa::LayoutCode::kNORM;
  isa::DataType type = isa::DataType::kNone;
  isa::Pad pad = isa::Pad::kZero;
  isa::Comparison comparison = isa::Comparison::kEQ;
  isa::Rounding rounding = isa::Rounding::kRNONE;
  bool saturate = false;
  bool canonicalize = false;
};
isa::Instruction data_attributes(const DataAttributes& attributes);  // B.DATR

struct PostAttributes {
  isa::Prequant prequant = isa::Prequant::kNone;
  isa::Relu relu = isa::Relu::kNone;
  isa::GroupSize group = isa::GroupSize::kNone;
  bool row_max = false;
  bool group_max = false;
  bool row_max_init = false;
  bool max_abs = false;
  bool transpose_a = false;
  bool transpose_b = false;
};
isa::Instruction post_attributes(const PostAttributes& attributes);  // B.FPATR

// B.DIM, for LB0 to LB2. Its constant is the operand of Builder::emit.
isa::Instruction dimension(unsigned lb, int64_t source_register = 0);

inline constexpr unsigned kAllPes = 0b1111;

struct TileSource {
  isa::Hand hand = isa::Hand::kT;
  unsigned age = 1;  // 1 is the newest
};
struct TileDestination {
  isa::Hand hand = isa::Hand::kT;
  uint64_t bytes = 0;
};
struct TileBinding {
  std::vector<TileSource> sources{};  // at most two
  std::optional<TileDestination> destination{};
  bool last = true;
  unsigned mask = kAllPes;
};
isa::Instruction bind_tiles(const TileBinding& binding);  // B.IOT

// B.IOS: it reads the Shared tile, or with a size it writes it.
isa::Instruction bind_shared(unsigned id, std::optional<uint64_t> bytes = {},
                             unsigned mask = kAllPes);

// B.IOR. TLOAD and TSTORE take the base address, and then the row stride in bytes.
isa::Instruction bind_registers(int64_t first, int64_t second = 0, int64_t third = 0,
                                int64_t destination = 0);

// TSize, and the size that one stands for.
int64_t size_code(uint64_t bytes);
constexpr unsigned size_bytes(int64_t code) {
  return isa::TileShape{.size = static_cast<uint8_t>(code)}.bytes();
}

}  // namespace pto::as
