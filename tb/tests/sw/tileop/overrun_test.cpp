// Recorded kernels whose bounds are known only at run time.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <common/pto_tileop.hpp>

#include "tb/tests/sw/tileop/run.hpp"

namespace pto {
namespace {

using EightColumns = global_tensor<float, RowMajor<DYNAMIC, 8>>;

sim::Outcome run_with_rows(Kernel& kernel, int64_t rows) {
  test::Kernel program = test::loaded(kernel);
  program.write("M", std::vector{rows});
  return program.run();
}

std::string overrun_of(const sim::Outcome& outcome) {
  if (!outcome.overrun) return outcome.report;
  return fmt::format("{}{:+}", outcome.overrun->buffer, outcome.overrun->offset);
}

TEST(Overruns, MoreRowsThanABufferHasEndTheRun) {
  for (const int64_t room : {8, 16, 20}) {
    Kernel kernel;
    const Value m = kernel.argument("M");
    const EightColumns y(kernel.buffer<float>("Y", room, 8), m);
    kernel.buffer<float>("Z", 1024);
    VecTile<float, 8, 8> tile;
    TEXPANDS(tile, 7.0F);
    const int line = __LINE__ + 1;
    for (const Value row : range(0, m, 8)) TSTORE(y.at(row, 0), tile);
    const int64_t whole = room / 8 * 8;
    EXPECT_TRUE(test::ok(run_with_rows(kernel, whole)));
    const sim::Outcome outcome = run_with_rows(kernel, whole + 1);
    EXPECT_EQ(overrun_of(outcome), fmt::format("Y+{}", 32 * whole));
    EXPECT_THAT(outcome.report, testing::HasSubstr(fmt::format("overrun_test.cpp:{}", line)));
  }
}

TEST(Overruns, SoDoesARowInANeighbouringBuffer) {
  Kernel kernel;
  const Value m = kernel.argument("M");
  kernel.buffer<float>("X", 64);
  const EightColumns y(kernel.buffer<float>("Y", 8, 8), 8);
  kernel.buffer<float>("Z", 64);
  VecTile<float, 1, 8> tile;
  TEXPANDS(tile, 7.0F);
  TSTORE(y.at(m, 0), tile);
  EXPECT_TRUE(test::ok(run_with_rows(kernel, 7)));
  EXPECT_EQ(overrun_of(run_with_rows(kernel, 8)), "Y+256");
  EXPECT_EQ(overrun_of(run_with_rows(kernel, -1)), "Y-32");
}

// The lowering adds the constant first, which gives an address in X or in Z.
TEST(Overruns, AreNotSeenInRowsCountedFromOutsideTheBuffer) {
  for (const int64_t bias : {1, 8, 9}) {
    Kernel kernel;
    const Value m = kernel.argument("M");
    const EightColumns x(kernel.buffer<float>("X", 8, 8), 8);
    const EightColumns y(kernel.buffer<float>("Y", 8, 8), 8);
    kernel.buffer<float>("Z", 64);
    VecTile<float, 1, 8> tile;
    TEXPANDS(tile, 7.0F);
    for (const Value row : range(bias, m)) TSTORE(y.at(row - bias, 0), tile);
    TSTORE(y.at(bias + 8 - m, 0), tile);
    TSTORE(x, tile);
    EXPECT_TRUE(test::ok(run_with_rows(kernel, bias + 8))) << bias;
  }
}

}  // namespace
}  // namespace pto
