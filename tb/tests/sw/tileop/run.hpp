// Records kernels and runs them, for the tests of the TileOP API.
#pragma once

#include <gmock/gmock.h>

#include <common/pto_tileop.hpp>

#include "sw/base/error.hpp"
#include "tb/tests/support/four_pes.hpp"

namespace pto::test {

inline Kernel loaded(pto::Kernel& recorded) {
  return Kernel(sim::load(elf::load(recorded.elf(), "kernel")));
}

inline sim::Options on_model(const std::string& config = "default") {
  sim::Options options;
  options.config = config;
  options.mode = sim::Mode::kModel;
  return options;
}

// In lockstep from random state. A seed adds random stalls on the memory bus.
inline sim::Options with_vector_unit(std::optional<uint64_t> stall_seed = {}) {
  sim::Options options;
  options.random_state = true;
  options.memory.stalls = stall_seed ? 30 : 0;
  options.seed = stall_seed.value_or(1);
  return options;
}

// The message with which a kernel is refused, or nothing.
inline std::string refusal(const std::function<void(pto::Kernel&)>& body,
                           const Target& target = {}) {
  try {
    pto::Kernel kernel(target);
    body(kernel);
    (void)kernel.elf();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

}  // namespace pto::test
