// Host code that mistakes recording for running.

#include <fmt/format.h>

#include <csignal>

#include "tb/tests/sw/tileop/run.hpp"

namespace pto {
namespace {

using test::refusal;
using testing::AllOf;
using testing::HasSubstr;

using Piece = VecTile<float, 8, 8>;
using Pieces = global_tensor<float, RowMajor<8, 8>>;
constexpr const char* kChanges = "depends on a host variable that changes inside the run-time loop";

TEST(HostVariables, APointerAdvancedInALoopIsRefusedWithItsLine) {
  const uint32_t line = __LINE__ + 6;
  const auto body = [](Kernel& kernel) {
    auto* to = kernel.buffer<float>("Y", 24, 8);
    Piece tile;
    TEXPANDS(tile, 7);
    for ([[maybe_unused]] const Value i : range(3)) {
      TSTORE(Pieces(to), tile);
      to += 64;
    }
  };
  EXPECT_THAT(refusal(body), AllOf(HasSubstr(fmt::format("host_test.cpp:{}: ", line)),
                                   HasSubstr(kChanges), HasSubstr("pointer + i * step")));
}

// `step` is given a host counter of the passes.
std::string refusal_of_loop(const std::function<void(float*, Piece&, const Value&, int)>& step) {
  return refusal([&](Kernel& kernel) {
    auto* memory = kernel.buffer<float>("memory", 64, 8);
    Piece tile;
    TEXPANDS(tile, 0);
    int passes = 0;
    for (const Value i : range(kernel.argument("n"))) step(memory, tile, i, passes++);
    EXPECT_EQ(passes, 1);
  });
}

TEST(HostVariables, AreFoundInReadsScalarsAndFirstPassFlags) {
  EXPECT_THAT(refusal_of_loop([](float* memory, Piece& tile, const Value& i, int pass) {
                TLOAD(tile, Pieces(memory + ptrdiff_t{64} * pass));
                TSTORE(Pieces(memory + i * 64), tile);
              }),
              HasSubstr(kChanges));
  EXPECT_THAT(
      refusal_of_loop([](float*, Piece& tile, const Value&, int pass) { TADDS(tile, tile, pass); }),
      HasSubstr(kChanges));
  EXPECT_THAT(refusal_of_loop([](float*, Piece& tile, const Value&, int pass) {
                if (pass == 0) TEXPANDS(tile, 0);
                TADDS(tile, tile, 1);
              }),
              HasSubstr(kChanges));
}

TEST(HostVariables, ThatChangeNothingInTheKernelAreAccepted) {
  EXPECT_EQ(refusal_of_loop([](float* memory, Piece& tile, const Value&, int) {
              for (int part = 0; part < 2; ++part, memory += 64) TSTORE(Pieces(memory), tile);
            }),
            "");
  std::optional<Piece> ones;
  EXPECT_EQ(refusal_of_loop([&](float*, Piece& tile, const Value&, int) {
              if (!ones) TEXPANDS(ones.emplace(), 1);
              TADD(tile, tile, *ones);
            }),
            "");
}

void write_through(volatile float* pointer) { *pointer = 1; }
float read_through(const volatile float* pointer) { return *pointer; }

TEST(HostAccessDeathTest, ToABufferNamesItAndSaysWhatToWrite) {
  Kernel kernel;
  const uint32_t line = __LINE__ + 1;
  auto* y = kernel.buffer<float>("Y", 8, 8);
  const auto message = AllOf(HasSubstr(fmt::format("host_test.cpp:{}: after this line", line)),
                             HasSubstr("a pointer into Y"), HasSubstr("Kernel::data"));
  EXPECT_EXIT(write_through(y), testing::ExitedWithCode(2), message);
  EXPECT_EXIT(read_through(y + 63), testing::ExitedWithCode(2), message);
  EXPECT_EXIT(std::raise(SIGSEGV), testing::KilledBySignal(SIGSEGV), "");
}

}  // namespace
}  // namespace pto
