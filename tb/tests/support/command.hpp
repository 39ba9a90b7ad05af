// A fixture that runs the pto command from a shell. Declare the test program with RUNS_PTO.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/wait.h>

#include "sw/base/file.hpp"
#include "tb/tests/support/folder.hpp"
#include "tb/tests/support/npy.hpp"

namespace pto::test {

// Each test runs in a folder of its own, which holds first.s.
class CommandTest : public InFolder {
 protected:
  struct Result {
    int status;
    std::string out;
    std::string err;
  };

  void SetUp() override {
    InFolder::SetUp();
    std::filesystem::copy_file(PTO_ROOT "/sw/kernels/first.s", "first.s");
  }

  // Returns the exit status, and leaves the output in the files "out" and "err". The script can
  // call `pto`.
  static int shell(const std::string& script) {
    const int status = std::system(
        fmt::format("exec >out 2>err; pto() {{ '{}' \"$@\"; }}; {}", PTO_COMMAND, script).c_str());
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  static bool has_tool(const std::string& name) { return shell("command -v " + name) == 0; }

  static Result pto(const std::string& arguments) {
    const int status = shell("pto " + arguments);
    return {status, read_file("out"), read_file("err")};
  }

  static void expect_refusal(const std::string& arguments, const std::string& words) {
    const Result result = pto(arguments);
    EXPECT_EQ(result.status, 2) << arguments;
    EXPECT_EQ(result.out, "") << arguments;
    EXPECT_THAT(result.err, testing::HasSubstr(words)) << arguments;
  }
};

}  // namespace pto::test
