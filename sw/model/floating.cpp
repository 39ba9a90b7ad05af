// The FSU forms: the vector unit's element functions, and where a scalar form differs from them.
#include "sw/base/bits.hpp"
#include "sw/model/element.hpp"
#include "sw/model/execute.hpp"
#include "sw/model/special.hpp"

namespace pto::model {
namespace {

using isa::DataType;
using isa::Rounding;
using Function = isa::VectorFunction;

// Some of the types are not a tile's. What does not fit gives the least signed value, or the
// greatest unsigned one.
Element to_integer(const Exact& value, const isa::IntegerTypeInfo& type, Rounding rounding) {
  const Element wide =
      round_to(type.is_signed ? DataType::kS64 : DataType::kU64, value, {rounding});
  if (!type.is_signed) {
    return wide.bits <= ones(type.bits) ? wide : Element{ones(type.bits), kInvalid};
  }
  const bool fits = static_cast<uint64_t>(sign_extend(wide.bits, type.bits)) == wide.bits;
  return fits ? wide : Element{~ones(type.bits - 1), kInvalid};
}

// ExecuteDecodedFSUForm
Element compute(const Operation& operation, Rounding rounding) {
  const isa::FloatOpInfo& op = info(operation.form.float_op);
  const DataType type = operation.flag(Field::kSrcType) ? op.narrow : op.wide;
  const Exact left = unpack(type, operation.left);
  if (op.to_integer != Rounding::kRNONE) {
    return to_integer(left, info(operation.as<isa::IntegerType>(Field::kDstType)), op.to_integer);
  }
  if (op.computes == Function::kConvert) {
    const auto destination = operation.as<DataType>(Field::kDstType);
    Element result = round_to(destination, left, {rounding});
    // A TF32 in a register has no padding below it.
    if (destination == DataType::kTF32) result.bits >>= float_format(destination).padding;
    return result;
  }
  if (is_special(op.computes)) {
    return special(op.computes, type, operation.left, operation.right, rounding);
  }

  const uint64_t sign = uint64_t{1} << (element_bits(type) - 1);
  const bool unordered = left.is_nan() || unpack(type, operation.right).is_nan();
  uint64_t addend = op.negates_addend ? operation.third ^ sign : operation.third;
  // Unlike TFMA, infinity * quiet NaN + infinity is never invalid here.
  if (unordered && !unpack(type, addend).is_nan()) addend = 0;
  const Element result = evaluate({op.computes, type, type, {rounding}, op.comparison},
                                  op.negates_product ? operation.left ^ sign : operation.left,
                                  operation.right, addend);
  if (op.computes != Function::kCompare || !unordered) return result;
  return {0, op.signals ? kInvalid : result.flags};
}

}  // namespace

void execute_float(Pe& pe, const Operation& operation) {
  const Element result = compute(operation, active_rounding(pe));
  pe.flags |= result.flags;
  pe.write(operation[Field::kDst], result.bits);
}

}  // namespace pto::model
