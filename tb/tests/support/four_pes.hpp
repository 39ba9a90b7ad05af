// For tests of `core4`. They run on the model in every build, and in lockstep where its RTL is
// built.
#pragma once

#include "tb/tests/support/kernel.hpp"

namespace pto::test {

inline constexpr const char* kFourPes = "core4";

inline bool has_four_pes() { return sim::find_config(kFourPes).make_core != nullptr; }

// From random state. With a seed, on a memory that takes every liberty.
inline sim::Options on_four_pes(sim::Mode mode, std::optional<uint64_t> stall_seed = {}) {
  sim::Options options;
  options.config = kFourPes;
  options.mode = mode;
  options.random_state = true;
  options.memory.stalls = stall_seed ? 30 : 0;
  options.seed = stall_seed.value_or(1);
  return options;
}

inline std::vector<sim::Mode> four_pe_modes() {
  if (has_four_pes()) return {sim::Mode::kModel, sim::Mode::kLockstep};
  return {sim::Mode::kModel};
}

class FourPeTest : public testing::TestWithParam<sim::Mode> {
 protected:
  static sim::Options steady() { return on_four_pes(GetParam()); }
  static sim::Options stalled(uint64_t seed) { return on_four_pes(GetParam(), seed); }
};

// What only the RTL has: timing, and a bus.
class FourPeRtlTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_four_pes()) GTEST_SKIP() << "core4 is not built";
  }

  static sim::Options steady() { return on_four_pes(sim::Mode::kLockstep); }
};

}  // namespace pto::test

#define PTO_ON_FOUR_PES(suite)                                \
  INSTANTIATE_TEST_SUITE_P(                                   \
      , suite, testing::ValuesIn(pto::test::four_pe_modes()), \
      [](const auto& test) { return test.param == pto::sim::Mode::kModel ? "model" : "rtl"; })
