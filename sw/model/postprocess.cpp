#include "sw/model/postprocess.hpp"

#include <algorithm>
#include <cmath>

#include "sw/model/bits.hpp"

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

bool positive_normal(uint64_t fp19) {
  const double value = decode_fp19(fp19);
  return value >= 0x1p-126 && std::isfinite(value);
}

// MatrixShiftS32ToS16: it always saturates, and the bits shifted out raise no flag.
Encoded shift_right(uint32_t sum, uint64_t quant) {
  const int64_t shifted = sign_extend(sum, 32) >> (field(quant, kShiftLow, kShiftBits) + 1);
  return encode(DataType::kS16, static_cast<double>(shifted), {.saturate = true});
}

// MatrixSelectedMultiplier: on a negative sum the slope replaces the scale.
double multiplier(const PostMode& mode, bool negative, uint64_t quant, uint64_t slope) {
  if (negative && mode.relu == isa::Relu::kReLU) return 0;
  if (negative && mode.relu != isa::Relu::kNone) return decode_fp19(slope);
  if (info(mode.prequant).source == isa::SourceKind::kNone) return 1;
  return decode_fp19(quant >> kScaleLow);
}

// MatrixQuantizedAffine: round, clamp to the offset's own width, then add the offset.
Encoded add_offset(const isa::PrequantInfo& prequant, double value, uint64_t quant,
                   Control control) {
  const auto half = static_cast<double>(uint64_t{1} << (prequant.offset_bits - 1));
  const auto offset = static_cast<double>(sign_extend(quant >> kOffsetLow, prequant.offset_bits));
  const double rounded = round_to_integer(value, control.rounding);
  const double clamped = std::clamp(rounded, -half, half - 1);
  Encoded result = encode(prequant.to, clamped + offset, control);
  if (clamped != rounded) result.flags |= kOverflow;
  if (rounded != value) result.flags |= kInexact;
  return result;
}

// MatrixReductionAbsoluteWithFlags
Encoded absolute(DataType type, uint32_t sum) {
  if (type == DataType::kU32 || sum < kSignBit) return {sum};
  if (type == DataType::kFP32) return {sum - kSignBit};
  if (sum == kSignBit) return {kSignBit - 1, kOverflow & ~kInexact};
  return {-sum};
}

// A NaN loses to any number, and -0 to +0.
Encoded maximum(DataType type, uint32_t left, uint32_t right) {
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
Encoded postprocess(const PostMode& mode, uint32_t sum, uint64_t quant, uint64_t slope) {
  if (mode.changes_nothing()) return {sum};
  const isa::PrequantInfo& prequant = info(mode.prequant);
  if (prequant.shift) return shift_right(sum, quant);

  Control control = mode.control;
  if (prequant.rounding != isa::Rounding::kRNONE) control.rounding = prequant.rounding;
  const DataType output = mode.output_type();
  const double value = decode(mode.sum_type, sum);
  if (std::isnan(value)) return encode_nan(output, is_signalling_nan(sum), control.saturate);

  const bool negative = std::signbit(value);
  const double factor = multiplier(mode, negative, quant, slope);
  const bool cut_off = negative && factor == 0;
  if (std::isinf(value) && !cut_off) return encode_infinity(output, negative, control.saturate);
  if (value == 0 && negative && !cut_off && is_float(output)) return {negative_zero(output)};

  const double scaled = cut_off ? 0 : value * factor;
  if (prequant.offset_bits != 0) return add_offset(prequant, scaled, quant, control);
  return encode(output, scaled, control);
}

Encoded max_step(DataType type, uint32_t current, uint32_t candidate, bool max_abs) {
  if (!max_abs) return maximum(type, current, candidate);
  const Encoded left = absolute(type, current);
  const Encoded right = absolute(type, candidate);
  const Encoded result = maximum(type, left.bits, right.bits);
  return {result.bits, result.flags | left.flags | right.flags};
}

Encoded max_of(DataType type, std::span<const uint32_t> sums, bool max_abs) {
  Encoded result = max_abs ? max_step(type, sums[0], sums[0], true) : Encoded{sums[0]};
  for (const uint32_t sum : sums.subspan(1)) {
    const Encoded next = max_step(type, result.bits, sum, max_abs);
    result = {next.bits, result.flags | next.flags};
  }
  return result;
}

}  // namespace pto::model
