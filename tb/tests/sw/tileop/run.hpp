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

inline sim::Options with_vector_unit(std::optional<uint64_t> stall_seed = {}) {
  return in_lockstep("default", stall_seed);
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
