#include "tb/tests/support/kernel.hpp"

namespace pto::test {

testing::AssertionResult ok(const sim::Outcome& outcome) {
  return testing::AssertionResult(outcome.status == sim::Status::kOk) << outcome.report;
}

testing::AssertionResult breaks(const sim::Outcome& outcome, isa::Rule rule) {
  const bool broken = outcome.status == sim::Status::kFault && outcome.fault.rule == rule;
  return testing::AssertionResult(broken)
         << "expected " << isa::name(rule) << ", got " << sim::to_string(outcome.status) << '\n'
         << outcome.report;
}

sim::Options CoreTest::steady() {
  sim::Options options;
  options.config = GetParam();
  options.random_state = true;
  return options;
}

sim::Options CoreTest::stalled(uint64_t seed) {
  sim::Options options = steady();
  options.memory.stalls = 30;
  options.seed = seed;
  return options;
}

}  // namespace pto::test
