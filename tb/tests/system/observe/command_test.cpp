// The flags that watch a run, as a user's shell sees them.

#include "tb/observe/command.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>

#include "tb/tests/support/command.hpp"
#include "tb/tests/support/kernel.hpp"

namespace pto::observe {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::ContainsRegex;
using testing::HasSubstr;

const std::string kAwkward = R"(a "b" \c <d> & it's $e `f`.s)";

std::string read_line(std::FILE* file) {
  std::string line;
  for (int c = 0; !line.ends_with('\n') && (c = std::fgetc(file)) != EOF;)
    line += static_cast<char>(c);
  return line;
}

// The folder also holds first.s under an awkward name, and a kernel that counts for ever.
class Watching : public test::CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    if (test::built_configs().empty()) GTEST_SKIP() << "no configuration with one PE is built";
    fs::copy_file("first.s", kAwkward);
    write_file("count.s", "_start: BSTART.STD DIRECT, _start\n addi a0, 1, ->a0\n BSTOP\n");
  }

  static std::string config() { return test::built_configs().back(); }

  static std::string run(const std::string& arguments) {
    return fmt::format("{} run --config {} {}", shell_word(PTO_COMMAND), config(), arguments);
  }

  // The first and the last time in a waveform, as GTKWave's own reader finds them.
  static std::pair<uint64_t, uint64_t> times(const std::string& wave) {
    EXPECT_EQ(shell("fst2vcd " + shell_word(wave) + " | sed -n 's/^#//p' | sed -n '1p;$p'"), 0);
    const std::string text = read_file("out");
    return {std::stoull(text), std::stoull(text.substr(text.find('\n')))};
  }

  // Starts count.s, calls `wait` with its standard output, presses Ctrl-C, and returns the last
  // line.
  template <typename Wait>
  static std::string interrupt(const std::string& arguments, Wait wait) {
    (void)std::signal(SIGINT, SIG_DFL);
    const std::string command =
        "echo $$; exec " + run("count.s --max-cycles 999999999 " + arguments);
    std::FILE* const out = popen(command.c_str(), "r");
    const pid_t process = std::stoi(read_line(out));
    wait(out);
    kill(process, SIGINT);
    std::string last;
    for (std::string line; !(line = read_line(out)).empty();) last = line;
    const int status = pclose(out);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGINT) << status;
    return last;
  }
};

TEST_F(Watching, TheAccountEndsTheSummaryAndIsInTheJson) {
  ASSERT_EQ(shell(run("first.s")), 0);
  EXPECT_THAT(read_file("out"),
              ContainsRegex("busy +[12] .*padding.*operands.*issue.*draining[^\n]*%\n$"));
  ASSERT_EQ(shell(run("--trace first.s --dump all --json")), 0);
  const json outcome = json::parse(read_file("out"));
  uint64_t total = 0;
  for (const char* use : {"busy", "padding", "operands", "issue", "draining"}) {
    total += outcome["account"][use].get<uint64_t>();
  }
  EXPECT_EQ(total, outcome["cycles"]);
  EXPECT_THAT(read_file("err"), HasSubstr("row 1: 139  10\n"));
}

TEST_F(Watching, AnAwkwardNameStaysTextInBothTimelines) {
  ASSERT_EQ(shell(run(shell_word(kAwkward) + " --timeline t.json --timeline t.SVG")), 0);
  const json timeline = json::parse(read_file("t.json"));
  std::vector<std::string> tracks;
  std::vector<std::string> sources;
  for (const json& event : timeline["traceEvents"]) {
    if (event["name"] == "thread_name") tracks.push_back(event["args"]["name"]);
    if (event["name"] == "TMATMUL") sources.push_back(event["args"]["source"]);
  }
  EXPECT_THAT(tracks, testing::IsSupersetOf({"scalar core", "load", "store", "CUBE"}));
  EXPECT_THAT(sources, testing::ElementsAre(kAwkward + ":35"));

  if (!has_tool("xmllint")) GTEST_SKIP() << "xmllint is not installed";
  ASSERT_EQ(shell("xmllint --xpath 'string(/)' t.SVG"), 0) << read_file("err");
  EXPECT_THAT(read_file("out"), HasSubstr(kAwkward + " on " + config()));
  EXPECT_THAT(read_file("out"), HasSubstr("bundle 3: TMATMUL " + kAwkward + ":35"));
}

std::string arguments_of(sim::Options options) {
  sim::Options defaults;
  return shell_arguments(sim::option_flags(options), sim::option_flags(defaults),
                         sim::backend_kind(options));
}

TEST_F(Watching, TheRepeatingCommandReachesAShellWordForWord) {
  for (const std::string& name : std::vector<std::string>{kAwkward, "~", "a\nb", "*"}) {
    sim::Options options;
    options.config = "-x";
    options.wave = name;
    ASSERT_EQ(shell("printf '[%s]' " + arguments_of(options)), 0);
    EXPECT_EQ(read_file("out"), "[--config=-x][--wave][" + name + "]");
  }
  EXPECT_EQ(shell_word(""), "''");
}

TEST(RepeatingCommand, HasTheChangedFlagsThatItsBackendTakes) {
  sim::Options options;
  options.check_bounds = options.check_races = false;
  options.memory.errors = {{0x200}};
  EXPECT_EQ(arguments_of(options), "--no-bounds-check --no-race-check --bus-error 0x200");
  options.mode = sim::Mode::kModel;
  EXPECT_EQ(arguments_of(options), "--model --no-bounds-check --no-race-check");
}

TEST_F(Watching, AWaveformRecordsItsWindowAlone) {
  if (PTO_WAVES == 0) GTEST_SKIP() << "waveforms are not built (PTO_WAVES)";
  if (!has_tool("fst2vcd")) GTEST_SKIP() << "fst2vcd is not installed";
  ASSERT_EQ(shell(run("first.s --wave pto.fst --window 100:149")), 0) << read_file("err");
  const auto [first, last] = times("pto.fst");
  EXPECT_GT(first, 1000);
  EXPECT_NEAR(static_cast<double>(last - first), 500, 10);

  ASSERT_EQ(shell(run("first.s --wave late.fst --window 99999:")), 0);
  EXPECT_THAT(read_file("err"), HasSubstr("before the window began"));
  EXPECT_GT(times("late.fst").first, last);
}

TEST_F(Watching, CtrlCLeavesTheTraceTheTimelineAndTheWaveformWhole) {
  const bool waves = PTO_WAVES != 0 && has_tool("fst2vcd");
  const std::string flags = waves ? "--wave w.fst" : "";
  const std::string last =
      interrupt(flags + " --trace --timeline t.json --json 2>&1 >outcome", [](std::FILE* out) {
        for (int line = 0; line < 100; ++line) read_line(out);
      });
  EXPECT_THAT(last, HasSubstr("the vector unit has nothing to do\n"));
  const json outcome = json::parse(read_file("outcome"));
  EXPECT_EQ(outcome["status"], "interrupted");
  EXPECT_GT(json::parse(read_file("t.json"))["traceEvents"].size(), 20);
  if (!waves) return;
  EXPECT_GT(times("w.fst").second, 10 * outcome["cycles"].get<uint64_t>());
}

TEST_F(Watching, ALongRunShowsProgressOnATerminal) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  if (terminal < 0 || unlockpt(terminal) != 0) GTEST_SKIP() << "the system has no pseudo-terminals";
  std::string shown(200, '\0');
  interrupt(fmt::format("--trace=t.txt --window :99 2>{}", ptsname(terminal)),
            [&](std::FILE*) { EXPECT_GT(read(terminal, shown.data(), shown.size()), 0); });
  close(terminal);
  EXPECT_THAT(shown, ContainsRegex("^\r.* s: [0-9]+ instructions, [0-9]+ cycles"));
  EXPECT_THAT(read_file("t.txt"), ContainsRegex("addi a0.* ends: interrupted\n$"));
}

TEST_F(Watching, AClosedPipeEndsTheRunQuietly) {
  (void)std::signal(SIGPIPE, SIG_DFL);
  ASSERT_EQ(shell(run("count.s --trace --timeline t.json | head -3")), 0);
  EXPECT_EQ(read_file("err"), "");
  EXPECT_TRUE(json::accept(read_file("t.json")));
}

TEST_F(Watching, MistakesAreRefusedWithTheirCauseAndLoseNothing) {
  write_file("t.txt", "old");
  for (const auto& [arguments, cause] : std::vector<std::pair<std::string, std::string>>{
           {"--window 5", "is not FIRST:LAST"},
           {"--window 1:x", "is not FIRST:LAST"},
           {"--window 1:99999999999999999999", "is not FIRST:LAST"},
           {"--window 9:5", "ends before it begins"},
           {"--dump 0", "is not a bundle's number"},
           {"--dump t#1", "is not a bundle's number"},
           {"--dump 1 --rtl", "leave out --rtl"},
           {"--timeline t.png", "must end in .json or .svg"},
           {"--timeline t.svg --model", "leave out --model"},
           {"--timeline no/t.svg", "no/t.svg: cannot be written"},
           {"--in A=absent.bin", "absent.bin: cannot be read"}}) {
    EXPECT_EQ(shell(run("first.s --trace=t.txt " + arguments)), 2) << arguments;
    EXPECT_THAT(read_file("err"), HasSubstr(cause));
    EXPECT_EQ(read_file("t.txt"), "old");
  }
  EXPECT_EQ(shell(run("first.s --dump 9")), 0);
  EXPECT_THAT(read_file("err"), HasSubstr("--dump 9: no such bundle"));
}

}  // namespace
}  // namespace pto::observe
