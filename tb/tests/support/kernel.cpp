#include "tb/tests/support/kernel.hpp"

#include "sw/asm/program.hpp"

namespace pto::test {

Kernel::Kernel(std::string_view text, uint64_t memory_bytes)
    : program_(sim::load(as::build_image(text), memory_bytes)) {}

uint64_t Kernel::address(std::string_view symbol) {
  return static_cast<uint64_t>(program_.symbol(symbol).data() - program_.memory.data());
}

void Kernel::write_bytes(std::string_view symbol, const void* bytes, size_t size) {
  const std::span<uint8_t> target = program_.symbol(symbol);
  if (size > target.size()) throw std::length_error("too many values for " + std::string(symbol));
  std::memcpy(target.data(), bytes, size);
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

std::vector<std::string> built_configs() {
  std::vector<std::string> names;
  for (const sim::Config& config : sim::configs()) {
    if (config.make_core != nullptr) names.emplace_back(config.name);
  }
  return names;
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
