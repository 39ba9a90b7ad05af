// Runs assembly text on the whole core, for tests.
//
//   class Loads : public test::CoreTest {};
//   PTO_ON_EVERY_CONFIG(Loads);
//
//   TEST_P(Loads, CopyARow) {
//     test::Kernel kernel(R"(...)");
//     kernel.write("input", values);
//     ASSERT_TRUE(test::ok(kernel.run(stalled(1))));
//     EXPECT_EQ(kernel.read<float>("output"), values);
//   }
#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <string>
#include <vector>

#include "tb/sim/config.hpp"
#include "tb/sim/run.hpp"

namespace pto::test {

class Kernel {
 public:
  // The text defines _start or main. A size of 0 gives the default memory.
  explicit Kernel(std::string_view text, uint64_t memory_bytes = 0);
  explicit Kernel(sim::Program program) : program_(std::move(program)) {}

  // Writes from the symbol's start. The values must fit in it.
  template <typename T>
  void write(std::string_view symbol, const std::vector<T>& values) {
    write_bytes(symbol, values.data(), values.size() * sizeof(T));
  }

  template <typename T>
  std::vector<T> read(std::string_view symbol) {
    const std::span<uint8_t> bytes = program_.symbol(symbol);
    std::vector<T> values(bytes.size() / sizeof(T));
    std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
    return values;
  }

  uint64_t address(std::string_view symbol);
  sim::Program& program() { return program_; }

  // Memory stays as the run leaves it. Copy the kernel first to run it again from the same start.
  sim::Outcome run(const sim::Options& options) { return sim::run(program_, options); }

 private:
  void write_bytes(std::string_view symbol, const void* bytes, size_t size);

  sim::Program program_;
};

// A failure shows the outcome's report.
testing::AssertionResult ok(const sim::Outcome& outcome);
testing::AssertionResult breaks(const sim::Outcome& outcome, isa::Rule rule);

std::vector<std::string> built_configs();

// The parameter is the name of a configuration.
class CoreTest : public testing::TestWithParam<std::string> {
 protected:
  static const sim::Config& config() { return sim::built_config(GetParam()); }

  // Both are in lockstep, from random state; the second on a memory that takes every liberty.
  static sim::Options steady();
  static sim::Options stalled(uint64_t seed);
};

}  // namespace pto::test

#define PTO_ON_EVERY_CONFIG(suite)                                                 \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(pto::test::built_configs()), \
                           [](const auto& test) { return test.param; })
