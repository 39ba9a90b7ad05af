// Recorded kernels whose bounds are known only at run time.

#include <fmt/format.h>

#include "sw/asm/program.hpp"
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

// W is only ever cast, so the program declares no type or shape for it.
TEST(Overruns, SoDoesAConstantOffsetUnderARunTimeCondition) {
  Kernel kernel;
  const Value m = kernel.argument("M");
  auto* w = reinterpret_cast<float*>(kernel.buffer<int32_t>("W", 128));
  kernel.buffer<float>("Z", 512);
  VecTile<float, 4, 8> tile;
  TEXPANDS(tile, 7.0F);
  for (int64_t i = 0; i < 6; ++i) when(m > i, [&] { TSTORE(EightColumns(w + i * 32, 4), tile); });
  EXPECT_TRUE(test::ok(run_with_rows(kernel, 4)));
  EXPECT_EQ(overrun_of(run_with_rows(kernel, 5)), "W+512");

  test::Kernel reassembled(sim::load(as::build_image(kernel.assembly(), "kernel.s")));
  reassembled.write("M", std::vector<int64_t>{5});
  EXPECT_EQ(overrun_of(reassembled.run()), "W+512");
}

TEST(Overruns, AreNotSeenInAPointerThatAlternatesBetweenBuffers) {
  Kernel kernel;
  const Value m = kernel.argument("M");
  const Pointer<int64_t> x(kernel.buffer<int64_t>("X", 8));
  const Pointer<int64_t> y(kernel.buffer<int64_t>("Y", 8));
  Variable address(x.address());
  for (const Value i : range(m)) {
    store(Pointer<int64_t>(address) + i, i);
    address = x.address() + y.address() - address;
  }
  EXPECT_TRUE(test::ok(run_with_rows(kernel, 4)));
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
