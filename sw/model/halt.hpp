// Fault reporting. An instruction makes all its checks before any side effect. A failed check
// throws Halt, which Machine::step() catches.
#pragma once

#include <exception>

#include "sw/isa/fault.hpp"

namespace pto::model {

using isa::Rule;

struct Halt : std::exception {
  explicit Halt(const isa::Fault& cause) : fault(cause) {}

  isa::Fault fault;  // the machine fills in the PC and the PE
};

[[noreturn]] inline void halt(const isa::Fault& fault) { throw Halt(fault); }

inline void require(bool condition, const isa::Fault& fault) {
  if (!condition) [[unlikely]]
    halt(fault);
}

inline void require(bool condition, Rule rule, uint64_t value = 0) {
  if (!condition) [[unlikely]]
    halt({.rule = rule, .value = value});
}

}  // namespace pto::model
