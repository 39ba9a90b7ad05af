// The AMO forms. The expected values were worked out from the specification.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "tb/tests/rtl/scalar/short_program.hpp"

namespace pto::atomics {
namespace {

using isa::Rule;
using testing::ElementsAre;

class Atomics : public ShortProgram {
 protected:
  void SetUp() override {
    if (config().scalar_atomics == 0) GTEST_SKIP() << "the configuration has no atomics";
  }

  // With `old` at s8 and `operand` in a1: what is at s8 afterwards, and what is in a0, at first 7.
  static std::vector<uint64_t> after(const std::string& text, uint64_t old, uint64_t operand) {
    test::Kernel kernel = program("hl.ldip [s8, 8], ->a0, a1\n" + text + "\nsdi a0, [s8, 8]\n");
    kernel.write<uint64_t>("out", {old, 7, operand});
    EXPECT_TRUE(test::ok(kernel.run(stalled(1)))) << text;
    const std::vector<uint64_t> words = kernel.read<uint64_t>("out");
    return {words[0], words[1]};
  }

  // Whether the bytes from out + 64 to out + 127 are still reserved after the text.
  static bool survives(const std::string& text) {
    const std::vector<uint64_t> words =
        results("addi s8, 72, ->s0\n lr.d [s0], ->zero\n" + text + R"(
        C.BSTART.STD FALL
        addi s8, 120, ->s0
        sc.d s0, [s0], ->a0
        sdi a0, [s8, 0]
    )",
                16);
    EXPECT_EQ(words[0], words[15] == 0 ? 1 : 0) << text;
    return words[0] == 0;
  }

  // Stores rows of the word 0x55, from out + offset.
  static std::string tile_store(int offset, int rows, int columns, int stride) {
    return fmt::format(R"(
        hl.liu 1f, ->a1
        addi s8, {0}, ->a2
        addi zero, {3}, ->a3
        .data
        .balign 4
      1:
        .fill 32, 4, 0x55
        .text
        .irp op, TLOAD, TSTORE
          BSTART.TLSU \op, U32
          C.B.DIMI {2}, ->lb0
          C.B.DIMI {1}, ->lb1
          C.B.DIMI 32, ->lb2
          .ifc \op, TLOAD
            B.IOT mask=1111, last, ->t<256B>
            B.IOR [a1, zero], []
          .else
            B.IOT t#1, mask=1111, last
            B.IOR [a2, a3], []
          .endif
        .endr
        C.BSTART.STD FALL
    )",
                       offset, rows, columns, stride);
  }
};
PTO_ON_EVERY_CONFIG(Atomics);

// The old value is negative as a doubleword and as a word, and the operand is positive as both.
constexpr uint64_t kOld = 0x8000'00f0'ffff'ff8c;
constexpr uint64_t kOperand = 0x0000'0f30'0000'017a;

TEST_P(Atomics, CombineAndGiveTheOldValue) {
  const std::vector<std::pair<std::string, uint64_t>> combined{{"add", 0x8000'1021'0000'0106},
                                                               {"and", 0x0000'0030'0000'0108},
                                                               {"or", 0x8000'0ff0'ffff'fffe},
                                                               {"xor", 0x8000'0fc0'ffff'fef6},
                                                               {"smax", kOperand},
                                                               {"smin", kOld},
                                                               {"umax", kOld},
                                                               {"umin", kOperand}};
  for (const auto& [op, whole] : combined) {
    const uint64_t low = (kOld >> 32 << 32) | (whole & 0xffff'ffff);
    EXPECT_THAT(after("ld." + op + " [s8], a1, ->a0", kOld, kOperand), ElementsAre(whole, kOld));
    EXPECT_THAT(after("sd." + op + ".rl [s8], a1", kOld, kOperand), ElementsAre(whole, 7));
    EXPECT_THAT(after("lw." + op + ".aq [s8], a1, ->a0", kOld, kOperand), ElementsAre(low, -0x74));
    EXPECT_THAT(after("sw." + op + " [s8], a1", kOld, kOperand), ElementsAre(low, 7));
  }
  EXPECT_THAT(after("lw.smin [s8], a1, ->a0", 5, 0x8000'0000), ElementsAre(0x8000'0000, 5));
  EXPECT_THAT(after("lw.umin [s8], a1, ->a0", 5, 0x1'0000'0003), ElementsAre(3, 5));
}

TEST_P(Atomics, SwapCompareAndReserveInEachSize) {
  struct Size {
    char letter;
    uint64_t swapped;
    uint64_t returned;
  };
  for (const auto& [letter, swapped, returned] :
       {Size{'b', 0x8000'00f0'ffff'ff7a, 0x8c}, Size{'h', 0x8000'00f0'ffff'017a, 0xff8c},
        Size{'w', 0x8000'00f0'0000'017a, 0xffff'ffff'ffff'ff8c}, Size{'d', kOperand, kOld}}) {
    const auto with = [size = letter](std::string text) {
      std::ranges::replace(text, '?', size);
      return after(text, kOld, kOperand);
    };
    EXPECT_THAT(with("swap? [s8], a1, ->a0"), ElementsAre(swapped, returned));
    for (const std::string form : {"cas?", "hl.cas?"}) {
      EXPECT_THAT(with("ldi [s8, 0], ->a2\n" + form + " [s8], a2, a1, ->a0"),
                  ElementsAre(swapped, returned));
      EXPECT_THAT(with(form + " [s8], a1, a1, ->a0"), ElementsAre(kOld, returned));
    }
    EXPECT_THAT(with("lr.? [s8], ->a0"), ElementsAre(kOld, returned));
    EXPECT_THAT(with("lr.? [s8], ->a0\n sc.? a1, [s8], ->a0"), ElementsAre(swapped, 0));
    EXPECT_THAT(with("sc.? a1, [s8], ->a0"), ElementsAre(kOld, 1));
  }
}

TEST_P(Atomics, AReservationIsLostToAWriteOfItsBytes) {
  EXPECT_TRUE(survives("sdi s8, [s8, 56]\n sdi s8, [s8, 128]\n ldi [s8, 64], ->a0\n"));
  EXPECT_FALSE(survives("sbi zero, [s8, 64]\n"));
  EXPECT_FALSE(survives("sbi zero, [s8, 127]\n"));
  EXPECT_FALSE(survives("sd.or [s0], zero\n"));
  EXPECT_TRUE(survives("casd [s0], s0, s0, ->a0\n"));
  EXPECT_FALSE(survives("casd [s0], zero, zero, ->a0\n"));
  EXPECT_FALSE(survives("addi s8, 1, ->a0\n dma [s8], a0\n"));
}

TEST_P(Atomics, AReservationIsLostToFencesAndOtherAttempts) {
  EXPECT_FALSE(survives("C.BSTART.SYS FALL\n fence.d 1, 1\n"));
  EXPECT_FALSE(survives("C.BSTART.SYS FALL\n fence.i\n"));
  EXPECT_TRUE(survives("C.BSTART.SYS FALL\n dc.iall\n"));
  EXPECT_FALSE(survives("lr.d [s8], ->a0\n"));
  EXPECT_FALSE(survives("sc.d zero, [s8], ->a0\n"));
}

TEST_P(Atomics, AReservationIsLostOnlyToTheBytesThatATileStoreWrites) {
  EXPECT_TRUE(survives(tile_store(32, 2, 8, 96)));
  EXPECT_FALSE(survives(tile_store(4, 1, 16, 0)));
  EXPECT_FALSE(survives(tile_store(32, 2, 1, 84)));
}

TEST_P(Atomics, FollowAnOlderTileStore) {
  expect_results({0x55'0000'0056, 0}, tile_store(0, 1, 2, 0) + R"(
      lr.w [s8], ->a0
      addi a0, 1, ->a0
      sc.w a0, [s8], ->a1
      sdi a1, [s8, 8]
  )");
}

TEST_P(Atomics, AreOrderedWithScatters) {
  if (config().vector_lanes == 0) GTEST_SKIP() << "the configuration has no vector unit";
  // Its indices are 0x55, and so are its values.
  const auto scatter = [](int offset) {
    return tile_store(192, 1, 1, 0) + fmt::format(R"(
        hl.liu out + {} - 0x55, ->a2
        BSTART.MSCATTER U32
        C.B.DIMI 1, ->lb0
        C.B.DIMI 1, ->lb1
        C.B.DIMI 32, ->lb2
        B.IOT t#1, t#1, mask=1111, last
        B.IOR [a2]
        C.BSTART.STD FALL
    )",
                                                  offset);
  };
  EXPECT_TRUE(survives(scatter(60)));
  EXPECT_FALSE(survives(scatter(64)));
  expect_results({0x56}, scatter(0) + "addi zero, 1, ->a0\n sw.add [s8], a0\n");
}

TEST_P(Atomics, DmaCopiesASnapshotAtAnyAlignment) {
  for (const auto& [from, to] : {std::pair{3, 130}, {10, 13}, {13, 10}, {0, 63}, {8, 8}}) {
    std::vector<uint8_t> bytes(256);
    std::iota(bytes.begin(), bytes.end(), 0);
    test::Kernel kernel =
        program(fmt::format("addi s8, {}, ->a0\n addi s8, {}, ->a1\n dma [a0], a1\n", from, to));
    kernel.write("out", bytes);
    ASSERT_TRUE(test::ok(kernel.run(stalled(2))));
    std::iota(bytes.begin() + to, bytes.begin() + to + 64, from);
    EXPECT_EQ(kernel.read<uint8_t>("out"), bytes);
  }
}

TEST_P(Atomics, FaultBeforeTheyWrite) {
  const auto at = [](const char* address, const char* text) {
    return fmt::format("hl.liu {}, ->a0\n{}\n", address, text);
  };
  expect_fault(at("0x100002", "lw.add [a0], a0, ->a1"), Rule::kAccessMisaligned, 0x100002);
  expect_fault(at("0x100000", "casd [a0], a0, a0, ->a1"), Rule::kAccessOutOfRange, 0x100000);
  expect_fault(at("0x8001", "lr.h [a0], ->a1"), Rule::kAccessMisaligned, 0x8001);
  expect_fault(at("0x8001", "lr.b [a0], ->a1\n sc.h a0, [a0], ->a1"), Rule::kAccessMisaligned,
               0x8001);
  expect_fault(at("0xfffc1", "dma [a0], s8"), Rule::kAccessOutOfRange, 0xfffc1);
  expect_fault(at("0xfffc1", "hl.liu _start, ->a1\n dma [a1], a0"), Rule::kAccessOutOfRange,
               0xfffc1);
  expect_results({1}, at("0xfffc0",
                         "dma [a0], a0\n lr.d [s8], ->a0\n hl.lui 1, ->a0\n"
                         "add a0, s8, ->a0\n sc.d a0, [a0], ->a0\n sdi a0, [s8, 0]"));
}

}  // namespace
}  // namespace pto::atomics
