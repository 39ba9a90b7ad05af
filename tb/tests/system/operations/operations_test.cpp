// What the conformance vectors leave out among the vector operations, in lockstep.

#include <cmath>
#include <numeric>

#include "sw/numeric/decode.hpp"
#include "sw/numeric/encode.hpp"
#include "tb/tests/system/operations/trial.hpp"

namespace pto::test {
namespace {

using isa::Rule;
using testing::ElementsAre;

template <typename T>
std::vector<T> counting(size_t count, T first = 0) {
  std::vector<T> elements(count);
  std::iota(elements.begin(), elements.end(), first);
  return elements;
}

template <typename T>
class Windows : public testing::Test {};
using Widths = testing::Types<uint8_t, int16_t, float, uint64_t>;
TYPED_TEST_SUITE(Windows, Widths);

// Of a 3x7 part in a 6x37 whole.
constexpr std::array<std::array<size_t, 2>, 4> kCorners{{{0, 0}, {1, 13}, {3, 30}, {2, 1}}};

TYPED_TEST(Windows, ExtractTakesThePartAtItsOffsets) {
  for (const auto [row, column] : kCorners) {
    Trial trial;
    VecTile<TypeParam, 3, 7> part;
    TEXTRACT(part, trial.in<6, 37>(counting<TypeParam>(6 * 37)), row, column);
    std::vector<TypeParam> wanted;
    for (size_t i = 0; i < 3 * 7; ++i) {
      const auto place = (row + i / 7) * 37 + column + i % 7;
      wanted.push_back(static_cast<TypeParam>(place));
    }
    EXPECT_EQ(trial.result<TypeParam>(part), wanted) << row << ", " << column;
  }
}

TYPED_TEST(Windows, InsertReplacesThePartAndKeepsTheRest) {
  for (const auto [row, column] : kCorners) {
    Trial trial;
    auto wanted = counting<TypeParam>(6 * 37);
    const auto part = counting<TypeParam>(3 * 7, 230);
    auto whole = trial.in<6, 37>(wanted);
    TINSERT(whole, trial.in<3, 7>(part), row, column);
    for (size_t i = 0; i < part.size(); ++i) wanted[(row + i / 7) * 37 + column + i % 7] = part[i];
    EXPECT_EQ(trial.result<TypeParam>(whole), wanted) << row << ", " << column;
  }
}

TEST(PackedWindows, BeginAtAnyNibble) {
  const auto nibbles = [](std::initializer_list<uint8_t> bytes) {
    std::vector<__uint4x2> pairs;
    for (const uint8_t byte : bytes) pairs.push_back(__uint4x2::from_bits(byte));
    return pairs;
  };
  Trial trial;
  auto whole = trial.in<2, 8>(nibbles({0x10, 0x32, 0x54, 0x76, 0x98, 0xba, 0xdc, 0xfe}));
  VecTile<__uint4x2, 1, 4> part;
  TEXTRACT(part, whole, 1, 3);
  TINSERT(whole, part, 0, 1);
  EXPECT_THAT(trial.result<uint8_t>(whole),
              ElementsAre(0xb0, 0xdc, 0x5e, 0x76, 0x98, 0xba, 0xdc, 0xfe));
}

TEST(WindowFaults, ThePartMustLieInsideTheWhole) {
  for (const auto [row, column] :
       {std::array<int64_t, 2>{4, 0}, {0, 31}, {-1, 0}, {0, -1}, {0, 65536}, {1LL << 32, 0}}) {
    for (const bool insert : {false, true}) {
      Trial trial;
      auto whole = trial.in<6, 37>(counting<float>(6 * 37));
      auto part = trial.in<3, 7>(counting<float>(3 * 7));
      if (insert) {
        TINSERT(whole, part, trial.hidden(row), trial.hidden(column));
      } else {
        TEXTRACT(part, whole, trial.hidden(row), trial.hidden(column));
      }
      EXPECT_TRUE(breaks(trial.run(), insert ? Rule::kSourceExcess : Rule::kSourceExtent))
          << row << ", " << column;
    }
  }
}

TEST(ImageToColumn, FaultsForWantOfADescriptor) {
  Trial trial;
  VecTile<float, 4, 4> columns;
  TIMG2COL(columns, trial.in<2, 2>(counting<float>(4)));
  const sim::Outcome& outcome = trial.run();
  EXPECT_TRUE(breaks(outcome, Rule::kImageDescriptor));
  EXPECT_EQ(outcome.fault.fault_class(), isa::FaultClass::kTileLegality);
}

template <typename From, typename To>
void check_exponential_differences(int precision) {
  const auto nearest = [precision](double number) {
    const double ulp = std::ldexp(1, std::ilogb(number) + 1 - precision);
    return std::nearbyint(number / ulp) * ulp;
  };
  // Every operand is exact in BF16, and few differences are.
  const auto element = [](size_t i) { return (static_cast<double>(i * 29 % 255) - 127) / 32; };
  const auto subtrahend = [](size_t i) { return static_cast<double>(2 * i + 131) / 0x1p12; };
  const auto listed = [](size_t count, auto at) {
    std::vector<From> elements;
    elements.reserve(count);
    for (size_t i = 0; i < count; ++i) elements.push_back(static_cast<From>(at(i)));
    return elements;
  };
  for (const bool per_row : {true, false}) {
    Trial trial;
    VecTile<To, 5, 19> result;
    const auto source = trial.in<5, 19>(listed(5 * 19, element));
    if (per_row) {
      TROWEXPANDEXPDIF(result, source, trial.in<5, 1>(listed(5, subtrahend)));
    } else {
      TCOLEXPANDEXPDIF(result, source, trial.in<1, 19>(listed(19, subtrahend)));
    }
    const auto found =
        trial.result<std::conditional_t<sizeof(To) == 4, uint32_t, uint16_t>>(result);
    for (size_t i = 0; i < found.size(); ++i) {
      const double wanted = std::exp(nearest(element(i) - subtrahend(per_row ? i / 19 : i % 19)));
      EXPECT_NEAR(numeric::decode(tileop::kDataType<To>, found[i]), wanted,
                  std::ldexp(1, std::ilogb(wanted) + 1 - precision))
          << i;
    }
    EXPECT_EQ(trial.flags(), numeric::kInexact);
  }
}

TEST(ExponentialDifference, SubtractsInTheDestinationsTypeAndIsThenWithinAnUlp) {
  check_exponential_differences<float, float>(24);
  check_exponential_differences<half, float>(24);
  check_exponential_differences<bfloat16, float>(24);
  check_exponential_differences<half, half>(11);
  check_exponential_differences<bfloat16, bfloat16>(8);
}

TEST(ExponentialDifference, MasksWithMinusInfinityAndFlagsTheSubtraction) {
  Trial trial;
  auto tile = trial.in<2, 2, float>({-INFINITY, 3, -INFINITY, 0});
  TROWEXPANDEXPDIF(tile, tile, trial.in<2, 1, float>({3, -INFINITY}));
  EXPECT_THAT(trial.result<uint32_t>(tile), ElementsAre(0, 0x3f800000, 0x7fc00000, 0x7f800000));
  EXPECT_EQ(trial.flags(), numeric::kInvalid);
}

// In any other order, or with a wider sum, the small terms would count.
TEST(Reductions, RoundEachStepInTheTilesOwnType) {
  {
    Trial trial;
    VecTile<double, 2, 1> sums;
    TROWSUM(sums, trial.in<2, 3, double>({0x1p53, 1, 1, 1, 1, 0x1p53}));
    EXPECT_THAT(trial.result<double>(sums), ElementsAre(0x1p53, 0x1p53 + 2));
  }
  Trial trial;
  VecTile<__fp8_e4m3, 1, 2> sums;
  TCOLSUM(sums, trial.in<3, 2, __fp8_e4m3>({16, 1, 1, 1, 1, 16}));
  EXPECT_THAT(trial.result<uint8_t>(sums), ElementsAre(0x58, 0x59));  // 16 and 18
}

TEST(Encodings, AReservedBitIsAFaultThatGivesItsElement) {
  Trial trial;
  auto tile = trial.in<2, 2, __tf32>({1, 2, __tf32::from_bits(0x3f801000), 4});
  TEXP(tile, tile);
  const sim::Outcome& outcome = trial.run();
  EXPECT_TRUE(breaks(outcome, Rule::kSourceEncoding));
  EXPECT_THAT(outcome.report, testing::HasSubstr("[1, 0] is 0x3f801000"));
}

// The type field of B.DATR is FP64 when it is zero, and then it wins over BSTART's.
TEST(Fill, TakesAsManyBitsAsItsDestinationHas) {
  Kernel kernel(R"(
_start: BSTART.STD FALL
        hl.liu out, ->a0
        subi zero, 2, ->a1
        BSTART.VEC TEXPANDS, FP32
        B.DATR NORM.normal, FP64, Null
        C.B.DIMI 1, ->lb0
        B.IOT mask=1111, last, ->t<128B>
        B.IOR [a1], []
        BSTART.TSTORE FP64
        B.IOT t#1, mask=1111, last
        B.IOR [a0], []
        BSTART.SYS FALL
        ebreak 0
        .data
        .p2align 3
out:    .quad 0
)");
  ASSERT_TRUE(ok(kernel.run(with_vector_unit())));
  EXPECT_THAT(kernel.read<int64_t>("out"), ElementsAre(-2));
}

TEST(RepeatedAddresses, AreTakenInRowOrder) {
  Trial trial;
  using Words = global_tensor<int32_t, RowMajor<1, 2>>;
  const auto offsets = trial.in<2, 2, int16_t>({0, 4, 0, 0});
  const auto values = trial.in<2, 2, int32_t>({1, 2, 3, 4});
  MSCATTER(Words(trial.data<int32_t>({9, 9}, "scattered")), values, offsets);
  VecTile<int32_t, 2, 2> old;
  MGATHER_CAS(old, Words(trial.data<int32_t>({7, 8}, "swapped")), offsets,
              trial.in<2, 2, int32_t>({7, 7, 1, 1}), values);
  EXPECT_THAT(trial.result<int32_t>(old), ElementsAre(7, 8, 1, 3));
  EXPECT_THAT(trial.read<int32_t>("scattered"), ElementsAre(4, 2));
  EXPECT_THAT(trial.read<int32_t>("swapped"), ElementsAre(3, 8));
}

TEST(WithoutTheVectorUnit, TheModelRaisesTheRuleThatSaysSo) {
  pto::Kernel kernel;
  VecTile<float, 1, 1> tile;
  TEXPANDS(tile, 1);
  EXPECT_TRUE(breaks(loaded(kernel).run(on_model("ulx3s")), Rule::kOperationNotImplemented));
}

}  // namespace
}  // namespace pto::test
