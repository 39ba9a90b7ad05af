// TileOP from the shell: pto matmul, the compiler's errors, and the manual's steps.

#include "tb/tests/support/command.hpp"

#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <random>
#include <set>
#include <sstream>

namespace pto {
namespace {

namespace fs = std::filesystem;
using test::save;
using testing::ElementsAre;
using testing::HasSubstr;

// In the test's folder, build/ is the build.
class Shell : public test::CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    fs::create_directory_symlink(fs::path(PTO_COMMAND).parent_path(), "build");
  }

  // Stops at the first failure, and sends both outputs to "out".
  static int run(const std::string& script) { return shell("set -e; exec 2>&1; " + script); }
};

template <typename T>
std::vector<T> result(const std::string& description) {
  std::string bytes = read_file("d.npy");
  EXPECT_EQ(to_string(npy::unpack(bytes, "d.npy")), description);
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

class MatmulCommand : public Shell {
 protected:
  void SetUp() override {
    Shell::SetUp();
    save<float>("a.npy", 'f', {2, 3}, {1, 2, 3, -4, -5, -6});
    save<float>("b.npy", 'f', {3, 2}, {1, 0, 0, 1, 2, -2});
    save<float>("row.npy", 'f', {2}, {0.5, 2});
  }

  static testing::AssertionResult matmul(const std::string& arguments) {
    const int status = run("build/pto matmul -o d.npy " + arguments);
    return testing::AssertionResult(status == 0) << read_file("out");
  }
};

TEST_F(MatmulCommand, MultipliesOnTheRtlAndReportsInJson) {
  ASSERT_TRUE(matmul("a.npy b.npy --json"));
  EXPECT_THAT(result<float>("2x2 float32"), ElementsAre(7, -4, -16, 7));
  const auto outcome = nlohmann::json::parse(read_file("out"));
  EXPECT_EQ(outcome["status"], "ok");
  EXPECT_EQ(outcome["macs"], 12);
  EXPECT_GT(outcome["cycles"], 0);
}

TEST_F(MatmulCommand, IsBitExactOnTheRtlWithTails) {
  std::mt19937 random(1);
  const auto numbers = [&random](const char* path, uint64_t rows, uint64_t columns) {
    std::vector<float> values(rows * columns);
    for (float& value : values) value = std::normal_distribution<float>()(random);
    save(path, 'f', {rows, columns}, values);
    return values;
  };
  using Shape = std::array<uint64_t, 3>;
  for (const auto& [m, n, k] : {Shape{1, 1, 1}, {33, 35, 19}, {101, 64, 300}, {203, 100, 77}}) {
    const std::vector<float> a = numbers("a.npy", m, k);
    const std::vector<float> b = numbers("b.npy", k, n);
    std::vector<float> d(m * n);
    for (size_t i = 0; i < d.size(); ++i) {
      for (size_t term = 0; term < k; ++term)
        d[i] = std::fmaf(a[i / n * k + term], b[term * n + i % n], d[i]);
    }
    ASSERT_TRUE(matmul("a.npy b.npy --rtl"));
    EXPECT_TRUE(result<float>(fmt::format("{}x{} float32", m, n)) == d)
        << m << 'x' << n << 'x' << k;
  }
}

TEST_F(MatmulCommand, AppliesBiasActivationAndOutputType) {
  ASSERT_TRUE(
      matmul("a.npy b.npy --type bf16 --bias row.npy --activation ReLU --output-type fp16"));
  EXPECT_THAT(result<uint16_t>("2x2 float16"), ElementsAre(0x4780, 0, 0, 0x4880));
  ASSERT_TRUE(matmul("a.npy b.npy --activation prelu --slope row.npy"));
  EXPECT_THAT(result<float>("2x2 float32"), ElementsAre(7, -8, -8, 7));
  ASSERT_TRUE(matmul("a.npy b.npy --output-type s8 --scale 10 --offset 3"));
  EXPECT_THAT(result<int8_t>("2x2 int8"), ElementsAre(73, -37, -128, 73));
  ASSERT_TRUE(matmul("a.npy b.npy --scale row.npy"));
  EXPECT_THAT(result<float>("2x2 float32"), ElementsAre(3.5, -8, -8, 14));
}

TEST_F(MatmulCommand, StartsFromTheBiasSoThatSmallTermsAreLost) {
  save<float>("ones.npy", 'f', {2}, {1, 1});
  save<float>("large.npy", 'f', {1}, {0x1p24});
  save<float>("column.npy", 'f', {2, 1}, {1, 1});
  for (const char* option : {"--bias", "--accumulator"}) {
    ASSERT_TRUE(matmul(fmt::format("ones.npy column.npy {} large.npy", option)));
    EXPECT_THAT(result<float>("1 float32"), ElementsAre(0x1p24));
  }
}

TEST_F(MatmulCommand, TakesPackedWeightsWithScales) {
  save<uint8_t>("fp4.npy", 'u', {3, 1}, {0x42, 0x00, 0x2a});  // 1 2; 0 0; -1 1
  save<uint8_t>("scales.npy", 'u', {1, 2}, {128, 126});
  ASSERT_TRUE(matmul("a.npy fp4.npy --a-type fp16 --b-type e2m1x2 --b-scale scales.npy"));
  EXPECT_THAT(result<float>("2x2 float32"), ElementsAre(-4, 2.5, 4, -7));
}

TEST_F(MatmulCommand, EmitsAKernelThatRunsWithOtherRows) {
  ASSERT_TRUE(matmul("a.npy b.npy --run-time-m --emit k.elf"));
  ASSERT_EQ(run("build/pto run k.elf --in A=a.npy --in B=b.npy --arg M=1 --out D=d.npy"), 0)
      << read_file("out");
  EXPECT_THAT(result<float>("2x2 float32"), ElementsAre(7, -4, 0, 0));
}

TEST_F(MatmulCommand, RefusesBadInputAndWritesNothing) {
  save<int8_t>("bytes.npy", 'i', {3, 2}, {1, 2, 3, 4, 5, 6});
  const std::vector<std::pair<const char*, const char*>> cases{
      {"a.npy a.npy", "a.npy: it is 2x3"},
      {"a.npy missing.npy", "missing.npy"},
      {"a.npy bytes.npy", "both floating"},
      {"a.npy b.npy --type fp128", "--type: 'fp128' is not one of FP32"},
      {"a.npy b.npy --output-type s16", "--output-type"},
      {"a.npy b.npy --bias a.npy", "the bias must be 1x2"},
      {"a.npy b.npy --bias row.npy --accumulator row.npy", "give one of them"},
      {"a.npy b.npy --type e4m3 --b-scale row.npy", "A is E4M3, which needs a scale too"},
      {"a.npy b.npy --activation lrelu", "--slope"},
      {"a.npy b.npy --scale -1", "must be a positive number"},
      {"a.npy b.npy --output-type s8 --offset 999", "-256 to 255"},
  };
  for (const auto& [arguments, words] : cases) {
    expect_refusal(fmt::format("matmul -o d.npy {}", arguments), words);
    EXPECT_FALSE(fs::exists("d.npy"));
  }
}

using Compiler = Shell;

TEST_F(Compiler, GivesOneSentenceForEachMistake) {
  const std::string source = read_file(PTO_ROOT "/tb/tests/sw/tileop/mistakes.cpp.in");
  write_file("mistakes.cpp", source);
  // Only Clang has a limit on errors, and only it knows the flag that lifts that.
  const bool clang = run("build/pto-c++ -E -dM -x c++ /dev/null | grep -q __clang__") == 0;
  EXPECT_NE(run(fmt::format("build/pto-c++ -fsyntax-only {} mistakes.cpp",
                            clang ? "-ferror-limit=0" : "")),
            0);

  const std::string output = read_file("out");
  std::multiset<std::string> errors;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.find(" error: ") != std::string::npos) errors.insert(line);
  }
  size_t marked = 0;
  int number = 1;
  lines = std::istringstream(source);
  for (std::string line; std::getline(lines, line); ++number) {
    const size_t mark = line.find("// ! ");
    if (mark == std::string::npos) continue;
    ++marked;
    EXPECT_THAT(errors, testing::Contains(HasSubstr(line.substr(mark + 5))));
    EXPECT_TRUE(output.find(fmt::format("mistakes.cpp:{}:", number)) != std::string::npos) << line;
  }
  EXPECT_EQ(errors.size(), marked);
}

using Manual = Shell;

TEST_F(Manual, LeadsFromAnEmptyFileToACheckedKernel) {
  const std::string page = read_file(PTO_ROOT "/docs/tileop.md");
  const auto block = [&page](const std::string& language) {
    const size_t start = page.find("```" + language + "\n") + language.size() + 4;
    return page.substr(start, page.find("```", start) - start);
  };
  write_file("layer.cpp", block("cpp"));
  ASSERT_EQ(run(block("sh")), 0) << read_file("out");
  std::istringstream promised(block("text"));
  for (std::string line; std::getline(promised, line);) {
    if (line != "...") {
      EXPECT_THAT(read_file("out"), HasSubstr(line));
    }
  }
}

}  // namespace
}  // namespace pto
