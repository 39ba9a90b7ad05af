#include <fmt/format.h>

#include <algorithm>

#include "tb/conformance/vector.hpp"
#include "tb/sim/report.hpp"

namespace pto::conformance {
namespace {

constexpr uint8_t kBackground = 0xa5;

void overlay(std::vector<uint8_t>& memory, const std::vector<Bytes>& all) {
  for (const Bytes& bytes : all) std::ranges::copy(bytes.values, memory.data() + bytes.address);
}

// FNV-1a, which unlike std::hash is the same everywhere.
uint64_t mix(uint64_t seed, std::string_view name) {
  constexpr uint64_t kPrime = 0x100000001b3;
  for (const char c : name) seed = (seed ^ static_cast<uint8_t>(c)) * kPrime;
  return seed;
}

}  // namespace

sim::Program loaded(const Vector& vector) {
  sim::Program program;
  program.entry = vector.entry;
  program.memory.assign(kMemoryBytes, kBackground);
  overlay(program.memory, vector.memory);
  return program;
}

std::optional<std::string> check(const Vector& vector, sim::Options options) {
  sim::Program program = loaded(vector);
  std::vector<uint8_t> expected = program.memory;
  overlay(expected, vector.writes);

  options.check_races = false;  // needs_one_pe() has its own rules
  options.seed = mix(options.seed, vector.name);
  const sim::Outcome outcome = sim::run(program, options);
  if (outcome.status == sim::Status::kMismatch || outcome.status == sim::Status::kTimeout) {
    return outcome.report;
  }
  const isa::Fault& fault = outcome.fault;
  if (fault.fault_class() != vector.fault || fault.pc != vector.pc) {
    return fmt::format("expected {} at {:#x}, but got {}", isa::name(vector.fault), vector.pc,
                       sim::describe_fault(program, fault));
  }
  if (has_address(vector.fault) && fault.value != vector.address) {
    return fmt::format("the fault's address is {:#x}, expected {:#x}", fault.value, vector.address);
  }
  if (program.memory != expected) {
    const auto [found, wanted] = std::ranges::mismatch(program.memory, expected);
    return fmt::format("the byte at {:#x} is {:#04x}, expected {:#04x}", wanted - expected.begin(),
                       *found, *wanted);
  }
  if (outcome.flags != vector.flags) {
    return fmt::format("the flags are {:#07b}, expected {:#07b}", outcome.flags, vector.flags);
  }
  return std::nullopt;
}

}  // namespace pto::conformance
