// The cycle account, the trace, the timeline and the reports, through sim::run.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numeric>
#include <sstream>

#include "sw/asm/program.hpp"
#include "tb/observe/timeline.hpp"
#include "tb/observe/tracer.hpp"
#include "tb/sim/report.hpp"
#include "tb/tests/support/kernel.hpp"

namespace pto::observe {
namespace {

using isa::CubeUse;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

test::Kernel example(const std::string& name) {
  return test::Kernel(sim::load(as::load_program(PTO_ROOT "/sw/kernels/" + name)));
}

// Loads A and B, multiplies them `products` times, and then turns `turns` times in a scalar loop.
struct Products {
  std::string type = "FP16";
  unsigned m = 32;
  unsigned n = 32;
  unsigned k = 32;
  unsigned products = 1;
  unsigned turns = 1;

  [[nodiscard]] sim::Counters run(const sim::Options& options) const {
    const sim::Outcome outcome = test::Kernel(fmt::format(R"(
      _start: BSTART.STD FALL
              hl.liu 0x8000, ->a0
              addi zero, 128, ->a1
              addi zero, {5}, ->a2
              BSTART.TLOAD {0}
              B.DATR ND2M32.normal, Zero
              C.B.DIMI {3}, ->lb0
              C.B.DIMI {1}, ->lb1
              B.IOT mask=1111, last, ->t<4KB>
              B.IOR [a0, a1], []
              BSTART.TLOAD {0}
              B.DATR ND2N8.normal, Zero
              C.B.DIMI {2}, ->lb0
              C.B.DIMI {3}, ->lb1
              B.IOT mask=1111, last, ->u<8KB>
              B.IOR [a0, a1], []
              .rept {4}
              BSTART.TMATMUL {0}
              B.FPATR 0, 0, 0, 0, 0, 0, 0
              C.B.DIMI {1}, ->lb0
              C.B.DIMI {2}, ->lb1
              C.B.DIMI {3}, ->lb2
              B.IOT t#1, u#1, mask=1111, last, ->m<8KB>
              .endr
      turn:   BSTART.STD COND, turn
              subi a2, 1, ->a2
              setc.ne a2, zero
              BSTART.SYS FALL
              ebreak 0)",
                                                          type, m, n, k, products, turns))
                                     .run(options);
    EXPECT_TRUE(test::ok(outcome));
    return outcome.counters;
  }
};

uint64_t cycles(const sim::Counters& counters, CubeUse use) { return counters.account[code(use)]; }

uint64_t total(const sim::Counters& counters) {
  return std::reduce(counters.account.begin(), counters.account.end());
}

class Account : public test::CoreTest {};
PTO_ON_EVERY_CONFIG(Account);

TEST_P(Account, AddsUpToTheCyclesHoweverTheRunEnds) {
  for (const char* name : {"first.s", "quantise.s"}) {
    for (const uint64_t limit : {uint64_t{150}, sim::kDefaultMaxCycles}) {
      sim::Options options = stalled(limit);
      options.max_cycles = limit;
      const sim::Counters counters = example(name).run(options).counters;
      EXPECT_GE(counters.cycles, 150);
      EXPECT_EQ(total(counters), counters.cycles) << name << ' ' << limit;
    }
  }
}

TEST_P(Account, BusyIsTheTermsOverTheLanesAndPaddingTheRestOfTheSteps) {
  for (const std::string type : {"FP16", "S8"}) {
    const uint64_t rate = config().lanes() * (type == "S8" ? config().byte_terms : 1);
    const sim::Counters whole = Products{type, 32, 32, 32}.run(steady());
    EXPECT_EQ(cycles(whole, CubeUse::kBusy), 32 * 32 * 32 / rate);
    EXPECT_EQ(cycles(whole, CubeUse::kPadding), 0);

    const sim::Counters ragged = Products{type, 29, 19, 32}.run(steady());
    const uint64_t busy = (29 * 19 * 32 + rate - 1) / rate;
    EXPECT_EQ(cycles(ragged, CubeUse::kBusy), busy);
    EXPECT_EQ(cycles(ragged, CubeUse::kPadding), 32 * 32 * 32 / rate - busy);
  }
}

TEST_P(Account, ASlowMemoryIsWaitingForOperands) {
  sim::Options slow = steady();
  slow.memory.bandwidth = 1;
  const uint64_t operand_bytes = 2 * 32 * 32 * 2;
  EXPECT_LT(cycles(Products{}.run(steady()), CubeUse::kOperands), operand_bytes / 3);
  EXPECT_GT(cycles(Products{}.run(slow), CubeUse::kOperands), operand_bytes * 3 / 4);
}

TEST_P(Account, AScalarLoopIsWaitingForIssue) {
  const sim::Counters counters = Products{.m = 1, .n = 1, .k = 1, .turns = 1000}.run(steady());
  EXPECT_GT(cycles(counters, CubeUse::kIssue), counters.cycles * 9 / 10);
}

TEST_P(Account, ProductsOfOneTermAreDraining) {
  const sim::Counters counters = Products{.n = 64, .k = 1, .products = 12}.run(steady());
  EXPECT_GT(cycles(counters, CubeUse::kDraining), counters.cycles / 2);
}

struct Traced {
  sim::Outcome outcome;
  std::string text;
};

Traced trace(test::Kernel kernel, sim::Options options, TraceOptions what = {}) {
  std::ostringstream out;
  Tracer tracer(out, std::move(what));
  options.observers = {&tracer};
  const sim::Outcome outcome = kernel.run(options);
  return {outcome, out.str()};
}

TraceOptions dumping(const std::string& which, DumpFormat format = {}) {
  return {.instructions = false, .dumps = {Selection(which)}, .format = format};
}

class Trace : public test::CoreTest {};
PTO_ON_EVERY_CONFIG(Trace);

TEST_P(Trace, ListsInstructionsWithTheirLinesAndResults) {
  const test::Kernel kernel(R"(_start: BSTART.SYS FALL
    addi zero, 0, ->a0
    addi zero, 0x123, ->u
    hl.liu 0x8000, ->a1
    swi u#1, [a1, 4]
    BSTART.STD DIRECT, end
    BSTOP
    BSTOP
  end: BSTART.SYS FALL
    ebreak 0)");
  for (const sim::Mode mode : {sim::Mode::kLockstep, sim::Mode::kRtl, sim::Mode::kModel}) {
    sim::Options options = steady();
    options.mode = mode;
    const auto [outcome, text] = trace(kernel, options);
    EXPECT_EQ(std::ranges::count(text, '\n'), outcome.counters.instructions + 2);
    EXPECT_THAT(text,
                ContainsRegex("[0-9]+ +0x[0-9a-f]+  <source>:2 +addi zero, 0, ->a0 +a0 = 0x0\n"));
    EXPECT_THAT(text, ContainsRegex(":3 [^\n]* u#1 = 0x123\n"));
    EXPECT_THAT(text, ContainsRegex(":7 +(C.)?BSTOP +pc = 0x"));
    EXPECT_THAT(text, ContainsRegex(":10 +ebreak 0 +halts"));
    if (mode == sim::Mode::kRtl) continue;
    EXPECT_THAT(text, HasSubstr("[0x8004] = 0x00000123\n"));
  }
}

TEST_P(Trace, NumbersBundlesAlikeInEveryMode) {
  for (const sim::Mode mode : {sim::Mode::kLockstep, sim::Mode::kRtl, sim::Mode::kModel}) {
    sim::Options options = stalled(2);
    options.mode = mode;
    const std::string text = trace(example("first.s"), options).text;
    EXPECT_THAT(text, ContainsRegex("first.s:35 +bundle 3 issues: TMATMUL\n.*bundle 3 completes"));
    if (mode == sim::Mode::kRtl) continue;
    EXPECT_THAT(text, ContainsRegex("bundle 3 completes: TMATMUL +a CUBE_M16 2x2 S32 tile\n"));
    EXPECT_THAT(text, ContainsRegex("TSTORE +16 bytes stored from 0x[0-9a-f]+ .D.0.\n"));
  }
}

TEST_P(Trace, KeepsToItsWindow) {
  sim::Options options = steady();
  options.window = {.first = 100, .last = 250};
  std::istringstream lines(
      trace(test::Kernel("_start: BSTART.STD DIRECT, _start\n BSTOP"), options).text);
  std::vector<uint64_t> listed;
  for (std::string line; std::getline(lines, line);) {
    if (line.find("0x") != std::string::npos) listed.push_back(std::stoull(line));
  }
  EXPECT_GT(listed.size(), 10);
  EXPECT_THAT(listed, testing::Each(testing::AllOf(testing::Ge(100), testing::Le(250))));
}

TEST_P(Trace, DumpsATileAsAMatrixOrInCellOrder) {
  for (const char* which : {"3", "first.s:35"}) {
    EXPECT_THAT(trace(example("first.s"), steady(), dumping(which)).text,
                testing::EndsWith("tile\n       row 0:  58  -8\n       row 1: 139  10\n"));
  }
  EXPECT_EQ(trace(example("first.s"), steady(), dumping("irst.s:35")).text, "");

  // A CELL of CUBE_N8 holds eight 16-bit terms of one column, and then those of the next.
  const DumpFormat cells{.order = TileOrder::kCells, .bits = true};
  EXPECT_THAT(trace(example("first.s"), steady(), dumping("2", cells)).text,
              HasSubstr("  CELL 0, from [0, 0] to [7, 7]\n      byte 0:"
                        " 0x0007 0x0009 0x000b 0x0000 0x0000 0x0000 0x0000 0x0000"
                        " 0x0008 0x000a 0xfff4 0x0000 0x0000 0x0000 0x0000 0x0000\n     byte 32:"));
}

TEST(Elements, AreShownAsTheNumbersThatTheyStandFor) {
  using isa::DataType;
  EXPECT_EQ(sim::element_number(DataType::kFP16, 0xbe00), "-1.5");
  EXPECT_EQ(sim::element_number(DataType::kFP32, 0x3dcccccd), "0.1");
  EXPECT_EQ(sim::element_number(DataType::kFP64, 0x4004000000000000), "2.5");
  EXPECT_EQ(sim::element_number(DataType::kE4M3, 0x7e), "448");
  EXPECT_EQ(sim::element_number(DataType::kS4X2, 0x9), "-7");
  EXPECT_EQ(sim::element_number(DataType::kU64, UINT64_MAX), "18446744073709551615");
  EXPECT_EQ(sim::element_bits(DataType::kS4X2, 0x9), "0x9");
}

class Timelines : public test::CoreTest {};
PTO_ON_EVERY_CONFIG(Timelines);

TEST_P(Timelines, HoldEveryBundleOnceAndAgreeWithTheCounters) {
  Timeline timeline;
  sim::Options options = stalled(3);
  options.observers = {&timeline};
  const sim::Counters counters = Products{.m = 29, .n = 19, .products = 3}.run(options);
  EXPECT_EQ(timeline.end_cycle(), counters.cycles);
  EXPECT_EQ(timeline.account(), counters.account);
  std::vector<std::string> bundles;
  for (const Track& track : timeline.tracks()) {
    uint64_t end = 0;
    for (const Slice& slice : track.slices) {
      EXPECT_GE(slice.first, std::exchange(end, slice.end)) << track.name;
      if (slice.bundle == 0) continue;
      EXPECT_GT(slice.first, slice.issued);
      bundles.push_back(fmt::format("{} {} {}", track.name, slice.bundle, slice.label->name));
    }
  }
  EXPECT_THAT(bundles, testing::ElementsAre("load 1 TLOAD", "load 2 TLOAD", "CUBE 3 TMATMUL",
                                            "CUBE 4 TMATMUL", "CUBE 5 TMATMUL"));
}

TEST_P(Timelines, KeepToTheirWindowAndTheirLimit) {
  Timeline windowed;
  Timeline limited(20);
  sim::Options options = steady();
  options.window = {.first = 50, .last = 149};
  options.observers = {&windowed, &limited};
  example("first.s").run(options);
  const sim::CycleAccount account = windowed.account();
  EXPECT_EQ(std::reduce(account.begin(), account.end()), 100);
  EXPECT_FALSE(windowed.truncated());
  EXPECT_TRUE(limited.truncated());
  EXPECT_LT(limited.end_cycle(), windowed.end_cycle());
}

class Reports : public test::CoreTest {};
PTO_ON_EVERY_CONFIG(Reports);

TEST_P(Reports, AMismatchGivesNumbersBitsAndTheBundlesCyclesAndItsTileCanBeDumped) {
  test::Kernel kernel = example("first.s");
  uint8_t& byte = kernel.program().symbol("B").back();
  std::ostringstream out;
  Tracer tracer(out, dumping("2"));
  sim::Options options = steady();
  options.memory.latency = 1000;
  options.observers = {&tracer};
  options.each_cycle = [&byte](sim::Core&) { byte = 0x01; };
  const sim::Outcome outcome = kernel.run(options);
  EXPECT_THAT(outcome.report, ContainsRegex("first.s:27: element .2, 1."));
  EXPECT_THAT(outcome.report,
              HasSubstr("\n  RTL    0x01f4  500\n  model  0xfff4  -12\n  bundle 2 "));
  const uint64_t cycle = outcome.counters.cycles;
  EXPECT_THAT(outcome.report, HasSubstr(fmt::format("cycle {} of the run", cycle)));
  ASSERT_TRUE(outcome.suspect);
  EXPECT_TRUE(outcome.suspect->contains(cycle) && outcome.suspect->contains(cycle - 1000));
  EXPECT_FALSE(outcome.suspect->contains(0));
  EXPECT_EQ(std::stoull(out.str()), cycle);
  EXPECT_THAT(out.str(), HasSubstr("row 2:  11 500\n"));
}

TEST_P(Reports, AStalledRunSaysWhoWaitsForWhat) {
  Timeline timeline;
  sim::Options options = steady();
  options.memory.latency = 5000;
  options.observers = {&timeline};
  example("first.s").run(options);
  const Slice load = timeline.tracks()[2].slices.front();
  options.observers.clear();
  options.max_cycles = (load.first + load.end) / 2;
  const std::string report = example("first.s").run(options).report;
  EXPECT_THAT(report, HasSubstr("the load engine waits for memory"));
  EXPECT_THAT(report, ContainsRegex("bundle 1 is in flight since cycle [0-9]+: [^\n]*first.s:19"));
  EXPECT_THAT(report, Not(HasSubstr("the store engine waits for memory")));
}

}  // namespace
}  // namespace pto::observe
