#include "tb/tests/support/kernel.hpp"

namespace pto::test {

std::vector<std::string> built_configs() {
  std::vector<std::string> names = sim::built_configs();
  std::erase_if(names, [](const std::string& name) { return sim::find_config(name).pes() > 1; });
  return names;
}

testing::AssertionResult ok(const sim::Outcome& outcome) {
  return testing::AssertionResult(outcome.status == sim::Status::kOk) << outcome.report;
}

testing::AssertionResult breaks(const sim::Outcome& outcome, isa::Rule rule) {
  const bool broken = outcome.status == sim::Status::kFault && outcome.fault.rule == rule;
  return testing::AssertionResult(broken)
         << "expected " << isa::name(rule) << ", got " << sim::to_string(outcome.status) << '\n'
         << outcome.report;
}

sim::Options in_lockstep(const std::string& config, std::optional<uint64_t> stall_seed) {
  sim::Options options;
  options.config = config;
  options.random_state = true;
  options.memory.stalls = stall_seed ? 30 : 0;
  options.seed = stall_seed.value_or(1);
  return options;
}

}  // namespace pto::test
