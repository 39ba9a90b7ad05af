// The integer instructions and the comparisons.
#include <bit>
#include <stdexcept>

#include "sw/base/bits.hpp"
#include "sw/model/execute.hpp"

namespace pto::model {
namespace {

// Holds any signed or unsigned operand, so that one expression serves both.
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

struct Results {
  uint64_t first;
  uint64_t second = 0;
};

uint64_t low(Wide value) { return static_cast<uint64_t>(value); }
uint64_t count(int bits) { return static_cast<uint64_t>(bits); }

// The two halves of a value of twice the width.
Results halves(UnsignedWide value, unsigned width) {
  return {static_cast<uint64_t>(value), static_cast<uint64_t>(value >> width)};
}

// ReverseBitfieldBytes
uint64_t reverse_bytes(uint64_t bits, unsigned width) {
  return width % 8 != 0 ? 0 : __builtin_bswap64(bits) >> (64 - width);
}

uint64_t bit_field(const Operation& operation) {
  const unsigned first = operation[Field::kShift];
  const unsigned width = operation.form.action == Action::kInsert
                             ? (operation[Field::kLastBit] - first) % 64 + 1
                             : operation[Field::kWidth] + 1;
  const auto in_place = [&](uint64_t bits) {
    return std::rotl(bits & ones(width), static_cast<int>(first));
  };
  const uint64_t mask = in_place(~uint64_t{0});
  const uint64_t bits = std::rotr(operation.left, static_cast<int>(first)) & ones(width);
  switch (operation.form.action) {
    case Action::kExtract:
      return operation.form.is_signed ? low(sign_extend(bits, width)) : bits;
    case Action::kClearBits:
      return operation.left & ~mask;
    case Action::kSetBits:
      return operation.left | mask;
    case Action::kCountLeading:
      return count(std::countl_zero(bits)) - (64 - width);
    case Action::kCountTrailing:
      return count(std::countr_zero(bits | ~ones(width)));
    case Action::kCountOnes:
      return count(std::popcount(bits));
    case Action::kReverse:
      return reverse_bytes(bits, width);
    case Action::kInsert:
      return (operation.left & ~mask) | in_place(operation.right);
    default:
      throw std::logic_error("the model lacks an action of the forms tables");
  }
}

Results compute(const Operation& operation) {
  const unsigned width = operation.form.word ? 32 : 64;
  const auto number = [&](uint64_t bits) {
    return operation.form.is_signed ? Wide{sign_extend(bits, width)} : Wide{field(bits, 0, width)};
  };
  const auto twos = [&](uint64_t bits) { return static_cast<UnsignedWide>(number(bits)); };
  const uint64_t left = operation.left;
  const uint64_t right = operation.right;
  const uint64_t third = operation.third;
  const auto quotient = [&] { return number(right) == 0 ? 0 : low(number(left) / number(right)); };
  switch (operation.form.action) {
    case Action::kAdd:
      return {left + right};
    case Action::kSub:
      return {left - right};
    case Action::kAnd:
      return {left & right};
    case Action::kOr:
      return {left | right};
    case Action::kXor:
      return {left ^ right};
    case Action::kShiftLeft:
      return {left << right % width};
    case Action::kShiftRight:
      return {low(number(left) >> right % width)};
    case Action::kMin:
      return {number(left) < number(right) ? left : right};
    case Action::kMax:
      return {number(left) > number(right) ? left : right};
    case Action::kSelect:
      return {third != 0 ? left : right};
    case Action::kMulAdd:
      return {third + left * right};
    case Action::kMulSub:
      return {third - left * right};
    case Action::kMulWide:
      return halves(twos(third) + twos(left) * twos(right), width);
    case Action::kDiv:
      return {quotient(), left - quotient() * right};
    case Action::kRem:
      return {left - quotient() * right, quotient()};
    case Action::kConcat:
      return halves((twos(left) << width | twos(right)) >> operation[Field::kShift], width);
    case Action::kCompare:
      return {condition_holds(operation) ? 1U : 0U};
    default:
      return {bit_field(operation)};
  }
}

}  // namespace

// ConditionHolds
bool condition_holds(const Operation& operation) {
  const uint64_t left = operation.left;
  const uint64_t right = operation.right;
  switch (operation.form.condition) {
    case isa::Condition::kEQ:
      return left == right;
    case isa::Condition::kNE:
      return left != right;
    case isa::Condition::kAND:
      return (left & right) != 0;
    case isa::Condition::kOR:
      return (left | right) != 0;
    case isa::Condition::kLT:
      return static_cast<int64_t>(left) < static_cast<int64_t>(right);
    case isa::Condition::kGE:
      return static_cast<int64_t>(left) >= static_cast<int64_t>(right);
    case isa::Condition::kLTU:
      return left < right;
    case isa::Condition::kGEU:
      return left >= right;
  }
  return false;
}

void execute_arithmetic(Pe& pe, const Operation& operation) {
  const Results results = compute(operation);
  const unsigned width = operation.form.word ? 32 : 64;
  pe.write(operation[Field::kDst], low(sign_extend(results.first, width)));
  pe.write(operation[Field::kDst2], low(sign_extend(results.second, width)));
}

}  // namespace pto::model
