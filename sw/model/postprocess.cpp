#include "sw/model/postprocess.hpp"

#include <algorithm>
#include <cmath>

#include "sw/base/bits.hpp"

namespace pto::model {
namespace {

using isa::DataType;

// The fields of a quantisation parameter.
constexpr unsigned kScaleLow = 13;
constexpr unsigned kFp19Bits = 19;
constexpr unsigned kShiftLow = 32;
constexpr unsigned kShiftBits = 4;
constexpr unsigned kOffsetLow = 37;

constexpr uint32_t kSignBit = 0x80000000;

bool is_signalling_nan(uint32_t fp32) { return unpack(DataType::kFP32, fp32).is_signalling(); }

Element integer_output(DataType type, double value, Control control) {
  const unsigned width = element_bits(type);
  const auto span = static_cast<double>(uint64_t{1} << width);
  const double least = is_signed_integer(type) ? -span / 2 : 0;
  const double rounded = round_to_integer(value, control.rounding);
  const double clamped = std::clamp(rounded, least, least + span - 1);
  const bool wraps = clamped != rounded && !control.saturate;
  const auto result = static_cast<int64_t>(wraps ? std::fmod(rounded, span) : clamped);
  return {field(static_cast<uint64_t>(result), 0, width), clamped != rounded ? kOverflow
                                                          : rounded != value ? kInexact
                                                                             : 0};
}

Element float_output(DataType type, double value, Control control) {
  const isa::FloatFormatInfo& format = float_format(type);
  const Exact exact = unpack(value);
  const int exponent = exact.leading();
  const bool fp8 = element_bits(type) == 8;
  const bool too_large =
      exponent > format.max_exponent ||
      (fp8 && exponent == format.max_exponent && std::abs(value) > decode(type, format.largest));
  const Element result = too_large ? Element{0, kOverflow} : round_to(type, exact, control);
  if (result.flags == 0) return result;
  if (result.flags == kOverflow) {
    return {round_to(type, {Exact::Kind::kInfinite, exact.negative}, control).bits, kOverflow};
  }
  return {fp8 && result.bits == 0x80 ? 0 : result.bits,
          exponent < min_exponent(format) ? kUnderflow : kInexact};
}

bool positive_normal(uint64_t fp19) {
  const double value = decode_fp19(fp19);
  return value >= 0x1p-126 && std::isfinite(value);
}

// MatrixShiftS32ToS16: it always saturates, and the bits shifted out raise no flag.
Element shift_right(uint32_t sum, uint64_t quant) {
  const int64_t shifted = sign_extend(sum, 32) >> (field(quant, kShiftLow, kShiftBits) + 1);
  return round_output(DataType::kS16, static_cast<double>(shifted), {.saturate = true});
}

// MatrixSelectedMultiplier: on a negative sum the slope replaces the scale.
double multiplier(const PostMode& mode, bool negative, uint64_t quant, uint64_t slope) {
  if (negative && mode.relu == isa::Relu::kReLU) return 0;
  if (negative && mode.relu != isa::Relu::kNone) return decode_fp19(slope);
  if (info(mode.prequant).source == isa::SourceKind::kNone) return 1;
  return decode_fp19(quant >> kScaleLow);
}

// MatrixQuantizedAffine: round, clamp to the offset's own width, then add the offset.
Element add_offset(const isa::PrequantInfo& prequant, double value, uint64_t quant,
                   Control control) {
  const auto half = static_cast<double>(uint64_t{1} << (prequant.offset_bits - 1));
  const auto offset = static_cast<double>(sign_extend(quant >> kOffsetLow, prequant.offset_bits));
  const double rounded = round_to_integer(value, control.rounding);
  const double clamped = std::clamp(rounded, -half, half - 1);
  Element result = round_output(prequant.to, clamped + offset, control);
  if (clamped != rounded) result.flags |= kOverflow;
  if (rounded != value) result.flags |= kInexact;
  return result;
}

// MatrixReductionAbsoluteWithFlags
Element absolute(DataType type, uint32_t sum) {
  if (type == DataType::kU32 || sum < kSignBit) return {sum};
  if (type == DataType::kFP32) return {sum - kSignBit};
  if (sum == kSignBit) return {kSignBit - 1, kOverflow & ~kInexact};
  return {uint32_t{0} - sum};
}

// Any number is preferred to a NaN, and +0 to -0.
Element maximum(DataType type, uint32_t left, uint32_t right) {
  const double a = decode(type, left);
  const double b = decode(type, right);
  if (std::isnan(a) || std::isnan(b)) {
    const Flags flags = is_signalling_nan(left) || is_signalling_nan(right) ? kInvalid : 0;
    if (std::isnan(a) && std::isnan(b)) return {kCanonicalNan, flags};
    return {std::isnan(a) ? right : left, flags};
  }
  if (a == b) return {left & right};
  return {a > b ? left : right};
}

}  // namespace

Element round_output(DataType type, double value, Control control) {
  if (value == 0) return {};
  if (!std::isfinite(value)) return round_to(type, unpack(value), control);
  return is_float(type) ? float_output(type, value, control) : integer_output(type, value, control);
}

bool quant_word_legal(isa::Prequant prequant, uint64_t word) {
  if (info(prequant).shift) return (word & ~(ones(kShiftBits) << kShiftLow)) == 0;
  const uint64_t used = ones(kFp19Bits) << kScaleLow | ones(info(prequant).offset_bits)
                                                           << kOffsetLow;
  return (word & ~used) == 0 && positive_normal(word >> kScaleLow);
}

bool slope_word_legal(uint64_t word) {
  return word == 0 || (word <= ones(kFp19Bits) && positive_normal(word));
}

// MatrixPostQuantBaseWithFlags
Element postprocess(const PostMode& mode, uint32_t sum, uint64_t quant, uint64_t slope) {
  if (mode.changes_nothing()) return {sum};
  const isa::PrequantInfo& prequant = info(mode.prequant);
  if (prequant.shift) return shift_right(sum, quant);

  Control control = mode.control;
  if (prequant.rounding != isa::Rounding::kRNONE) control.rounding = prequant.rounding;
  const DataType output = mode.output_type();
  const double value = decode(mode.sum_type, sum);
  if (std::isnan(value)) return round_to(output, unpack(mode.sum_type, sum), control);

  const bool negative = std::signbit(value);
  const double factor = multiplier(mode, negative, quant, slope);
  const bool zeroed = negative && factor == 0;
  if (!zeroed && (std::isinf(value) || (value == 0 && negative && is_float(output)))) {
    return round_to(output, unpack(value), control);
  }

  const double scaled = zeroed ? 0 : value * factor;
  if (prequant.offset_bits != 0) return add_offset(prequant, scaled, quant, control);
  return round_output(output, scaled, control);
}

Element max_step(DataType type, uint32_t current, uint32_t candidate, bool max_abs) {
  if (!max_abs) return maximum(type, current, candidate);
  const Element left = absolute(type, current);
  const Element right = absolute(type, candidate);
  const Element result =
      maximum(type, static_cast<uint32_t>(left.bits), static_cast<uint32_t>(right.bits));
  return {result.bits, result.flags | left.flags | right.flags};
}

Element max_of(DataType type, std::span<const uint32_t> sums, bool max_abs) {
  Element result = max_abs ? max_step(type, sums[0], sums[0], true) : Element{sums[0]};
  for (const uint32_t sum : sums.subspan(1)) {
    const Element next = max_step(type, static_cast<uint32_t>(result.bits), sum, max_abs);
    result = {next.bits, result.flags | next.flags};
  }
  return result;
}

}  // namespace pto::model
