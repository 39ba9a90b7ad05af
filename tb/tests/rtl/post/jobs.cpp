#include "tb/tests/rtl/post/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sw/model/dot.hpp"
#include "sw/numeric/encode.hpp"

namespace pto::post {
namespace {

using isa::DataType;

constexpr int kBias = 127;
constexpr uint32_t kSign = 0x80000000;
constexpr uint32_t kInfinity = 0x7f800000;
constexpr unsigned kScaleBit = 13;

// The binary exponents at which something happens to a value on its way into that type.
std::vector<int> edges(DataType type) {
  switch (type) {
    case DataType::kFP32:
      return {-149, -138, -126, 0, 127};
    case DataType::kBF16:
      return {-133, -126, 0, 127};
    case DataType::kFP16:
      return {-24, -19, -14, 0, 15};
    case DataType::kE4M3:
      return {-9, -6, 0, 8};
    case DataType::kHiF8:
      return {-22, -19, -15, -11, -7, -3, 0, 3, 7, 11, 15};
    default:
      break;
  }
  const int width = static_cast<int>(isa::element_bits(type));
  return {-1, 1, width / 2, width - 1, width, width + 20};
}

int exponent_of_fp19(uint64_t fp19) { return static_cast<int>(fp19 >> 10 & 0xff) - kBias; }

}  // namespace

unsigned Job::cell_columns() const {
  return 1024 / cell_rows() / isa::element_bits(mode.output_type());
}

unsigned Job::widest() const { return 64 * cell_columns(); }

unsigned Job::groups() const {
  const unsigned size = info(group_size).columns;
  return size == 0 ? 0 : (n + size - 1) / size;
}

std::string Job::describe() const {
  return fmt::format("{}x{} {} {} {} {} {} sat={} bias={} rows={} seeds={} groups={} abs={}", m, n,
                     name(layout), name(mode.sum_type), name(mode.prequant), name(mode.relu),
                     name(mode.control.rounding), mode.control.saturate, !bias.empty(), row_max,
                     !seeds.empty(), name(group_size), max_abs);
}

Outcome modelled(const Job& job) {
  Outcome outcome;
  const DataType type = job.mode.sum_type;
  const auto keep = [&](std::vector<uint32_t>& tile, numeric::Element element) {
    tile.push_back(static_cast<uint32_t>(element.bits));
    outcome.flags |= element.flags;
  };
  for (unsigned row = 0; row < job.m; ++row) {
    std::vector<uint32_t> sums;
    for (unsigned column = 0; column < job.n; ++column) {
      const uint32_t sum = job.sums[row * job.n + column];
      sums.push_back(job.bias.empty() ? sum : model::add_bias(type, sum, job.bias[column]));
      keep(outcome.d, postprocess(job.mode, sums.back(), job.quant[column], job.slope[column]));
    }
    if (job.row_max) {
      numeric::Element most = model::max_of(type, sums, job.max_abs);
      outcome.flags |= most.flags;
      if (!job.seeds.empty())
        most = model::max_step(type, job.seeds[row], static_cast<uint32_t>(most.bits), job.max_abs);
      keep(outcome.row_max, most);
    }
    const size_t size = info(job.group_size).columns;
    for (size_t first = 0; size != 0 && first < job.n; first += size) {
      const auto group = std::span(sums).subspan(first, std::min(size, job.n - first));
      keep(outcome.group_max, model::max_of(type, group, job.max_abs));
    }
  }
  return outcome;
}

std::string difference(const Job& job, const Outcome& found, const Outcome& expected) {
  const auto inputs = [&](size_t i) {
    const size_t column = i % job.n;
    return fmt::format("sum {:#x}, bias {:#x}, quant {:#x}, slope {:#x}", job.sums[i],
                       job.bias.empty() ? 0 : job.bias[column], job.quant[column],
                       job.slope[column]);
  };
  for (const auto& [title, tile] : {std::pair{"D", &Outcome::d},
                                    {"RowMax", &Outcome::row_max},
                                    {"GroupMax", &Outcome::group_max}}) {
    for (size_t i = 0; i < (expected.*tile).size(); ++i) {
      if ((found.*tile).at(i) == (expected.*tile)[i]) continue;
      return fmt::format("{}: {}[{}] is {:#x}, not {:#x} ({})", job.describe(), title, i,
                         (found.*tile)[i], (expected.*tile)[i],
                         inputs(tile == &Outcome::d ? i : 0));
    }
  }
  if (found.flags == expected.flags) return {};
  return fmt::format("{}: the flags are {:#x}, not {:#x} ({})", job.describe(), found.flags,
                     expected.flags, inputs(0));
}

int Generator::between(int least, int most) {
  return least + static_cast<int>(below(static_cast<unsigned>(most - least + 1)));
}

// Some leading bits, and then zeros: exact, or a tie, at some precision. Or just beside that.
uint32_t Generator::pattern(unsigned width) {
  if (width == 0) return 0;
  const unsigned kept = below(std::min(width, chance(60) ? 12U : 32U) + 1);
  const uint64_t leading = chance(20) ? ~0U - below(4) : bits();
  uint64_t value = leading << (width - kept);
  if (chance(25)) value += chance(50) ? 1 : ~uint64_t{0};
  return static_cast<uint32_t>(value & ((uint64_t{1} << width) - 1));
}

uint32_t Generator::fp32(int exponent) {
  const uint32_t sign = chance(50) ? kSign : 0;
  const int biased = std::min(exponent + kBias, 254);
  if (biased > 0) return sign | static_cast<uint32_t>(biased) << 23 | pattern(23);
  return sign | (1U << 23 | pattern(23)) >> std::min(1 - biased, 23);
}

// A sum whose product with 2^scale_exponent is near an edge of D's type. NaNs are canonical, as
// the array's are.
uint32_t Generator::sum(const model::PostMode& mode, int scale_exponent) {
  const std::vector<int> places = edges(mode.output_type());
  const int exponent =
      places[below(static_cast<unsigned>(places.size()))] + between(-2, 1) - scale_exponent;
  if (mode.sum_type == DataType::kFP32) {
    constexpr std::array kSpecial{0U, kSign, kInfinity, kSign | kInfinity, model::kCanonicalNan};
    if (chance(6)) return kSpecial.at(below(kSpecial.size()));
    return fp32(chance(90) ? exponent : between(-149, 127));
  }
  constexpr std::array kSpecial{0U, 1U, ~0U, kSign, kSign - 1};
  if (chance(6)) return kSpecial.at(below(kSpecial.size()));
  const unsigned top = exponent >= 0 && exponent < 32 ? static_cast<unsigned>(exponent) : below(32);
  const uint32_t magnitude = 1U << top | pattern(top);
  return chance(50) ? magnitude : -magnitude;
}

uint64_t Generator::fp19(const model::PostMode& mode) {
  const std::vector<int> places = edges(mode.output_type());
  int exponent = between(-10, 10);
  if (chance(15)) {
    exponent = between(-126, 127);
  } else if (mode.sum_type != DataType::kFP32) {
    exponent = places[below(static_cast<unsigned>(places.size()))] - between(0, 31);
  }
  const auto biased = static_cast<uint64_t>(std::clamp(exponent + kBias, 1, 254));
  return biased << 10 | (chance(50) ? 0 : pattern(10));
}

uint64_t Generator::quant_word(const model::PostMode& mode) {
  const auto& row = info(mode.prequant);
  if (row.source == isa::SourceKind::kNone) return 0;
  if (row.source == isa::SourceKind::kScalar && chance(2)) return 0;  // no B.IOR
  if (row.shift != 0) return uint64_t{below(16)} << 32;
  return uint64_t{pattern(row.offset_bits)} << 37 | fp19(mode) << kScaleBit;
}

model::PostMode Generator::mode(isa::Prequant prequant, isa::Relu relu) {
  constexpr std::array kAny{DataType::kFP32, DataType::kFP32, DataType::kS32, DataType::kU32};
  return {prequant == isa::Prequant::kNone ? kAny.at(below(kAny.size())) : info(prequant).from,
          prequant,
          relu,
          {static_cast<isa::Rounding>(below(8)), chance(50)}};
}

void Generator::fill(Job& job) {
  const auto& prequant = info(job.mode.prequant);
  const auto slope = [&] { return chance(5) ? 0 : fp19(job.mode); };
  job.quant.assign(job.n, quant_word(job.mode));
  job.slope.assign(job.n, slope());
  job.sums.resize(size_t{job.m} * job.n);
  for (unsigned column = 0; column < job.n; ++column) {
    if (prequant.source == isa::SourceKind::kVector) job.quant[column] = quant_word(job.mode);
    if (job.mode.relu == isa::Relu::kPReLU) job.slope[column] = slope();
    int exponent = exponent_of_fp19(job.quant[column] >> kScaleBit);
    if (prequant.source == isa::SourceKind::kNone) exponent = 0;
    if (prequant.shift != 0) exponent = -1 - static_cast<int>(job.quant[column] >> 32);
    const bool sloped = info(job.mode.relu).source != isa::SourceKind::kNone;
    for (unsigned row = 0; row < job.m; ++row) {
      job.sums[row * job.n + column] =
          sum(job.mode, sloped && chance(50) ? exponent_of_fp19(job.slope[column]) : exponent);
    }
  }
}

// Each bias is near the first sum of its column, so as to cancel it or to make a tie with it.
void Generator::add_bias(Job& job) {
  for (unsigned column = 0; column < job.n; ++column) {
    const uint32_t first = job.sums[column];
    uint32_t bias = sum(job.mode, 0);
    if (job.mode.sum_type == DataType::kFP32 && chance(85)) {
      const int exponent = static_cast<int>(first >> 23 & 0xff) - kBias;
      bias = chance(25) ? (first ^ kSign) + below(5) - 2
                        : fp32(exponent + (chance(50) ? between(-2, 2) : between(-34, 34)));
    }
    job.bias.push_back(bias);
  }
}

void Generator::add_seeds(Job& job) {
  job.seeds_pitch_log2 = chance(50) ? 0 : below(7);
  for (unsigned row = 0; row < job.m; ++row) {
    const uint32_t nan = kInfinity | (bits() & kSign) | 1U << below(23);
    job.seeds.push_back(chance(3) ? nan : sum(job.mode, -between(0, 8)));
  }
}

void Generator::add_every_option(Job& job, isa::GroupSize group_size) {
  add_bias(job);
  add_seeds(job);
  job.row_max = true;
  job.group_size = group_size;
  job.max_abs = chance(50);
}

Job Generator::full_job(isa::Prequant prequant, isa::Relu relu, isa::Layout layout, unsigned n) {
  Job job;
  job.mode = mode(prequant, relu);
  job.layout = layout;
  job.m = job.cell_rows();
  job.n = n == 0 ? job.widest() : n;
  fill(job);
  return job;
}

Job Generator::any_job(unsigned columns) {
  const auto& modes = isa::rows<isa::Prequant>();
  const bool converts = chance(70);
  Job job;
  job.mode = converts ? mode(modes.at(below(modes.size())).id, static_cast<isa::Relu>(below(4)))
                      : mode(isa::Prequant::kNone, isa::Relu::kNone);
  job.layout = chance(50) ? isa::Layout::kCUBE_M16 : isa::Layout::kCUBE_M32;
  job.m = chance(25) ? job.cell_rows() : 1 + below(job.cell_rows());
  job.n = std::min(1 + below(columns), job.widest());
  fill(job);
  if (!converts && chance(50)) return job;
  if (chance(50)) add_bias(job);
  job.row_max = chance(50);
  if (job.row_max && chance(50)) add_seeds(job);
  if (chance(50)) job.group_size = static_cast<isa::GroupSize>(1 + below(chance(50) ? 2 : 9));
  job.max_abs = (job.row_max || job.groups() != 0) && chance(50);
  return job;
}

}  // namespace pto::post
