// Accesses that are sure to leave their buffer are refused, and no others.

#include <fmt/format.h>

#include "sw/kernels/examples/gemm.hpp"
#include "sw/kernels/examples/softmax.hpp"
#include "tb/tests/sw/tileop/run.hpp"

namespace pto {
namespace {

using test::refusal;
using testing::HasSubstr;

using Block = VecTile<float, 8, 8>;
using Endless = global_tensor<float, RowMajor<1 << 20, 8>>;

// Y has 20 rows of 32 bytes, and another buffer follows it.
std::string refusal_over_y(const std::function<void(Kernel&, const Endless&, Block&)>& body,
                           const Target& target = {}) {
  return refusal(
      [&](Kernel& kernel) {
        const Endless y(kernel.buffer<float>("Y", 20, 8));
        kernel.buffer<float>("Z", 1024);
        Block tile;
        TEXPANDS(tile, 7);
        body(kernel, y, tile);
      },
      target);
}

TEST(RecordedBounds, AForgottenTailIsRefusedWithItsBufferAndLine) {
  const uint32_t line = __LINE__ + 2;
  const auto ragged = [](Kernel&, const Endless& y, Block& tile) {
    for (const Value row : range(0, 20, 8)) TSTORE(y.at(row, 0), tile);
  };
  EXPECT_THAT(
      refusal_over_y(ragged),
      HasSubstr(fmt::format(
          "bounds_test.cpp:{}: this write reaches bytes 512 to 767 of Y, which has 640", line)));
}

TEST(RecordedBounds, FollowConstantsThroughLoopsConditionsAndVariables) {
  const auto expect = [](const char* words, void (*body)(Kernel&, const Endless&, Block&)) {
    EXPECT_THAT(refusal_over_y(body), HasSubstr(words));
  };
  expect("read reaches bytes -32 to 223 of Y", [](Kernel&, const Endless& y, Block& tile) {
    for (const Value i : range(4)) TLOAD(tile, y.at(2 - i, 0));
  });
  expect("bytes 416 to 671", [](Kernel&, const Endless& y, Block& tile) {
    for (const Value i : range(15)) TLOAD(tile, y.at(i % 14, 0));
  });
  expect("bytes 512 to 767", [](Kernel&, const Endless& y, Block& tile) {
    Variable row;
    for (const Value i : range(5)) {
      when(i % 2 == 0, [&] { TSTORE(y.at(row, 0), tile); });
      row += 4;
    }
  });
  expect("bytes 416 to 671", [](Kernel&, const Endless& y, Block& tile) {
    for (const Value i : range(1 << 30)) {
      for (const Value j : range(1 << 30)) TLOAD(tile, y.at(((i + 1) >> 30) * 13 + j * 0, 0));
    }
  });
  expect("bytes 512 to 767", [](Kernel&, const Endless& y, Block& tile) {
    Block other;
    for (const Value i : range(2)) TLOAD2(other, tile, y.at(i * 8, 0));
  });
  expect("bytes 512 to 767", [](Kernel&, const Endless& y, Block&) {
    TileLeft<float, 8, 8> left;
    for (const Value i : range(3)) TLOAD(left, y.at(i * 8, 0));
  });
  expect("bytes 512 to 767", [](Kernel&, const Endless& y, Block&) {
    SharedTile<Block> shared;
    for (const Value i : range(3)) TLOAD(shared, y.at(i * 8, 0));
  });
  expect("bytes 16 to 19 of N", [](Kernel& kernel, const Endless&, Block&) {
    auto* counts = kernel.buffer<int32_t>("N", 4);
    for (const Value i : range(5)) store(counts + i, i);
  });
}

TEST(RecordedBounds, ATileMayNotOverhangItsTensorInALoop) {
  const auto store_at = [](int row_step, int column_step) {
    return refusal_over_y([=](Kernel& kernel, const Endless&, Block& tile) {
      const global_tensor<float, RowMajor<12, 12>> w(kernel.buffer<float>("W", 1024));
      for (const Value i : range(2)) TSTORE(w.at(i * row_step, i * column_step), tile);
    });
  };
  EXPECT_EQ(store_at(4, 4), "");
  EXPECT_THAT(store_at(0, 5), HasSubstr("8 valid columns, but its tensor in W has only 7 left"));
  EXPECT_THAT(store_at(8, 0), HasSubstr("8 valid rows, but its tensor in W has only 4 left"));
}

TEST(RecordedBounds, AHostPointerThatOvershootsStaysWithItsBuffer) {
  EXPECT_THAT(refusal([](Kernel& kernel) {
                kernel.buffer<int32_t>("first", 1000);
                store(kernel.buffer<int32_t>("second", 1000) + 1024, 1);
              }),
              HasSubstr("bytes 4096 to 4099 of second"));
}

TEST(RecordedBounds, LeaveAloneWhatMayBeSkippedOrShrunk) {
  EXPECT_EQ("", refusal_over_y([](Kernel& kernel, const Endless& y, Block& tile) {
              const Value n = kernel.argument("n", 100);
              for (const Value row : range(0, n, 8)) TSTORE(y.at(row, 0), tile);
              when(n > 24, [&] { TSTORE(y.at(24, 0), tile); });
              VecTile<float, 8, 8, DYNAMIC> some(n);
              TLOAD(some, y.at(19, 0));
            }));
  EXPECT_EQ("", refusal_over_y([](Kernel& kernel, const Endless& y, Block& tile) {
              const Value n = kernel.argument("n");
              for (const Value row : range(0, 800, 8)) {
                when(row >= n, [] { halt(0); });
                TSTORE(y.at(row, 0), tile);
              }
            }));
  EXPECT_EQ("", refusal_over_y([](Kernel&, const Endless& y, Block& tile) {
              for (const Value row : range(0, 20, 8)) {
                VecTile<float, 8, 8, DYNAMIC> tail(min(20 - row, 8));
                TLOAD(tail, y.at(row, 0));
                TPREFETCH(y.at(row + 8, 0), 8, 8);
                when(row + 8 <= 20, [&] { TSTORE(y.at(row, 0), tile); });
              }
            }));
}

TEST(RecordedBounds, CountOnlyTheSelectedQuartersOfASharedTile) {
  const auto store_part = []<int Mask>() {
    return refusal_over_y([](Kernel&, const Endless& y, Block&) {
      SharedTile<Block> shared;
      TLOAD(shared, y);
      TSTORE_PART<Mask>(y.at(16, 0), shared);
    });
  };
  EXPECT_EQ(store_part.operator()<0b0011>(), "");
  EXPECT_THAT(store_part.operator()<0b0100>(), HasSubstr("bytes 640 to 703"));
}

TEST(RecordedBounds, AreCheckedForEachPe) {
  const auto own_rows = [](Kernel&, const Endless& y, Block& tile) {
    TSTORE(y.at(get_thread_idx() * 5, 0), tile);
  };
  EXPECT_EQ(refusal_over_y(own_rows), "");
  EXPECT_THAT(refusal_over_y(own_rows, {.pes = 4}),
              HasSubstr("on PE 3, this write reaches bytes 480 to 735"));
}

TEST(RecordedBounds, ExamplesRefuseMoreRowsThanTheirBuffersHave) {
  EXPECT_THAT(refusal([](Kernel& k) {
                kernels::softmax<100>(k.buffer<float>("Y", 40, 100), k.buffer<float>("X", 41, 100),
                                      41);
              }),
              HasSubstr("of Y, which has 16000"));
  EXPECT_THAT(refusal([](Kernel& k) {
                kernels::gemm_any_rows<4, 2>(k.buffer<float>("Y", 3, 4),
                                             k.buffer<float>("X", 12, 2),
                                             k.buffer<float>("W", 2, 4), 12);
              }),
              HasSubstr("bytes 0 to 191 of Y, which has 48"));
}

}  // namespace
}  // namespace pto
