// What four PEs see of each other in memory, and how they share its port.

#include "tb/tests/rtl/peers/program.hpp"

namespace pto::test {
namespace {

using testing::HasSubstr;

class Memory : public FourPeTest {};
PTO_ON_FOUR_PES(Memory);

// Each PE runs `once` 25 times.
uint64_t count_with(std::string_view once, const sim::Options& options) {
  Kernel kernel = peers(fmt::format(R"(
    addi zero, 25, ->a5
    addi zero, 1, ->a1
  again:
    {}
    BSTART.STD COND, again
    subi a5, 1, ->a5
    setc.ne a5, zero)",
                                    once));
  EXPECT_TRUE(ok(kernel.run(options)));
  return kernel.read<uint64_t>("words")[0];
}

TEST_P(Memory, AtomicAdditionsAreAllCounted) {
  EXPECT_EQ(count_with("C.BSTART.STD FALL\n ld.add [s3], a1, ->a0", stalled(1)), 100);
}

TEST_P(Memory, AnotherPesStoreBreaksAReservation) {
  EXPECT_EQ(count_with(R"(
    retry: C.BSTART COND, retry
    lr.d [s3], ->a0
    addi a0, 1, ->a0
    sc.d a0, [s3], ->a0
    setc.ne a0, zero)",
                       stalled(2)),
            100);
}

TEST_P(Memory, ALockKeepsPlainAccessesApart) {
  EXPECT_EQ(count_with(R"(
    lock: C.BSTART COND, lock
    addi s3, 128, ->a2
    swapd [a2], a1, ->a0
    setc.ne a0, zero
    C.BSTART.STD FALL
    ldi [s3, 0], ->a0
    addi a0, 1, ->a0
    sdi a0, [s3, 0]
    sdi zero, [a2, 0])",
                       stalled(3)),
            100);
}

// Every element is 0 in memory, and each PE offers its number plus one.
TEST_P(Memory, OnePeWinsAllOfACompareAndSwap) {
  Kernel kernel = peers(R"(
    .irp offset, 0, 64, 128
      C.BSTART.STD FALL
      addi s1, \offset, ->a0
      load_tile t, 128B, U32, 1, 16, a0
    .endr
    share
    whole MGATHER.CAS, U32, 1, 16
    B.IOT t#3, t#2, mask=1111
    B.IOT t#1, mask=1111, last, ->u<128B>
    B.IOR [s3]
    store_tile u#1, U32)");
  std::vector<uint32_t> input(kPes * kPartBytes / 4);
  for (uint32_t pe = 0; pe < kPes; ++pe) {
    for (uint32_t i = 0; i < 16; ++i) {
      input[pe * kPartBytes / 4 + i] = 16 * (pe % 2 == 0 ? i : 15 - i);
      input[pe * kPartBytes / 4 + 32 + i] = pe + 1;
    }
  }
  kernel.write("input", input);
  ASSERT_TRUE(ok(kernel.run(stalled(4))));
  const uint32_t winner = kernel.read<uint32_t>("words")[0];
  ASSERT_THAT(winner, testing::AllOf(testing::Ge(1U), testing::Le(kPes)));
  for (size_t pe = 0; pe < kPes; ++pe) {
    EXPECT_THAT(output_of<uint32_t>(kernel, pe, 16), testing::Each(pe + 1 == winner ? 0 : winner));
  }
}

TEST_P(Memory, AtomicBundlesDoNotInterleave) {
  Kernel kernel = peers(R"(
    load_tile t, 2KB, U8, 32, 64, s1, s4
    C.BSTART.STD FALL
    hl.liu output, ->a0
    whole TSTORE, U8, 32, 64
    B.CATR atomic
    B.IOT t#1, mask=1111, last
    B.IOR [a0, s4])");
  ASSERT_TRUE(ok(kernel.run(stalled(7))));
  const auto stored = output_of<uint8_t>(kernel, 0, kPartBytes);
  const size_t last = stored[0] / input_byte(1, 0);
  for (size_t at = 0; at < kPartBytes; ++at) ASSERT_EQ(stored[at], input_byte(last, at)) << at;
}

// The model must set the word in the RTL's order, which is not that of the commits.
TEST_P(Memory, AnInstructionThatCommitsATileBundleMakesItsOwnAccessesInItsTurn) {
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    Kernel kernel = peers(R"(
      addi s0, 1, ->a1
      addi zero, 8, ->a2
      unless 3, meet
      whole TLOAD, U8, 32, 64
      B.IOT mask=1111, last, ->t<2KB>
    meet: share
      MSET [s3, a1, a2])");
    ASSERT_TRUE(ok(kernel.run(stalled(seed))));
    constexpr uint64_t kOnes = 0x0101010101010101;
    EXPECT_THAT(kernel.read<uint64_t>("words")[0],
                testing::AnyOf(kOnes, 2 * kOnes, 3 * kOnes, 4 * kOnes));
  }
}

// Each PE stores its input, the last one late, waits in some way, and then fetches what the next PE
// has stored.
Kernel handing_over(std::string_view wait) {
  return peers(fmt::format(R"(
    load_tile t, 1KB, U8, 16, 64, s1, s4
    unless 3, store
    .rept 4
      load_tile u, 8KB, U8, 128, 64, zero, s4
    .endr
  store: store_tile t#1, U8
    {}
    C.BSTART.STD FALL
    addi s0, 1, ->t
    andi t#1, 3, ->t
    slli t#1, 11, ->t
    hl.liu output, ->t
    add t#1, t#2, ->a0
    addi s2, 1024, ->a1
    load_tile t, 1KB, U8, 16, 64, a0, s4
    store_tile t#1, U8, a1)",
                           wait));
}

void expect_handed_over(std::string_view wait, const sim::Options& options) {
  Kernel kernel = handing_over(wait);
  ASSERT_TRUE(ok(kernel.run(options)));
  for (size_t pe = 0; pe < kPes; ++pe) {
    std::vector<uint8_t> expected(2048);
    for (size_t at = 0; at < 1024; ++at) {
      expected[at] = input_byte(pe, at);
      expected[1024 + at] = input_byte((pe + 1) % kPes, at);
    }
    EXPECT_EQ(output_of<uint8_t>(kernel, pe, 2048), expected) << "PE " << pe;
  }
}

TEST_P(Memory, AFenceAndARendezvousPublishATileStore) {
  expect_handed_over("C.BSTART.SYS FALL\n fence.d 3, 3\n share", stalled(5));
}

TEST_P(Memory, AnAtomicPublishesTheTileStoresBeforeIt) {
  expect_handed_over(R"(
    C.BSTART.STD FALL
    addi zero, 1, ->a1
    ld.add [s3], a1, ->a1
    wait: C.BSTART COND, wait
    ldi [s3, 0], ->a1
    setc.nei a1, 4)",
                     stalled(6));
}

class Port : public FourPeRtlTest {};

TEST_F(Port, ARendezvousAloneIsADataRaceAndIsReportedAsOne) {
  Kernel kernel = handing_over("share");
  const sim::Outcome outcome = kernel.run(steady());
  EXPECT_EQ(outcome.status, sim::Status::kMismatch);
  EXPECT_THAT(outcome.report, HasSubstr("The kernel has a data race, on "));
  EXPECT_THAT(outcome.report, testing::ContainsRegex("PE [0-3] writes it at .*TSTORE"));
  EXPECT_THAT(outcome.report, testing::ContainsRegex("PE [0-3] reads it at .*TLOAD"));
}

// PE 0 stores a tile and then scatters a flag. The others look at the tile's last word when they
// see the flag. The lockstep has no order for that, so the RTL runs alone.
TEST_F(Port, TileStoresAreSeenInProgramOrder) {
  Kernel kernel = peers(R"(
    unless 0, look
    load_tile u, 128B, U32, 1, 1, s3
    load_tile u, 128B, U32, 1, 1, s1
    load_tile t, 8KB, U8, 96, 64, s1, s4
    store_tile t#1, U8
    whole MSCATTER, U32, 1, 1
    B.IOT u#1, u#2, mask=1111, last
    B.IOR [s3]
    BSTART.STD DIRECT, done
  look: C.BSTART COND, look
    ldi [s3, 0], ->a0
    setc.eq a0, zero
    C.BSTART.STD FALL
    hl.liu output + 96 * 64 - 1, ->a0
    lbui [a0, 0], ->a0
    add s3, s0, ->a1
    sbi a0, [a1, 8])");
  ASSERT_TRUE(ok(kernel.run(on_four_pes(sim::Mode::kRtl))));
  const auto words = kernel.read<uint8_t>("words");
  for (size_t pe = 1; pe < kPes; ++pe) EXPECT_EQ(words[8 + pe], input_byte(2, kPartBytes - 1));
}

// The load shares no byte with the store, so only an order can keep it back.
TEST_F(Port, ALoadPassesAStoreUnlessEitherIsOrdered) {
  const auto cycles = [](std::string_view store, std::string_view load) {
    Kernel kernel = peers(fmt::format(R"(
      unless 0, done
      load_tile t, 8KB, U8, 128, 64, s1, s4
      BSTART.TSTORE U8
      {}
      B.IOT t#1, mask=1111, last
      B.IOR [s2, s4]
      whole TLOAD, U8, 128, 64
      {}
      B.IOT mask=1111, last, ->u<8KB>
      B.IOR [s1, s4])",
                                      store, load));
    const sim::Outcome outcome = kernel.run(steady());
    EXPECT_TRUE(ok(outcome));
    return outcome.counters.cycles;
  };
  const uint64_t passing = cycles("", "");
  EXPECT_GT(cycles("B.CATR aq", ""), passing + 128);
  EXPECT_GT(cycles("", "B.CATR rl"), passing + 128);
}

TEST_F(Port, ARunOfCompareAndSwapsLetsAnotherPesLoadIn) {
  Kernel kernel = peers(R"(
    on 1, load
    unless 0, done
    load_tile t, 128B, U32, 1, 4, s2
    .rept 20
      whole MGATHER.CAS, U32, 1, 4
      B.IOT t#1, t#1, mask=1111
      B.IOT t#1, mask=1111, last, ->u<128B>
      B.IOR [s3]
    .endr
    BSTART.STD DIRECT, done
  load: delay 100
    C.BSTART.STD FALL
    ldi [s2, 0], ->a0
    C.BSTART.SYS FALL
    ssrget CYCLE, ->a0
    C.BSTART.STD FALL
    sdi a0, [s2, 0])");
  const sim::Outcome outcome = kernel.run(steady());
  ASSERT_TRUE(ok(outcome));
  EXPECT_LT(output_of<uint64_t>(kernel, 1, 1)[0], outcome.counters.cycles / 2);
}

// All ask for more than the bus gives, and note the cycle in which they have had it.
TEST_F(Port, IsSharedEvenly) {
  for (const char* op : {"TLOAD", "TSTORE"}) {
    Kernel kernel =
        peers(fmt::format(R"(
      whole TLOAD, U8, 32, 64
      B.IOT mask=1111, last, ->t<2KB>
      .rept 40
        whole {}, U8, 32, 64
        B.IOT {}
        B.IOR [s1, s4]
      .endr
      C.BSTART.SYS FALL
      fence.d 3, 3
      ssrget CYCLE, ->a0
      C.BSTART.STD FALL
      sdi a0, [s2, 0])",
                          op, op[1] == 'L' ? "mask=1111, last, ->u<2KB>" : "t#1, mask=1111, last"));
    ASSERT_TRUE(ok(kernel.run(steady())));
    std::vector<uint64_t> ends;
    for (size_t pe = 0; pe < kPes; ++pe) ends.push_back(output_of<uint64_t>(kernel, pe, 1)[0]);
    const auto [first, last] = std::ranges::minmax(ends);
    EXPECT_GT(first, kPes * 40 * 2048 / 64) << op;
    EXPECT_LT(last - first, last / 20) << op;
  }
}

TEST_F(Port, ABusErrorOfOnePeEndsThoseThatWaitForItsQuarter) {
  Kernel kernel = peers(R"(
    share
    store_shared
    share 1)");
  sim::Options options = steady();
  options.memory.errors = {{.address = kernel.address("input") + 2 * kPartBytes + 256}};
  const sim::Outcome outcome = kernel.run(options);
  ASSERT_TRUE(breaks(outcome, isa::Rule::kBusError));
  EXPECT_EQ(outcome.fault.pe, 2);
}

}  // namespace
}  // namespace pto::test
