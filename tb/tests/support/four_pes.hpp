// Fixtures for tests of `core4`. Each test runs on the model, and again in lockstep with the RTL,
// which is skipped unless core4 is built.
#pragma once

#include "tb/tests/support/kernel.hpp"

namespace pto::test {

inline constexpr const char* kFourPes = "core4";
inline constexpr const char* kNoFourPes = "core4 is not built; use make test CONFIG=core4";

inline bool has_four_pes() { return sim::find_config(kFourPes).make_core != nullptr; }

inline sim::Options on_four_pes(sim::Mode mode, std::optional<uint64_t> stall_seed = {}) {
  sim::Options options = in_lockstep(kFourPes, stall_seed);
  options.mode = mode;
  return options;
}

class FourPeTest : public testing::TestWithParam<sim::Mode> {
 protected:
  void SetUp() override {
    if (GetParam() != sim::Mode::kModel && !has_four_pes()) GTEST_SKIP() << kNoFourPes;
  }

  static sim::Options steady() { return on_four_pes(GetParam()); }
  static sim::Options stalled(uint64_t seed) { return on_four_pes(GetParam(), seed); }
};

// For tests of timing and of the bus, which the model does not have.
class FourPeRtlTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!has_four_pes()) GTEST_SKIP() << kNoFourPes;
  }

  static sim::Options steady() { return on_four_pes(sim::Mode::kLockstep); }
};

}  // namespace pto::test

#define PTO_ON_FOUR_PES(suite)                                                     \
  INSTANTIATE_TEST_SUITE_P(                                                        \
      , suite, testing::Values(pto::sim::Mode::kModel, pto::sim::Mode::kLockstep), \
      [](const auto& test) { return test.param == pto::sim::Mode::kModel ? "model" : "rtl"; })
