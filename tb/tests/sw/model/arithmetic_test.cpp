// Decoding, rounding and the fused term, against MPFR and against lists of every value.
#include <gtest/gtest.h>
#include <mpfr.h>

#include <bit>
#include <cmath>
#include <map>
#include <random>

#include "sw/model/dot.hpp"
#include "sw/model/postprocess.hpp"

namespace pto::model {
namespace {

using isa::DataType;
using isa::Rounding;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

void expect_value(DataType type, uint32_t bits, double wanted) {
  const double found = decode(type, bits);
  const bool same = std::bit_cast<uint64_t>(found) == std::bit_cast<uint64_t>(wanted);
  EXPECT_TRUE(std::isnan(wanted) ? std::isnan(found) : same)
      << name(type) << " code " << bits << " is " << found << ", not " << wanted;
}

// Counts up from zero. The step doubles after each binade but that of the subnormals.
std::vector<double> count_up(double step, size_t per_binade, size_t count) {
  std::vector<double> values{0};
  while (values.size() < count) {
    values.push_back(values.back() + step);
    if (values.size() % per_binade == 1 && values.size() > per_binade + 1) step *= 2;
  }
  return values;
}

TEST(Decode, EveryCodeOfTheFixedFormatsCountsUpFromZero) {
  struct Format {
    DataType type;
    uint32_t sign;
    double least;
    size_t per_binade;
    size_t finite;
    double largest;
    bool has_infinity;
  };
  for (const Format& format : {
           Format{DataType::kFP16, 0x8000, 0x1p-24, 1024, 0x7c00, 65504, true},
           Format{DataType::kBF16, 0x8000, 0x1p-133, 128, 0x7f80, 0x1.fep127, true},
           Format{DataType::kE4M3, 0x80, 0x1p-9, 8, 0x7f, 448, false},
           Format{DataType::kE5M2, 0x80, 0x1p-16, 4, 0x7c, 57344, true},
           Format{DataType::kE3M2, 0x20, 0.0625, 4, 0x20, 28, false},
           Format{DataType::kE2M3, 0x20, 0.125, 8, 0x20, 7.5, false},
           Format{DataType::kE2M1X2, 0x8, 0.5, 2, 8, 6, false},
           Format{DataType::kE1M2X2, 0x8, 0.25, 4, 8, 1.75, false},
       }) {
    std::vector<double> values = count_up(format.least, format.per_binade, format.finite);
    ASSERT_EQ(values.back(), format.largest);
    if (format.has_infinity) values.push_back(kInfinity);
    values.resize(format.sign, kNan);
    for (uint32_t bits = 0; bits < format.sign; ++bits) {
      expect_value(format.type, bits, values[bits]);
      expect_value(format.type, bits | format.sign, -values[bits]);
    }
  }
}

TEST(Decode, EveryCodeOfHiF8FollowsItsPrefix) {
  std::vector<double> values{0};
  for (int exponent = -22; exponent <= -16; ++exponent) values.push_back(std::ldexp(1, exponent));
  const auto add = [&](int first, int last, int fractions) {
    for (const int sign : {1, -1}) {
      for (int exponent = first; exponent <= last && (sign > 0 || exponent > 0); ++exponent) {
        for (int fraction = 0; fraction < fractions; ++fraction) {
          values.push_back(
              std::ldexp(1 + static_cast<double>(fraction) / fractions, sign * exponent));
        }
      }
    }
  };
  add(0, 0, 8);
  add(1, 1, 8);
  add(2, 3, 8);
  add(4, 7, 4);
  add(8, 15, 2);
  ASSERT_EQ(values.size(), 128);
  values[0x6f] = kInfinity;
  for (uint32_t bits = 0; bits < 128; ++bits) {
    expect_value(DataType::kHiF8, bits, values[bits]);
    expect_value(DataType::kHiF8, bits | 0x80, bits == 0 ? kNan : -values[bits]);
  }
}

TEST(Decode, EveryScaleIsAPowerOfTwoOrNan) {
  double value = 0x1p-127;
  for (uint32_t bits = 0; bits < 0xff; ++bits, value *= 2)
    expect_value(DataType::kE8M0, bits, value);
  expect_value(DataType::kE8M0, 0xff, kNan);
}

TEST(Decode, EveryCodeOfTheNarrowIntegersIsTwosComplementOrUnsigned) {
  for (uint32_t bits = 0; bits < 0x10000; ++bits) {
    expect_value(DataType::kS16, bits, static_cast<int16_t>(bits));
    expect_value(DataType::kU16, bits, bits);
  }
  for (uint32_t bits = 0; bits < 0x100; ++bits) {
    expect_value(DataType::kS8, bits, static_cast<int8_t>(bits));
    expect_value(DataType::kU8, bits, bits);
  }
  for (uint32_t bits = 0; bits < 0x10; ++bits) {
    expect_value(DataType::kS4X2, bits, bits < 8 ? bits : bits - 16.0);
    expect_value(DataType::kU4X2, bits, bits);
  }
}

TEST(Decode, IgnoresReservedBits) {
  expect_value(DataType::kTF32, 0x3f803fff, 1 + 0x1p-10);
  expect_value(DataType::kHF32, 0x3f801fff, 1 + 0x1p-11);
  expect_value(DataType::kTF32, 0x7f801fff, kInfinity);
  expect_value(DataType::kE3M2, 0xdf, 28);
  expect_value(DataType::kE2M3, 0xff, -7.5);
}

uint32_t mpfr_term(uint32_t sum, double a, double b) {
  MPFR_DECL_INIT(exact, 1200);  // wide enough that no sum in these tests is rounded
  mpfr_set_d(exact, a, MPFR_RNDN);
  mpfr_mul_d(exact, exact, b, MPFR_RNDN);
  mpfr_add_d(exact, exact, std::bit_cast<float>(sum), MPFR_RNDN);
  if (mpfr_nan_p(exact)) return 0x7fc00000;
  return std::bit_cast<uint32_t>(mpfr_get_flt(exact, MPFR_RNDN));
}

// Sparse and dense fractions, and exponents at both ends, are where ties and specials lie.
uint32_t awkward_fp32(std::mt19937& random) {
  const auto next = [&] { return static_cast<uint32_t>(random()); };
  const std::array fractions{0U, next(), next() >> next() % 32, 1U << next() % 23,
                             ~(1U << next() % 23)};
  const std::array exponents{0U,  1U, 254U, 255U, next(), 115 + next() % 24, 115 + next() % 24,
                             127U};
  return (next() & 0x80000000) | (exponents.at(next() % exponents.size()) & 0xff) << 23 |
         (fractions.at(next() % fractions.size()) & 0x7fffff);
}

TEST(FusedTerm, RoundsOnceAsMpfrDoes) {
  std::mt19937 random(1);
  for (int i = 0; i < 200000; ++i) {
    const auto a = std::bit_cast<float>(awkward_fp32(random));
    const auto b = std::bit_cast<float>(awkward_fp32(random));
    const uint32_t sum = i % 4 == 0 ? std::bit_cast<uint32_t>(-(a * b)) : awkward_fp32(random);
    ASSERT_EQ(fused_term(sum, a, b), mpfr_term(sum, a, b)) << std::hexfloat << a << " " << b;
  }
}

TEST(FusedTerm, KeepsAProductThatADoubleSumWouldLoseAtATie) {
  // (1 + 2^-23)(1 - 2^-23) 2^-24 is just under half an ulp of 1 + 2^-23, by 2^-70.
  EXPECT_EQ(fused_term(0x3f800001, 0x1.000002p-24, 0x1.fffffcp-1), 0x3f800001);
  EXPECT_EQ(fused_term(0x3f800001, -0x1.000002p-24, 0x1.fffffcp-1), 0x3f800001);
}

TEST(FusedTerm, AppliesScalesBeyondTheRangeOfFp32) {
  std::mt19937 random(2);
  const auto scaled = [&] {
    return decode(DataType::kE5M2, random() % 256) * decode(DataType::kE8M0, random() % 256);
  };
  for (int i = 0; i < 50000; ++i) {
    const double a = scaled();
    const double b = scaled();
    const uint32_t sum = awkward_fp32(random);
    ASSERT_EQ(fused_term(sum, a, b), mpfr_term(sum, a, b)) << std::hexfloat << a << " " << b;
  }
}

TEST(Accumulate, HostVectorsAndPortableCodeBothGiveMpfrsSums) {
  std::mt19937 random(3);
  for (size_t m = 1; m <= 32; ++m) {
    const ProductShape shape{m, kSumLanes * (1 + m % 3), 1 + m % 5};
    std::vector<float> a(shape.m * shape.k);
    std::vector<float> b(shape.k * shape.n);
    std::vector<uint32_t> wanted(shape.m * shape.n);
    for (float& value : a) value = std::bit_cast<float>(awkward_fp32(random));
    for (float& value : b) value = std::bit_cast<float>(awkward_fp32(random));
    for (uint32_t& sum : wanted) sum = awkward_fp32(random);
    std::vector<uint32_t> fast = wanted;
    std::vector<uint32_t> portable = wanted;
    for (size_t i = 0; i < wanted.size(); ++i) {
      for (size_t k = 0; k < shape.k; ++k) {
        wanted[i] =
            mpfr_term(wanted[i], a[i / shape.n * shape.k + k], b[k * shape.n + i % shape.n]);
      }
    }
    accumulate(shape, a, b, fast);
    accumulate(shape, std::vector<double>(a.begin(), a.end()),
               std::vector<double>(b.begin(), b.end()), portable);
    EXPECT_EQ(fast, wanted);
    EXPECT_EQ(portable, wanted);
  }
}

struct Neighbour {
  double value;
  uint32_t bits;
};

// The definition of each rounding mode, for a value strictly between two neighbours.
Neighbour choose(Neighbour below, Neighbour above, double value, Rounding rounding) {
  const Neighbour inner = value > 0 ? below : above;
  const Neighbour outer = value > 0 ? above : below;
  const bool below_is_odd = below.bits % 2 == 1;
  if (rounding == Rounding::kRTZ) return inner;
  if (rounding == Rounding::kRTM) return below;
  if (rounding == Rounding::kRTP) return above;
  if (rounding == Rounding::kRTO) return below_is_odd ? below : above;
  if (value - below.value < above.value - value) return below;
  if (value - below.value > above.value - value) return above;
  if (rounding == Rounding::kRNA) return outer;
  return rounding == Rounding::kRHB || below_is_odd ? above : below;
}

void expect_rounding_between(DataType type, Neighbour below, Neighbour above, double least_normal) {
  for (const double part : {0x1p-20, 0.5 - 0x1p-20, 0.5, 0.5 + 0x1p-20, 1 - 0x1p-20}) {
    const double value = below.value + (above.value - below.value) * part;
    for (const auto& mode : isa::rows<Rounding>()) {
      Element wanted{choose(below, above, value, mode.id).bits,
                     std::abs(value) < least_normal ? 0x18U : 0x10U};
      const bool keeps_sign = is_float(type) && element_bits(type) > 8;
      if (wanted.bits == 0 && value < 0 && keeps_sign) wanted.bits = 1U << (element_bits(type) - 1);
      if (round_output(type, value, {mode.id}) != wanted) {
        FAIL() << name(type) << " " << mode.name << " of " << std::hexfloat << value;
      }
    }
  }
}

TEST(Encode, RoundsBetweenEveryPairOfNeighboursInEveryMode) {
  for (const auto& [type, least_normal] : {std::pair{DataType::kFP16, 0x1p-14},
                                           {DataType::kBF16, 0x1p-126},
                                           {DataType::kE4M3, 0x1p-6},
                                           {DataType::kHiF8, 0x1p-15},
                                           {DataType::kS8, 0},
                                           {DataType::kS4X2, 0},
                                           {DataType::kS16, 0}}) {
    std::map<double, uint32_t> codes;  // of the two zeros, +0 comes first and stays
    for (uint32_t bits = 0; bits < 1U << element_bits(type); ++bits) {
      if (std::isfinite(decode(type, bits))) codes.emplace(decode(type, bits), bits);
    }
    std::optional<Neighbour> below;
    for (const auto& [value, bits] : codes) {
      ASSERT_EQ(round_output(type, value, {}), Element{bits}) << name(type) << " " << value;
      if (below) expect_rounding_between(type, *below, {value, bits}, least_normal);
      ASSERT_FALSE(HasFatalFailure());
      below = {value, bits};
    }
  }
}

TEST(Encode, RoundsProductsToFp32AsMpfrDoes) {
  std::mt19937 random(4);
  for (int i = 0; i < 50000; ++i) {
    const double value = decode(DataType::kFP32, awkward_fp32(random)) *
                         decode(DataType::kTF32, awkward_fp32(random));
    if (value == 0 || !(std::abs(value) <= std::numeric_limits<float>::max())) continue;
    MPFR_DECL_INIT(exact, 53);
    mpfr_set_d(exact, value, MPFR_RNDN);
    for (const auto& [rounding, mode] : {std::pair{Rounding::kRNE, MPFR_RNDN},
                                         {Rounding::kRTZ, MPFR_RNDZ},
                                         {Rounding::kRTM, MPFR_RNDD},
                                         {Rounding::kRTP, MPFR_RNDU}}) {
      const float wanted = mpfr_get_flt(exact, mode);
      const Element found = round_output(DataType::kFP32, value, {rounding});
      ASSERT_EQ(found.bits, std::bit_cast<uint32_t>(wanted)) << std::hexfloat << value;
      ASSERT_EQ(found.flags != 0, wanted != value);
    }
  }
}

TEST(Encode, OverflowGivesInfinityInEveryModeOrTheLargestWhenSaturating) {
  for (const auto& mode : isa::rows<Rounding>()) {
    EXPECT_EQ(round_output(DataType::kFP32, -0x1p128, {mode.id}), (Element{0xff800000, 0x14}));
    EXPECT_EQ(round_output(DataType::kFP16, 65536, {mode.id}), (Element{0x7c00, 0x14}));
    EXPECT_EQ(round_output(DataType::kBF16, -0x1p200, {mode.id, true}), (Element{0xff7f, 0x14}));
  }
  EXPECT_EQ(round_output(DataType::kFP16, 65519, {}), (Element{0x7bff, 0x10}));
  EXPECT_EQ(round_output(DataType::kFP16, 65520, {}), (Element{0x7c00, 0x14}));
}

TEST(Encode, EightBitFloatsOverflowBeforeRounding) {
  EXPECT_EQ(round_output(DataType::kE4M3, -448.001, {}), (Element{0x7f, 0x14}));
  EXPECT_EQ(round_output(DataType::kE4M3, -448.001, {.saturate = true}), (Element{0xfe, 0x14}));
  EXPECT_EQ(round_output(DataType::kHiF8, -32769, {}), (Element{0xef, 0x14}));
  EXPECT_EQ(round_output(DataType::kHiF8, 32769, {.saturate = true}), (Element{0x6e, 0x14}));
}

TEST(Encode, IntegersWrapHoweverLargeTheValue) {
  EXPECT_EQ(round_output(DataType::kS32, -0x1p40 - 5, {}), (Element{0xfffffffb, 0x14}));
  EXPECT_EQ(round_output(DataType::kS32, -0x1p150, {}), (Element{0, 0x14}));
  EXPECT_EQ(round_output(DataType::kS32, -0x1p150, {.saturate = true}),
            (Element{0x80000000, 0x14}));
}

}  // namespace
}  // namespace pto::model
