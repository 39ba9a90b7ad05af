// Runs the pto command, whose path is PTO_COMMAND, as a user's script would.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include "sw/base/file.hpp"

namespace pto::test {

// Each test runs in a folder of its own, which holds first.s.
class CommandTest : public testing::Test {
 protected:
  struct Result {
    int status;
    std::string out;
    std::string err;
  };

  void SetUp() override {
    std::string pattern = testing::TempDir() + "pto-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    std::filesystem::current_path(folder_ = pattern);
    std::filesystem::copy_file(PTO_ROOT "/sw/kernels/first.s", "first.s");
  }

  void TearDown() override {
    std::filesystem::current_path(home_);
    std::filesystem::remove_all(folder_);
  }

  static Result pto(const std::string& arguments) {
    const int status =
        std::system(fmt::format("'{}' {} >out 2>err", PTO_COMMAND, arguments).c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read_file("out"), read_file("err")};
  }

  static void expect_refusal(const std::string& arguments, const std::string& words) {
    const Result result = pto(arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_EQ(result.out, "") << arguments;
    EXPECT_THAT(result.err, testing::HasSubstr(words)) << arguments;
  }

 private:
  std::filesystem::path home_ = std::filesystem::current_path();
  std::filesystem::path folder_;
};

template <typename T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

}  // namespace pto::test
