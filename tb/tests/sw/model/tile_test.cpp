// Where elements lie in a tile, and what post-processing makes of a sum.
#include "sw/model/tile.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "sw/model/dot.hpp"
#include "sw/model/postprocess.hpp"
#include "sw/model/product.hpp"

namespace pto::model {
namespace {

using isa::DataType;
using isa::Layout;
using isa::Prequant;
using isa::Relu;

// TileCubeCellRows and TileCubeCellColumns, as the specification lists them.
struct Cell {
  Layout layout;
  DataType type;
  unsigned rows;
  unsigned columns;
};
constexpr std::array<Cell, 12> kCells{{
    {Layout::kCUBE_M16, DataType::kFP32, 16, 2},
    {Layout::kCUBE_M16, DataType::kFP16, 16, 4},
    {Layout::kCUBE_M16, DataType::kS8, 16, 8},
    {Layout::kCUBE_M16, DataType::kS4X2, 16, 16},
    {Layout::kCUBE_M32, DataType::kFP32, 32, 1},
    {Layout::kCUBE_M32, DataType::kFP16, 32, 2},
    {Layout::kCUBE_M32, DataType::kS8, 32, 4},
    {Layout::kCUBE_M32, DataType::kS4X2, 32, 8},
    {Layout::kCUBE_N8, DataType::kFP32, 4, 8},
    {Layout::kCUBE_N8, DataType::kFP16, 8, 8},
    {Layout::kCUBE_N8, DataType::kS8, 16, 8},
    {Layout::kCUBE_N8, DataType::kS4X2, 32, 8},
}};

// Walks storage from its first element. CELLs follow each other in K first. N8 fills a CELL column
// by column, and the M layouts row by row.
void expect_cell_order(const Tile& tile, const Cell& cell) {
  constexpr std::array<unsigned, 16> kNibbleColumns{0, 1, 2, 3, 8,  9,  10, 11,
                                                    4, 5, 6, 7, 12, 13, 14, 15};
  const bool by_column = cell.layout == Layout::kCUBE_N8;
  unsigned next = 0;
  for (unsigned left = 0; left < tile.shape().columns; left += cell.columns) {
    for (unsigned top = 0; top < tile.shape().rows; top += cell.rows) {
      for (unsigned i = 0; i < cell.rows * cell.columns; ++i) {
        const unsigned row = by_column ? i % cell.rows : i / cell.columns;
        unsigned column = by_column ? i / cell.rows : i % cell.columns;
        if (cell.columns == 16) column = kNibbleColumns.at(column);
        ASSERT_EQ(tile.index(top + row, left + column), next++)
            << to_string(tile.shape()) << " at " << top + row << ", " << left + column;
      }
    }
  }
  EXPECT_EQ(next, tile.storage_rows() * tile.storage_columns());
  EXPECT_EQ(bytes_needed(tile.shape()), next / (cell.rows * cell.columns) * 128);
}

TEST(Tile, CubeLayoutsAreInTheSpecificationsCellOrder) {
  for (const Cell& cell : kCells) {
    const unsigned most_rows = cell.layout == Layout::kCUBE_N8 ? 37 : cell.rows;
    for (const unsigned rows : {1U, cell.rows, most_rows}) {
      for (const unsigned columns : {1U, cell.columns, 19U, 32U}) {
        const isa::TileShape shape{cell.layout, cell.type, 7, static_cast<uint16_t>(rows),
                                   static_cast<uint16_t>(columns)};
        expect_cell_order(Tile(shape, kAllPes), cell);
      }
    }
  }
}

TEST(Tile, OrdinaryLayoutsPlaceAnElementByTheirFormula) {
  // 32 x 32 FP16: blocks are 16 x 16.
  const auto index = [](Layout layout) {
    return Tile({layout, DataType::kFP16, 5, 32, 32, 32}, kAllPes).index(18, 5);
  };
  EXPECT_EQ(index(Layout::kRowMajor), 18 * 32 + 5);
  EXPECT_EQ(index(Layout::kColumnMajor), 5 * 32 + 18);
  EXPECT_EQ(index(Layout::kZN), 2 * 256 + 5 * 16 + 2);
  EXPECT_EQ(index(Layout::kNZ), 1 * 256 + 2 * 16 + 5);
}

TEST(Tile, QuartersDivideStorageNotTheValidRegion) {
  Tile tile({Layout::kColumnMajor, DataType::kU8, 1, 3, 8, 8}, kAllPes);
  tile.set_written_quarters(0b0100);
  for (unsigned column = 0; column < 8; ++column) {
    EXPECT_EQ(tile.defined(2, column), column == 4 || column == 5) << column;
  }
}

TEST(Tile, PaddingIsDefinedUnlessNull) {
  Tile tile({Layout::kCUBE_M16, DataType::kFP16, 1, 3, 3}, kAllPes);
  EXPECT_FALSE(tile.defined(3, 0));
  tile.pad(isa::Pad::kMin);
  EXPECT_TRUE(tile.defined(15, 3));
  EXPECT_EQ(tile.element(2, 3), 0xfbff);
  EXPECT_EQ(tile.element(3, 0), 0xfbff);
  EXPECT_EQ(tile.element(2, 2), 0);
  tile.pad(isa::Pad::kNull);
  EXPECT_FALSE(tile.defined(15, 3));
}

// Rows of eight take the host's own conversion where it has one, and rows of four a table.
TEST(Sums, EveryFp16CodeTimesOneIsItsValue) {
  Tile one({Layout::kRowMajor, DataType::kFP16, 1, 1, 1, 1}, kAllPes);
  one.set_element(0, 0, 0x3c00);
  for (const uint16_t n : {uint16_t{8}, uint16_t{4}}) {
    Tile b({Layout::kRowMajor, DataType::kFP16, 1, 1, n, n}, kAllPes);
    for (uint32_t first = 0; first < 0x10000; first += n) {
      for (unsigned column = 0; column < n; ++column) b.set_element(0, column, first + column);
      const Sums sums({1, n, 1, {&one}, {&b}});
      for (unsigned column = 0; column < n; ++column) {
        ASSERT_EQ(sums.row(0)[column], fused_term(0, 1, decode(DataType::kFP16, first + column)));
      }
    }
  }
}

constexpr uint64_t kOne = 0x3f800000;  // as a quantisation parameter
constexpr uint64_t kHalfSlope = 0x1f800;

// sum * (1024 + fraction) / 2^shift in integers, ties to even, then the two clamps.
Element requantise(int64_t sum, int64_t fraction, unsigned shift, int64_t offset, unsigned width) {
  const int64_t product = sum * (1024 + fraction);
  const int64_t rest = product & ((int64_t{1} << shift) - 1);
  const int64_t rounded =
      (product + (int64_t{1} << (shift - 1)) - 1 + (product >> shift & 1)) >> shift;
  const int64_t half = int64_t{1} << (width - 1);
  const int64_t wide = std::clamp(rounded, -2 * half, 2 * half - 1);
  const int64_t result = std::clamp(wide + offset, -half, half - 1);
  const bool overflow = wide != rounded || result != wide + offset;
  return {static_cast<uint32_t>(result & (2 * half - 1)),
          (overflow ? 0x14U : 0) | (rest != 0 ? 0x10U : 0)};
}

TEST(Postprocess, RequantisationAgreesWithExactIntegers) {
  std::mt19937_64 random(5);
  for (const auto& [prequant, width] :
       {std::pair{Prequant::kREQ4, 4U}, {Prequant::kREQ8, 8U}, {Prequant::kDEQS16, 16U}}) {
    for (int i = 0; i < 100000; ++i) {
      const int32_t sum = static_cast<int32_t>(random()) >> random() % 32;
      const uint64_t fraction = i % 2 == 0 ? random() % 1024 : 0;
      const auto shift = static_cast<unsigned>(1 + random() % 40);
      const uint64_t offset = random() % (2U << width);
      const uint64_t quant = offset << 37 | uint64_t{137 - shift} << 23 | fraction << 13;
      ASSERT_TRUE(quant_word_legal(prequant, quant));
      const auto signed_offset = static_cast<int64_t>(offset - (offset >> width << (width + 1)));
      const PostMode mode{DataType::kS32, prequant, Relu::kNone, {.saturate = true}};
      ASSERT_EQ(postprocess(mode, static_cast<uint32_t>(sum), quant, 0),
                requantise(sum, static_cast<int64_t>(fraction), shift, signed_offset, width))
          << sum << " with " << std::hex << quant;
    }
  }
}

TEST(Postprocess, TheSlopeReplacesTheScaleOnANegativeSum) {
  const PostMode mode{DataType::kFP32, Prequant::kQF322F32_PRE, Relu::kLReLU, {}};
  const uint64_t four = 0x40800000;
  EXPECT_EQ(postprocess(mode, 0x3f800000, four, kHalfSlope), Element{0x40800000});
  EXPECT_EQ(postprocess(mode, 0xbf800000, four, kHalfSlope), Element{0xbf000000});
  EXPECT_EQ(postprocess(mode, 0x80000000, four, kHalfSlope), Element{0x80000000});
  EXPECT_EQ(postprocess(mode, 0xff800000, four, kHalfSlope), Element{0xff800000});
  EXPECT_EQ(postprocess(mode, 0xff800000, four, 0), Element{0});
}

TEST(Postprocess, AShiftFloorsSaturatesAndIgnoresRelu) {
  const PostMode mode{DataType::kS32, Prequant::kSHIFTS322S16, Relu::kReLU, {}};
  const uint64_t by_four = uint64_t{3} << 32;
  EXPECT_EQ(postprocess(mode, static_cast<uint32_t>(-17), by_four, 0), Element{0xfffe});
  EXPECT_EQ(postprocess(mode, 0x7ffff, by_four, 0), Element{0x7fff});
  EXPECT_EQ(postprocess(mode, 0x80000, by_four, 0), (Element{0x7fff, 0x14}));
}

TEST(Postprocess, AParameterMayHoldOnlyItsOwnFields) {
  for (unsigned bit = 0; bit < 64; ++bit) {
    const uint64_t flip = uint64_t{1} << bit;
    const bool in_scale = bit >= 13 && bit < 30;  // bit 30 would make 1.0 infinite
    EXPECT_EQ(quant_word_legal(Prequant::kDEQF16, kOne ^ flip), in_scale) << bit;
    EXPECT_EQ(quant_word_legal(Prequant::kREQ8, kOne ^ flip), in_scale || (bit >= 37 && bit < 46));
    EXPECT_EQ(quant_word_legal(Prequant::kSHIFTS322S16, flip), bit >= 32 && bit < 36);
    EXPECT_EQ(slope_word_legal(flip), bit >= 10 && bit < 18) << bit;
  }
}

TEST(Maximum, NansLoseAndOnlySignallingOnesAreInvalid) {
  EXPECT_EQ(max_step(DataType::kFP32, 0x7fc00001, 0xff800000, false), Element{0xff800000});
  EXPECT_EQ(max_step(DataType::kFP32, 0xbf800000, 0xff800001, true), (Element{0x3f800000, 1}));
  EXPECT_EQ(max_step(DataType::kFP32, 0xffc00001, 0x7fc00002, false), Element{0x7fc00000});
}

TEST(Maximum, TheMagnitudeOfTheLeastIntegerOverflowsExactly) {
  const std::array<uint32_t, 3> sums{5, 0x80000000, 0xffffffff};
  EXPECT_EQ(max_of(DataType::kS32, sums, false), Element{5});
  EXPECT_EQ(max_of(DataType::kS32, sums, true), (Element{0x7fffffff, 4}));
  EXPECT_EQ(max_of(DataType::kU32, sums, true), Element{0xffffffff});
}

}  // namespace
}  // namespace pto::model
