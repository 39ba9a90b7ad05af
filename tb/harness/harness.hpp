// Drives the core from a test suite: load a kernel, fill its symbols, run it, read the results.
//
//   auto harness = pto::sim::Harness::from_file("kernel.elf");
//   harness.write("A", values);
//   const pto::sim::Outcome outcome = harness.run();
//   ASSERT_EQ(outcome.status, pto::sim::Status::kOk) << outcome.report;
//   EXPECT_EQ(harness.read<float>("D"), expected);
//
// A bad file, symbol or configuration is a pto::InputError.
#pragma once

#include <algorithm>
#include <string>
#include <type_traits>
#include <vector>

#include "sw/base/error.hpp"
#include "sw/tileop/api/target.hpp"
#include "tb/sim/config.hpp"
#include "tb/sim/run.hpp"

namespace pto::sim {

class Harness {
 public:
  explicit Harness(Program program) : program_(std::move(program)) {}

  // A size of 0 gives the default memory.
  static Harness from_file(const std::filesystem::path& path, uint64_t memory_bytes = 0);
  static Harness from_elf(std::string_view bytes, uint64_t memory_bytes = 0);
  static Harness from_assembly(std::string_view text, uint64_t memory_bytes = 0);

  // Writes from the symbol's start. The values must fit in it.
  template <typename T>
  void write(std::string_view symbol, const std::vector<T>& values) {
    static_assert(std::is_trivially_copyable_v<T>);
    write_bytes(symbol,
                {reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(T)});
  }

  template <typename T>
  std::vector<T> read(std::string_view symbol) {
    static_assert(std::is_trivially_copyable_v<T>);
    const std::span<uint8_t> bytes = program_.symbol(symbol);
    std::vector<T> values(bytes.size() / sizeof(T));
    std::copy_n(bytes.data(), values.size() * sizeof(T), reinterpret_cast<uint8_t*>(values.data()));
    return values;
  }

  uint64_t address(std::string_view symbol);
  Program& program() { return program_; }

  // Memory stays as the run leaves it. Copy the harness first to run again from the same start.
  // An input that the program declares must have been given.
  Outcome run(const Options& options = {});

 private:
  void write_bytes(std::string_view symbol, std::span<const uint8_t> bytes);

  Program program_;
};

// The names of the configurations whose RTL this library holds.
std::vector<std::string> built_configs();

// What a pto::Kernel needs to know of a configuration.
Target target_of(std::string_view config);

}  // namespace pto::sim
