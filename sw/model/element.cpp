#include "sw/model/element.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <compare>
#include <stdexcept>
#include <utility>

#include "sw/base/bits.hpp"

namespace pto::model {
namespace {

using isa::Comparison;
using isa::DataType;
using isa::Rounding;
using Function = isa::VectorFunction;
using Kind = Exact::Kind;

[[noreturn]] void refuse(const ElementOperation& operation) {
  throw std::logic_error(fmt::format("the model has no element function {} of {}",
                                     name(operation.function), name(operation.source)));
}

Exact product(const Exact& a, const Exact& b) {
  if (a.is_signalling() || b.is_signalling()) return {Kind::kSignallingNan};
  if (a.is_nan() || b.is_nan()) return {Kind::kQuietNan};
  const bool negative = a.negative != b.negative;
  if (a.is_infinite() || b.is_infinite()) {
    return {a.is_zero() || b.is_zero() ? Kind::kSignallingNan : Kind::kInfinite, negative};
  }
  return {Kind::kFinite, negative, a.significand * b.significand, a.exponent + b.exponent};
}

// Of terms of up to 106 bits. The mode gives the sign of a sum that cancels.
Exact sum(Exact a, Exact b, Rounding rounding) {
  const bool subtract = a.negative != b.negative;
  if (a.is_signalling() || b.is_signalling()) return {Kind::kSignallingNan};
  if (a.is_nan() || b.is_nan()) return {Kind::kQuietNan};
  if (a.is_infinite() && b.is_infinite() && subtract) return {Kind::kSignallingNan};
  if (a.is_infinite() || b.is_infinite()) return a.is_infinite() ? a : b;
  if (a.is_zero() != b.is_zero()) return a.is_zero() ? b : a;

  // Align both so that the larger has 125 bits. Rounding to odd gives the smaller a sticky bit.
  const int place = a.is_zero() ? 0 : std::max(a.leading(), b.leading()) - 124;
  for (Exact* term : {&a, &b}) {
    term->significand = round_to_units(*term, place, Rounding::kRTO).count;
    term->exponent = place;
  }
  if (a.significand < b.significand) std::swap(a, b);
  a.significand = subtract ? a.significand - b.significand : a.significand + b.significand;
  if (subtract && a.is_zero()) a.negative = rounding == Rounding::kRTM;
  return a;
}

Exact negated(Exact value) {
  value.negative = !value.negative;
  return value;
}

// The ISA tests for an invalid operation before quiet NaNs, which count as positive.
Exact fused(const Exact& a, const Exact& b, const Exact& c, Rounding rounding) {
  const bool opposite = (a.negative != b.negative) != c.negative;
  if ((a.is_infinite() || b.is_infinite()) && c.is_infinite() && opposite) {
    return {Kind::kSignallingNan};
  }
  return sum(product(a, b), c, rounding);
}

// A finite value wraps or clamps, and the only flag is for rounding.
Element fit(DataType type, const Exact& value, Control control) {
  const auto [count, inexact] = round_to_units(value, 0, control.rounding);
  const auto low = static_cast<uint64_t>(value.negative ? -count : count);
  return {control.saturate ? round_to(type, value, control).bits : low & ones(element_bits(type)),
          inexact ? kInexact : 0};
}

Element convert(const ElementOperation& operation, uint64_t bits) {
  const Exact value = unpack(operation.source, bits);
  Control control = operation.control;
  if (!is_float(operation.destination)) {
    if (!is_float(operation.source)) return fit(operation.destination, value, control);
    if (control.rounding == Rounding::kRNONE) control.rounding = Rounding::kRTZ;
  }
  return round_to(operation.destination, value, control);
}

Element quantise(const ElementOperation& operation, uint64_t a, uint64_t scale, uint64_t zero) {
  const DataType type = operation.destination;
  Exact scaled = product(unpack(operation.source, a), unpack(DataType::kFP32, scale));
  if (!scaled.is_finite()) return round_to(type, scaled, {.saturate = true});
  // All multiples of 2^16 wrap and clamp alike, and a small one leaves the sum exact.
  scaled.exponent = std::min(scaled.exponent, 16);
  return fit(type, sum(scaled, unpack(type, zero), Rounding::kRNE), operation.control);
}

// As in the ISA's reference function, an overflow is infinite in every rounding mode.
Element dequantise(const ElementOperation& operation, uint64_t a, uint64_t scale, uint64_t zero) {
  const DataType type = operation.source;
  const uint64_t bias = is_signed_integer(type) ? 0x80 : 0;
  const Exact centred = unpack(DataType::kS16, field(a + bias, 0, 8) - field(zero + bias, 0, 8));
  const Element result = round_to(
      operation.destination, product(centred, unpack(DataType::kFP32, scale)), operation.control);
  if (result.flags != kOverflow) return result;
  return {round_to(operation.destination, {Kind::kInfinite, centred.negative}).bits, kOverflow};
}

bool holds(Comparison comparison, std::partial_ordering order) {
  switch (comparison) {
    case Comparison::kEQ:
      return std::is_eq(order);
    case Comparison::kNE:
      return !std::is_eq(order);
    case Comparison::kLT:
      return std::is_lt(order);
    case Comparison::kGT:
      return std::is_gt(order);
    case Comparison::kLE:
      return std::is_lteq(order);
    default:
      return std::is_gteq(order);
  }
}

uint64_t integer_function(const ElementOperation& operation, uint64_t a, uint64_t b, uint64_t c) {
  const unsigned width = element_bits(operation.source);
  const bool is_signed = is_signed_integer(operation.source);
  const bool negative = is_signed && sign_extend(a, width) < 0;
  const auto order = is_signed ? sign_extend(a, width) <=> sign_extend(b, width) : a <=> b;
  switch (operation.function) {
    case Function::kAdd:
      return a + b;
    case Function::kSub:
      return a - b;
    case Function::kMul:
      return a * b;
    case Function::kFma:
      return a * b + c;
    case Function::kMin:
      return std::is_lt(order) ? a : b;
    case Function::kMax:
      return std::is_gt(order) ? a : b;
    case Function::kAnd:
      return a & b;
    case Function::kOr:
      return a | b;
    case Function::kXor:
      return a ^ b;
    case Function::kNot:
      return ~a;
    case Function::kShl:
      return a << b % width;
    case Function::kShr:
      return is_signed ? static_cast<uint64_t>(sign_extend(a, width) >> b % width) : a >> b % width;
    case Function::kAbs:
      return negative ? -a : a;
    case Function::kNeg:
      return -a;
    case Function::kRelu:
      return negative ? 0 : a;
    case Function::kCompare:
      return holds(operation.comparison, order);
    default:
      refuse(operation);
  }
}

Element float_function(const ElementOperation& operation, uint64_t a, uint64_t b, uint64_t c) {
  const DataType type = operation.source;
  const Rounding rounding = operation.control.rounding;
  const uint64_t sign = uint64_t{1} << (element_bits(type) - 1);
  const Exact x = unpack(type, a);
  const Exact y = unpack(type, b);
  const Flags signals = x.is_signalling() || y.is_signalling() ? kInvalid : 0;
  const auto rounded = [&](const Exact& value) {
    return round_to(operation.destination, value, operation.control);
  };
  const auto order = [&]() -> std::partial_ordering {
    if (x.is_nan() || y.is_nan()) return std::partial_ordering::unordered;
    const auto key = [&](uint64_t bits) {
      const auto magnitude = static_cast<int64_t>(bits & ~sign);
      return bits & sign ? -magnitude : magnitude;
    };
    return key(a) <=> key(b);
  };

  switch (operation.function) {
    case Function::kAdd:
      return rounded(sum(x, y, rounding));
    case Function::kSub:
      return rounded(sum(x, negated(y), rounding));
    case Function::kMul:
      return rounded(product(x, y));
    case Function::kFma:
      return rounded(fused(x, y, unpack(type, c), rounding));
    case Function::kAbs:
      return {a & ~sign};
    case Function::kNeg:
      return {a ^ sign};
    case Function::kRelu:
      if (x.is_nan()) return round_to(type, x);
      return {x.negative ? 0 : a};
    case Function::kCompare:
      return {holds(operation.comparison, order()), signals};
    case Function::kMin:
    case Function::kMax: {
      const bool maximum = operation.function == Function::kMax;
      if (x.is_nan() && y.is_nan()) return {round_to(type, x).bits, signals};
      if (x.is_nan() || y.is_nan()) return {x.is_nan() ? b : a, signals};
      if (x.is_zero() && y.is_zero()) return {maximum ? a & b : a | b};
      return {std::is_gt(order()) == maximum ? a : b};
    }
    default:
      refuse(operation);
  }
}

}  // namespace

Element evaluate(const ElementOperation& operation, uint64_t a, uint64_t b, uint64_t c) {
  const uint64_t whole = ones(element_bits(operation.source));
  if (operation.function == Function::kCopy) return {a & whole};
  if (operation.function == Function::kSelect) return {(c & 1 ? a : b) & whole};
  if (operation.function == Function::kConvert) return convert(operation, a);
  if (operation.function == Function::kQuant) return quantise(operation, a, b, c);
  if (operation.function == Function::kDequant) return dequantise(operation, a, b, c);
  const uint64_t used = whole & ~info(operation.source).reserved;
  if (is_float(operation.source)) return float_function(operation, a & used, b & used, c);
  return {integer_function(operation, a & used, b & used, c) & whole};
}

}  // namespace pto::model
