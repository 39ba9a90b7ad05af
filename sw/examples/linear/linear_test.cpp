#include "linear.hpp"

#include <gtest/gtest.h>

#include <random>
#include <tb/harness/harness.hpp>

namespace {

class Linear : public testing::TestWithParam<std::string> {
 protected:
  template <typename T>
  std::vector<T> random_values(size_t count) {
    std::vector<T> values(count);
    for (T& value : values) value = static_cast<T>(static_cast<int16_t>(random_()));
    return values;
  }

 private:
  std::mt19937 random_{1};
};

TEST_P(Linear, EqualsThreeLoops) {
  const auto x = random_values<int8_t>(kRows * kInputs);
  const auto w = random_values<int8_t>(kInputs * kOutputs);
  const auto bias = random_values<int32_t>(kOutputs);
  std::vector<int32_t> expected;
  for (size_t row = 0; row < kRows; ++row) {
    for (size_t column = 0; column < kOutputs; ++column) {
      int32_t sum = bias[column];
      for (size_t k = 0; k < kInputs; ++k) sum += x[row * kInputs + k] * w[k * kOutputs + column];
      expected.push_back(sum);
    }
  }

  auto harness = pto::sim::Harness::from_file("linear.elf");
  harness.write("X", x);
  harness.write("W", w);
  harness.write("bias", bias);
  pto::sim::Options options;  // the RTL and the model, in lockstep
  options.config = GetParam();
  const pto::sim::Outcome outcome = harness.run(options);

  ASSERT_EQ(outcome.status, pto::sim::Status::kOk) << outcome.report;
  EXPECT_EQ(harness.read<int32_t>("Y"), expected);
  const size_t pes = pto::sim::find_config(GetParam()).pes();  // each runs the whole of this kernel
  EXPECT_EQ(outcome.counters.macs, pes * kRows * kInputs * kOutputs);
}

INSTANTIATE_TEST_SUITE_P(, Linear, testing::ValuesIn(pto::sim::built_configs()),
                         [](const auto& test) { return test.param; });

}  // namespace
