#include "sw/tileop/api/fixp.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "sw/tileop/lower/recording.hpp"

namespace pto::fixp {
namespace {

// The fields of a quantisation parameter. Its low 32 bits are the scale as a TF32, which is an FP19
// above padding.
constexpr int kScaleBit = float_format(isa::DataType::kTF32).padding;
constexpr int kShiftBit = 32;
constexpr int kOffsetBit = 37;
constexpr int kMaxShift = 16;

}  // namespace

uint32_t fp19(double number, Site site) {
  if (number == 0) return 0;
  if (number < 0x1p-126 || !(number <= 0x1.ffcp127)) {
    tileop::fail(site, fmt::format("{} is not a positive normal FP19 number", number));
  }
  return static_cast<uint32_t>(tileop::encode_element(isa::DataType::kTF32, number, site) >>
                               kScaleBit);
}

uint32_t scaled_slope(double slope, uint64_t parameter, Site site) {
  const auto scale = std::bit_cast<float>(static_cast<uint32_t>(parameter));
  return fp19(slope * scale, site);
}

uint32_t slope_word(double slope, const std::optional<Value>& parameter, Site site) {
  if (!parameter) return fp19(slope, site);
  if (const auto known = parameter->known()) {
    return scaled_slope(slope, static_cast<uint64_t>(*known), site);
  }
  tileop::fail(site, "the scale is a run-time value, so give lrelu the word of slope * scale");
}

uint64_t descriptor(FixpPreQuantMode mode, double scale, int offset, Site site) {
  const auto& row = info(static_cast<isa::Prequant>(mode));
  const int limit = (1 << row.offset_bits) / 2;
  if (offset != 0 && (offset < -limit || offset >= limit)) {
    tileop::fail(site, limit == 0 ? fmt::format("{} output takes no offset", name(row.to))
                                  : fmt::format("the offset for {} output is {} to {}, not {}",
                                                name(row.to), -limit, limit - 1, offset));
  }
  if (row.shift) {
    if (scale < 1 || scale > kMaxShift || scale != std::trunc(scale)) {
      tileop::fail(site, fmt::format("the shift is 1 to {}, not {}", kMaxShift, scale));
    }
    return static_cast<uint64_t>(scale - 1) << kShiftBit;
  }
  if (scale == 0) tileop::fail(site, "a quantisation scale must be above zero");
  const uint64_t field = static_cast<uint64_t>(offset) & ((uint64_t{1} << row.offset_bits) - 1);
  return uint64_t{fp19(scale, site)} << kScaleBit | field << kOffsetBit;
}

}  // namespace pto::fixp
