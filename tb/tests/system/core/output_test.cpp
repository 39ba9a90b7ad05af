// No command loses a file that its user had.
#include <sys/stat.h>

#include "tb/conformance/suite.hpp"
#include "tb/tests/support/command.hpp"

namespace pto::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using testing::StartsWith;

class Outputs : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    write_file("word.inc", "D: .ascii \"tile\"\n");
    write_file("more.dat", "data");
    write_file("k.s", R"(main: BSTART.SYS
      ebreak 0
      .data
      .include "word.inc"
      E: .incbin "more.dat"
      large: .zero 4096)");
    fs::create_symlink("/proc/self/fd/1", "stdout");
  }

  static void expect_kept(const fs::path& file, const std::string& arguments) {
    const std::string before = read_file(file);
    expect_refusal(arguments, "would be lost");
    EXPECT_EQ(read_file(file), before) << arguments;
  }

  static bool has_drafts() {
    return std::ranges::any_of(fs::directory_iterator("."), [](const fs::directory_entry& entry) {
      return entry.path().filename().native().starts_with('.');
    });
  }
};

TEST_F(Outputs, AnInputIsRefusedAsAnOutputUnderAnyName) {
  fs::create_symlink("k.s", "soft");
  fs::create_hard_link("k.s", "hard");
  for (const char* name : {"k.s", "./k.s", "soft", "hard"}) {
    for (const char* command :
         {"run k.s --wave ", "run k.s --trace=", "run k.s --out D=", "as k.s -o ", "raw k.s -o "}) {
      expect_kept("k.s", std::string(command) + name);
    }
  }
  expect_kept("k.s", "as - -o hard <k.s");
}

TEST_F(Outputs, IncludedFilesAndManifestsAreInputs) {
  for (const char* command : {"run k.s --out D=", "run k.s --wave ", "as k.s -o ", "raw k.s -o "}) {
    expect_kept("more.dat", command + std::string("more.dat"));
    expect_kept("word.inc", command + std::string("word.inc"));
  }
  ASSERT_EQ(pto("raw k.s -o k.bin").status, 0);
  expect_kept("k.bin.json", "run k.bin --timeline k.bin.json");
  expect_kept("k.bin.json", "dis k.bin -o k.bin.json");
}

TEST_F(Outputs, AGoldenFileIsNeverWritten) {
  write_file("g.bin", "gold");
  expect_kept("g.bin", "run k.s --out D=g.bin --expect D=g.bin");
  expect_kept("g.bin", "run k.s --out D=g.bin --in E=g.bin");
  fs::copy_file(PTO_ROOT "/tb/tests/sw/data/numpy/d_float32.npy", "g.npy");
  expect_kept("g.npy", "matmul a.npy b.npy -o g.npy --expect g.npy");
  expect_kept("g.npy", "matmul a.npy b.npy -o g.npy --expect D=g.npy");
  expect_kept("g.npy", "matmul a.npy b.npy -o g.npy --accumulator g.npy");
  expect_kept("g.npy", "matmul g.npy b.npy --emit g.npy");
}

TEST_F(Outputs, TwoOutputsCannotShareAFileThatDoesNotExistYet) {
  fs::create_symlink("new", "dangling");
  fs::create_directory_symlink(".", "here");
  for (const char* second : {"--wave new", "--trace=dangling", "--out E=here/new"}) {
    expect_refusal(std::string("run k.s --out D=new ") + second, "another output too");
    EXPECT_FALSE(fs::exists("new"));
  }
}

TEST_F(Outputs, TheFirstNameOfAGlobIsNotTakenForAReport) {
  write_file("a.jsonl", "{}\n");
  write_file("b.jsonl", "{}\n");
  expect_kept("a.jsonl", "conform --junit *.jsonl");
  expect_kept("first.s", "run --wave *.s");
}

TEST_F(Outputs, LinksAreFollowedAndModesKept) {
  for (const char* command : {"run k.s --wave ", "run k.s --trace=", "run k.s --out D="}) {
    fs::remove("link");
    fs::remove("target");
    fs::create_symlink("target", "link");
    ASSERT_EQ(pto(command + std::string("link")).status, 0) << command;
    const size_t size = fs::file_size("target");
    write_file("target", "old");
    fs::permissions("target", fs::perms{0640});
    ASSERT_EQ(pto(command + std::string("link")).status, 0) << command;
    EXPECT_TRUE(fs::is_symlink("link")) << command;
    EXPECT_EQ(fs::file_size("target"), size) << command;
    EXPECT_EQ(fs::status("target").permissions(), fs::perms{0640}) << command;
  }
  EXPECT_FALSE(has_drafts());
}

TEST_F(Outputs, AFifoReceivesTheWaveformAndStays) {
  ASSERT_EQ(mkfifo("fifo", 0600), 0);
  EXPECT_EQ(shell("timeout 60 cat fifo >w.fst & pto run k.s --wave fifo >out && wait $!"), 0);
  EXPECT_TRUE(fs::is_fifo("fifo"));
  EXPECT_EQ(shell("fst2vcd w.fst | grep -q clk_i"), 0);
}

TEST_F(Outputs, StandardOutputIsAppendedTo) {
  write_file("log", "earlier\n");
  EXPECT_EQ(shell("pto run k.s --out D=stdout >>log"), 0);
  EXPECT_THAT(read_file("log"), StartsWith("earlier\ntilePASS"));
  EXPECT_EQ(shell("pto run k.s --out D=stdout >log"), 0);
  EXPECT_THAT(read_file("log"), StartsWith("tilePASS"));
  expect_refusal("run k.s --json --out D=stdout", "standard output is for the JSON");
  expect_refusal("run k.s --out D=out", "the shell has redirected");
}

TEST_F(Outputs, WithNoRoomTheOldFileStaysAndTheCommandSaysSo) {
  for (const char* option : {"--wave old", "--trace=old", "--out large=old"}) {
    write_file("old", "kept");
    EXPECT_EQ(shell(fmt::format("(ulimit -f 0; pto run k.s {}; echo $?) 2>&1 | cat >err", option)),
              0);
    EXPECT_THAT(read_file("err"), HasSubstr("old: cannot be written")) << option;
    EXPECT_THAT(read_file("err"), testing::EndsWith("\n2\n")) << option;
    EXPECT_EQ(read_file("old"), "kept") << option;
  }
  EXPECT_FALSE(has_drafts());
}

TEST_F(Outputs, RunningOutOfMemoryIsSaid) {
  EXPECT_EQ(shell("ulimit -v 500000; pto run k.s --model --memory 1G 2>err"), 2);
  EXPECT_THAT(read_file("err"), HasSubstr("out of memory"));
}

TEST_F(Outputs, ALeadingZeroChangesNoOptionsNumber) {
  write_file("n.s", "main: ebreak 0\n.data\n.quad N\n");
  ASSERT_EQ(pto("as n.s -D N=10 -o n.o").status, 0);
  const auto result_of = [](const char* command, const char* zero) {
    const Result result = pto(fmt::format(fmt::runtime(command), zero));
    return result.out + result.err + (fs::exists("made") ? read_file("made") : "");
  };
  for (const char* command :
       {"as n.s -D N={}10 -o made", "ld n.o --base {}512 -o made", "ld n.o --stack {}1024 -o made",
        "run first.s --memory {}10K", "run first.s --bus-error {}260"}) {
    EXPECT_EQ(result_of(command, "0"), result_of(command, "")) << command;
  }
}

TEST(Junit, TotalsCountSkips) {
  const conformance::Vector vector{};
  const conformance::OnePeKind kind{};
  const std::string xml = conformance::junit_xml({{&vector, {}, 0, &kind}, {&vector, {}, 0}});
  for (const char* element : {"<testsuites ", "<testsuite name=\"\" "}) {
    EXPECT_THAT(
        xml, HasSubstr(std::string(element) + R"(tests="2" failures="0" errors="0" skipped="1")"));
  }
}

}  // namespace
}  // namespace pto::test
