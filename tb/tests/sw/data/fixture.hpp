// Runs the command in a folder that holds the files that NumPy wrote.
#pragma once

#include <regex>

#include "sw/npy/array.hpp"
#include "tb/tests/support/command.hpp"

namespace pto::test {

class DataTest : public CommandTest {
 protected:
  // first.s loses its declarations, so that flags and files alone give the types and shapes.
  void SetUp() override {
    CommandTest::SetUp();
    std::filesystem::copy(PTO_ROOT "/tb/tests/sw/data/numpy", ".");
    const std::regex declaration(R"(\.(array|scalar|input) .*)");
    write_file("first.s", std::regex_replace(read_file("first.s"), declaration, ""));
  }

  // The file d.npy after a command that must succeed.
  static std::string saved_by(const std::string& arguments) {
    std::filesystem::remove("d.npy");
    const Result result = pto(arguments + " --model");
    EXPECT_EQ(result.status, 0) << arguments << '\n' << result.err;
    return result.status == 0 ? read_file("d.npy") : "";
  }

  template <typename T>
  static void save(const std::string& path, isa::DataType type, const npy::Shape& shape,
                   const std::vector<T>& values) {
    write_file(path, npy::pack(npy::header_of(type, shape), bytes_of(values)));
  }

  static npy::Array load(const std::string& path, isa::DataType type) {
    std::string bytes = read_file(path);
    const npy::Header header = npy::unpack(bytes, path);
    return npy::interpret(header, bytes, type);
  }

  // k.s does nothing, and has the symbol X of that many bytes.
  static void write_kernel(size_t bytes, const std::string& directives = "") {
    write_file("k.s", fmt::format("_start: BSTART.SYS FALL\n ebreak 0\n .data\nX: .zero {}\n{}\n",
                                  bytes, directives));
  }

  // The bytes of X after a run of k.s that must succeed.
  static std::string x_after(const std::string& flags) {
    const Result result = pto("run --model k.s --out X=x.bin " + flags);
    EXPECT_EQ(result.status, 0) << flags << '\n' << result.err;
    return result.status == 0 ? read_file("x.bin") : "";
  }

  static void expect_refused(const std::string& flags, const std::string& words) {
    expect_refusal("run --model k.s " + flags, words);
  }
};

}  // namespace pto::test
