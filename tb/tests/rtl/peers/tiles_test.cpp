// Shared tiles, masks and GMOV among four PEs, against values worked out here.

#include "tb/tests/rtl/peers/program.hpp"

namespace pto::test {
namespace {

class Tiles : public FourPeTest {};
PTO_ON_FOUR_PES(Tiles);

constexpr size_t kTileBytes = 512;  // 8 rows of 64, so two rows are a quarter

// The PE's output is the tile whose bytes `byte_at` gives.
void expect_tile(Kernel& kernel, size_t pe, const auto& byte_at) {
  std::vector<uint8_t> expected(kTileBytes);
  for (size_t at = 0; at < kTileBytes; ++at) expected[at] = static_cast<uint8_t>(byte_at(at));
  EXPECT_EQ(output_of<uint8_t>(kernel, pe, kTileBytes), expected) << "PE " << pe;
}

TEST_P(Tiles, EachPeHasItsNumberAndItsOwnStack) {
  Kernel kernel = peers(R"(
    sdi s0, [sp, -8]
    share
    C.BSTART.STD FALL
    ldi [sp, -8], ->a0
    sdi a0, [s2, 0]
    sdi sp, [s2, 8])");
  ASSERT_TRUE(ok(kernel.run(stalled(1))));
  for (size_t pe = 0; pe < kPes; ++pe) {
    const auto words = output_of<uint64_t>(kernel, pe, 2);
    EXPECT_EQ(words[0], pe);
    EXPECT_EQ(words[1] % 16, 0);
    if (pe == 0) continue;
    EXPECT_GE(words[1], output_of<uint64_t>(kernel, pe - 1, 2)[1] + 4096);
  }
}

TEST_P(Tiles, EachQuarterComesFromItsPesBaseAndStride) {
  Kernel kernel = peers(R"(
    delay 20
    C.BSTART.STD FALL
    addi s0, 64, ->a1
    whole TLOAD, U8, 8, 64
    B.IOS mask=1111, ->S0<512B>
    B.IOR [s1, a1]
    broadcast
    store_tile t#1, U8)");
  ASSERT_TRUE(ok(kernel.run(stalled(2))));
  const auto byte_at = [](size_t at) {
    const size_t owner = at / (kTileBytes / kPes);
    return input_byte(owner, at / 64 * (64 + owner) + at % 64);
  };
  for (size_t pe = 0; pe < kPes; ++pe) expect_tile(kernel, pe, byte_at);
}

TEST_P(Tiles, QuartersAreInsertedFromEachPesOwnTile) {
  Kernel kernel = peers(R"(
    load_tile t, 512B, U8, 8, 64, s1, s4
    BSTART.TMOV.L2S.PUBLISH U8
    B.IOS mask=1111, ->S0<512B>
    B.IOT t#1, mask=1111, last
    load_tile t, 512B, U8, 8, 64, s2, s4
    BSTART.TMOV.L2S.INSERT U8
    B.IOS mask=0100, ->S0<512B>
    B.IOT t#1, mask=0100, last
    broadcast
    store_tile t#1, U8)");
  ASSERT_TRUE(ok(kernel.run(stalled(3))));
  const auto byte_at = [](size_t at) { return at / 128 == 2 ? 0 : input_byte(at / 128, at); };
  for (size_t pe = 0; pe < kPes; ++pe) expect_tile(kernel, pe, byte_at);
}

TEST_P(Tiles, APartialStoreWritesEachSelectedQuarterAtItsPesBase) {
  for (unsigned mask = 1; mask < 16; ++mask) {
    Kernel kernel = peers(fmt::format(R"(
      share
      BSTART.TSTORE.SPART U8
      B.IOS S0, mask={:04b}
      B.IOR [s2, s4])",
                                      mask));
    ASSERT_TRUE(ok(kernel.run(stalled(mask))));
    SCOPED_TRACE(mask);
    for (size_t pe = 0; pe < kPes; ++pe) {
      expect_tile(kernel, pe, [&](size_t at) {
        return at / 128 == pe && (mask >> pe & 1) != 0 ? input_byte(pe, at) : 0;
      });
    }
  }
}

// A PE that the mask leaves out gets no destination, so its m#1 is still the tile from before.
TEST_P(Tiles, EveryMaskChoosesWhoMultipliesByASharedB) {
  constexpr size_t kM = 4;
  constexpr size_t kN = 64;
  constexpr size_t kK = 8;
  for (unsigned mask = 1; mask < 16; ++mask) {
    Kernel kernel = peers(fmt::format(R"(
      addi zero, 256, ->a1
      shape TLOAD, U32, 4, 64, ND2M16
      B.IOT mask=1111, last, ->m<4KB>
      B.IOR [s2, a1]
      shape TLOAD, U8, 4, 8, ND2M16
      B.IOT mask=1111, last, ->t<128B>
      B.IOR [s1, s4]
      share
      BSTART.TMATMUL U8
      B.FPATR 0, 0, 0, 0, 0, 0, 0
      C.B.DIMI 4, ->lb0
      C.B.DIMI 64, ->lb1
      C.B.DIMI 8, ->lb2
      B.IOS S0, mask=({0})
      B.IOT t#1, mask=({0}), last, ->m<4KB>
      .irp part, {0}, 15-{0}
        shape TSTORE, U32, 4, 64, M162ND
        B.IOT m#1, mask=(\part), last
        B.IOR [s2, a1]
      .endr)",
                                      mask));
    ASSERT_TRUE(ok(kernel.run(stalled(mask))));
    for (size_t pe = 0; pe < kPes; ++pe) {
      std::vector<uint32_t> expected(kM * kN);
      for (size_t at = 0; at < expected.size() && (mask >> pe & 1) != 0; ++at) {
        for (size_t k = 0; k < kK; ++k) {
          expected[at] +=
              uint32_t{input_byte(pe, at / kN * 64 + k)} * input_byte(k / 2, k * kN + at % kN);
        }
      }
      EXPECT_EQ(output_of<uint32_t>(kernel, pe, kM * kN), expected) << mask << ", PE " << pe;
    }
  }
}

// The slow PE has a long load in its queue, ahead of its read of the first contents.
TEST_P(Tiles, ASharedTileIsNotReloadedBeforeEveryPeHasReadIt) {
  Kernel kernel = peers(R"(
    share
    unless 2, read
    whole TLOAD, U8, 64, 128
    B.IOT mask=1111, last, ->u<8KB>
    BSTART.TMOV U8
    B.IOT u#1, mask=1111, last, ->u<8KB>
  read:
    broadcast
    whole TLOAD, U8, 8, 64
    B.IOS mask=1111, ->S0<512B>
    B.IOR [s2, s4]
    store_tile t#1, U8)");
  ASSERT_TRUE(ok(kernel.run(steady())));
  expect_tile(kernel, 2, [](size_t at) { return input_byte(at / 128, at); });
}

TEST_P(Tiles, GmovGivesEachSelectedPeThePeerThatItNames) {
  const std::vector<std::array<size_t, kPes>> choices{{1, 2, 3, 0}, {2, 2, 2, 2}, {0, 3, 2, 1}};
  for (const auto& named : choices) {
    for (const unsigned mask : {0b1111U, 0b0101U, 0b1000U}) {
      Kernel kernel = peers(fmt::format(R"(
        add s3, s0, ->a0
        lbui [a0, 0], ->a0
        load_tile t, 512B, U8, 8, 64, s1, s4
        BSTART.GMOV U8
        B.IOT t#1, mask={:04b}, last, ->t<512B>
        B.IOR [a0]
        store_tile t#1, U8)",
                                        mask));
      kernel.write("words", std::vector<uint8_t>(named.begin(), named.end()));
      ASSERT_TRUE(ok(kernel.run(stalled(mask))));
      SCOPED_TRACE(mask);
      for (size_t pe = 0; pe < kPes; ++pe) {
        const size_t from = (mask >> pe & 1) != 0 ? named[pe] : pe;
        expect_tile(kernel, pe, [&](size_t at) { return input_byte(from, at); });
      }
    }
  }
}

TEST_P(Tiles, AnEmptyMaskMeetsNobody) {
  Kernel kernel = peers(R"(
    on 1, done
    whole TLOAD, U8, 8, 64
    B.IOS mask=0000, ->S0<512B>)");
  EXPECT_TRUE(ok(kernel.run(steady())));
}

}  // namespace
}  // namespace pto::test
