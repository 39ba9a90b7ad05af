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

#include "tb/harness/harness.hpp"

namespace pto::test {

class Kernel : public sim::Harness {
 public:
  explicit Kernel(sim::Program program) : Harness(std::move(program)) {}

  // The text defines _start or main. A size of 0 gives the default memory.
  explicit Kernel(std::string_view text, uint64_t memory_bytes = 0)
      : Harness(from_assembly(text, memory_bytes)) {}
};

// A failure shows the outcome's report.
testing::AssertionResult ok(const sim::Outcome& outcome);
testing::AssertionResult breaks(const sim::Outcome& outcome, isa::Rule rule);

// The built configurations that have one PE, since four would all run a test's kernel on the same
// memory.
std::vector<std::string> built_configs();

inline sim::Options on_model(const std::string& config = "default") {
  sim::Options options;
  options.config = config;
  options.mode = sim::Mode::kModel;
  return options;
}

// From random initial state. A seed adds random stalls on the memory bus.
sim::Options in_lockstep(const std::string& config, std::optional<uint64_t> stall_seed = {});

// The parameter is the name of a configuration.
class CoreTest : public testing::TestWithParam<std::string> {
 protected:
  static const sim::Config& config() { return sim::built_config(GetParam()); }
  static sim::Options steady() { return in_lockstep(GetParam()); }
  static sim::Options stalled(uint64_t seed) { return in_lockstep(GetParam(), seed); }
};

}  // namespace pto::test

#define PTO_ON_EVERY_CONFIG(suite)                                                 \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(pto::test::built_configs()), \
                           [](const auto& test) { return test.param; })
