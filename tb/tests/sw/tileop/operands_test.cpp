// The physical shapes and the values that the specification asks of an operation's operands.

#include <gmock/gmock.h>

#include <common/pto_tileop.hpp>
#include <limits>

#include "sw/base/error.hpp"
#include "sw/tileop/lower/recording.hpp"

namespace pto {
namespace {

using testing::HasSubstr;
using Shape = std::pair<int64_t, int64_t>;

class Operands : public testing::Test {
 protected:
  template <typename Made>
  Made filled(const auto&... extents) {
    Made tile{extents...};
    using Memory = global_tensor<typename Made::DType, RowMajor<64, 64>>;
    TLOAD(tile,
          Memory(kernel_.buffer<typename Made::DType>("in" + std::to_string(inputs_++), 64, 64)));
    return tile;
  }

  // Rows and columns. It ends the recording.
  Shape physical(const AnyTile& tile) {
    EXPECT_FALSE(kernel_.elf().empty());
    const auto& made = tileop::Recording::current().tiles[tile.variable()];
    return {made.bytes * 8 / isa::element_bits(made.type.element) / made.pitch, made.pitch};
  }

  Kernel kernel_;
  Value n_ = kernel_.argument("n", 1);
  int inputs_ = 0;
};

#define EXPECT_REFUSED(call, cause) \
  EXPECT_THAT([&] { call; }, testing::ThrowsMessage<InputError>(HasSubstr(cause)))

TEST_F(Operands, AMergeIsAsWideAsItsSourcesNeed) {
  VecTile<float, 1, 64, 1, DYNAMIC> d(n_);
  TMRGSORT(d, filled<VecTile<float, 1, 4>>(), filled<VecTile<float, 1, 7>>());
  EXPECT_EQ(physical(d).second, 16);
}

TEST_F(Operands, AHistogramHas256PhysicalColumns) {
  VecTile<uint32_t, 2, 512, 2, DYNAMIC> d(n_);
  THISTOGRAM(d, filled<VecTile<uint16_t, 2, 8>>(), filled<VecTile<uint8_t, 2, 1>>(), 0);
  EXPECT_EQ(physical(d), Shape(2, 256));
}

TEST_F(Operands, ASingleColumnIsRowMajorWithDynamicColumnsToo) {
  auto x = filled<VecTile<float, 16, 8>>();
  Tile<Location::Vec, float, 16, 1, BLayout::ColMajor, 16, DYNAMIC> column(n_);
  TROWSUM(column, x);
  TROWEXPAND(x, column);
  EXPECT_EQ(physical(column), Shape(32, 1));
}

TEST_F(Operands, PaddingGrowsToTheRowsOfANarrowSource) {
  VecTile<float, 16, 1> column;
  VecTile<float, 16, 8> d;
  VecTile<float, 16, 16> e;
  TROWSUM(column, filled<VecTile<float, 16, 8>>());
  TFILLPAD(d, column, 0);
  TFILLPAD(e, d, 0);
  EXPECT_EQ(physical(column), Shape(32, 1));
  EXPECT_EQ(physical(d), Shape(32, 8));
  EXPECT_EQ(physical(e), Shape(32, 16));
}

TEST_F(Operands, PaddingGrowsToTheColumnsOfAWideSource) {
  VecTile<float, 8, 8> d;
  TFILLPAD(d, filled<VecTile<float, 4, 32, 4, 4>>(), 0);
  EXPECT_EQ(physical(d), Shape(8, 32));
}

TEST_F(Operands, PaddingThatMustBeOneColumnNarrowsItsSource) {
  const auto s = filled<VecTile<float, 16, 8, 4, 1>>();
  VecTile<float, 16, 1> column;
  VecTile<float, 16, 8> d;
  TFILLPAD(column, s, 0);
  TROWEXPAND(d, column);
  EXPECT_EQ(physical(s), Shape(32, 1));
}

TEST_F(Operands, AFilterNeedsTheRowsThatItsByteReads) {
  VecTile<uint32_t, 4, 256> d;
  const auto halves = filled<VecTile<uint16_t, 4, 8>>();
  const auto words = filled<VecTile<uint32_t, 4, 8>>();
  const auto filter = filled<VecTile<uint8_t, 2, 1>>();
  THISTOGRAM(d, halves, filter, 1);
  THISTOGRAM(d, words, filter, 1);
  EXPECT_REFUSED(THISTOGRAM(d, halves, filter, 0), "a filter of 4 rows, not 2");
  EXPECT_REFUSED(THISTOGRAM(d, words, filter, 0), "a filter of 3 rows, not 2");
}

TEST_F(Operands, APartStaysInsideTheWhole) {
  auto whole = filled<VecTile<float, 8, 16>>();
  VecTile<float, 3, 4> part;
  TEXTRACT(part, whole, 5, 12);
  TINSERT(whole, part, 5, 12);
  TINSERT(whole, part, n_, n_);
  EXPECT_REFUSED(TEXTRACT(part, whole, 6, 0), "row offset is 6; it must be 0 to 5");
  EXPECT_REFUSED(TEXTRACT(part, whole, n_, -1), "column offset is -1");
  EXPECT_REFUSED(TINSERT(whole, part, -1, 0), "row offset is -1");
  EXPECT_REFUSED(TINSERT(whole, part, 0, 13), "column offset is 13; it must be 0 to 12");
}

TEST_F(Operands, QuantisationNeedsAPositiveMultiplierAndAZeroPointOfItsType) {
  auto real = filled<VecTile<float, 4, 8>>();
  VecTile<int8_t, 4, 8> s8;
  VecTile<uint8_t, 4, 8> u8;
  TQUANT(s8, real, n_, -128);
  TQUANT(u8, real, 0.5F, 255);
  for (const float bad : {0.0F, -1.0F, std::numeric_limits<float>::infinity(),
                          std::numeric_limits<float>::quiet_NaN()}) {
    EXPECT_REFUSED(TQUANT(s8, real, bad), "finite and above zero");
    EXPECT_REFUSED(TDEQUANT(real, s8, bad), "finite and above zero");
  }
  EXPECT_REFUSED(TQUANT(s8, real, 1, 128), "zero point is 128");
  EXPECT_REFUSED(TDEQUANT(real, u8, 1, -1), "zero point is -1");
}

TEST_F(Operands, FlagsAndDiagonalsHaveRanges) {
  auto run = filled<VecTile<float, 1, 32>>();
  VecTile<uint32_t, 1, 32> indices;
  VecTile<float, 1, 64> merged;
  TTRI(run, -65535, true);
  TTRI(run, 65535, n_);
  EXPECT_REFUSED(TTRI(run, 65536), "diagonal is 65536");
  EXPECT_REFUSED(TTRI(run, -65536), "diagonal is -65536");
  EXPECT_REFUSED(TTRI(run, 0, 2), "`upper` is 2");
  EXPECT_REFUSED(TCI(indices, 5, -1), "`descending` is -1");
  EXPECT_REFUSED(TSORT(run, indices, run, 32, 2), "`descending` is 2");
  EXPECT_REFUSED(TMRGSORT(merged, run, run, 2), "`descending` is 2");
}

TEST_F(Operands, OnlyFloatsMayBeDividedByZero) {
  auto real = filled<VecTile<float, 4, 8>>();
  auto bytes = filled<VecTile<int8_t, 4, 8>>();
  TDIVS(real, real, 0);
  TDIVS(bytes, bytes, n_);
  EXPECT_REFUSED(TDIVS(bytes, bytes, 0), "divisor is 0");
  EXPECT_REFUSED(TREMS(bytes, bytes, from_bits(256)), "divisor is 0");
}

TEST_F(Operands, OnlyMasksMayHaveTheOtherSignedness) {
  auto s8 = filled<VecTile<int8_t, 4, 8>>();
  auto u32 = filled<VecTile<uint32_t, 4, 8>>();
  TMINS(s8, s8, 127);
  TMINS(s8, s8, -128);
  TANDS(s8, s8, 200);
  TORS(s8, s8, uint8_t{200});
  TXORS(u32, u32, -1);
  EXPECT_REFUSED(TMINS(s8, s8, 200), "S8 cannot hold 200");
  EXPECT_REFUSED(TMINS(s8, s8, uint8_t{128}), "S8 cannot hold 128");
  EXPECT_REFUSED(TMAXS(u32, u32, -1), "U32 cannot hold -1");
  EXPECT_REFUSED(TANDS(s8, s8, 256), "S8 cannot hold 256");
  EXPECT_EQ(tileop::scalar_operand<int64_t>(uint64_t{INT64_MAX}, {}).known(), INT64_MAX);
}

}  // namespace
}  // namespace pto
