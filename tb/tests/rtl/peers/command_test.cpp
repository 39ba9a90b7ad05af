// What the pto command shows of four PEs.

#include "tb/tests/support/command.hpp"

#include <nlohmann/json.hpp>

#include "tb/tests/rtl/peers/program.hpp"

namespace pto::test {
namespace {

using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

class Command : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    if (!has_four_pes()) GTEST_SKIP() << kNoFourPes;
  }

  static Result run(const std::string& arguments) { return pto("run --config core4 " + arguments); }
};

TEST_F(Command, JsonCountsEachPeAndNamesTheOneAtFault) {
  write_file("kernel.s", peers_text("delay 10\n on 3, done\n share"));
  const Result result = run("--json kernel.s");
  EXPECT_EQ(result.status, 1);
  const json report = json::parse(result.out);
  EXPECT_EQ(report["pe"], 0);
  EXPECT_EQ(report["rule"], "rendezvous-missed");
  ASSERT_EQ(report["pes"].size(), kPes);
  EXPECT_EQ(report["pes"][3]["rule"], "breakpoint");
  // Ten more rounds of three instructions, and of the BSTART that commits their branch.
  EXPECT_EQ(report["pes"][1]["instructions"], report["pes"][0]["instructions"].get<int>() + 40);
}

TEST_F(Command, TheTraceNamesThePeOfEachLine) {
  write_file("kernel.s", peers_text("share"));
  ASSERT_EQ(run("kernel.s --trace=trace").status, 0);
  for (size_t pe = 0; pe < kPes; ++pe) {
    EXPECT_THAT(read_file("trace"),
                ContainsRegex(fmt::format("[0-9] +{0} +0x[^\n]*ssrget[^\n]*s0 = (0x)?{0}", pe)));
  }
}

TEST_F(Command, TheTimelineHasTracksForEachPe) {
  write_file("kernel.s", peers_text("delay 30\n share"));
  ASSERT_EQ(run("kernel.s --timeline timeline.json").status, 0);
  const std::string text = read_file("timeline.json");
  EXPECT_TRUE(json::accept(text));
  for (size_t pe = 0; pe < kPes; ++pe) EXPECT_THAT(text, HasSubstr(fmt::format("PE {} load", pe)));
  EXPECT_THAT(text, HasSubstr("rendezvous"));
}

TEST_F(Command, AMemoryWithoutRoomForFourStacksIsRefused) {
  const sim::Program program = Kernel(peers_text("")).program();
  write_file("kernel.s", peers_text(""));
  const uint64_t one_stack = (program.stack + 4095) / 4096 * 4096;
  expect_refusal(fmt::format("run --config core4 --model --memory {} kernel.s", one_stack),
                 "its 4 stacks need");
}

TEST_F(Command, TheExampleKeepsNineLanesInTenBusy) {
  const Result result = run("--json '" PTO_ROOT "/sw/kernels/cooperative.s'");
  ASSERT_EQ(result.status, 0) << result.err;
  const json report = json::parse(result.out);
  for (const json& pe : report["pes"]) EXPECT_EQ(pe["macs"], 64 * 256 * 256);
  EXPECT_GE(report["utilisation"], 0.9);
}

}  // namespace
}  // namespace pto::test
