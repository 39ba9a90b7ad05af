// Drives the Verilated element lanes, and compares them and the model with the oracle.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>

#include "Velement_lanes.h"
#include "sw/model/element.hpp"
#include "tb/tests/rtl/unit.hpp"

namespace pto::element {

// A wrong result fails the running test. So does one that comes in the wrong cycle or is not held.
class Lanes {
 public:
  // The registers start with random contents.
  Lanes();
  ~Lanes();

  // Takes a cycle, and returns what the result has to be. The 32-bit lane skips 64-bit types.
  numeric::Element feed(const model::ElementOperation& operation, uint64_t a, uint64_t b = 0,
                        uint64_t c = 0);

  // A cycle without an operation, with `noise` on the operands.
  void idle(uint64_t noise);

  // The RTL's encoding of 1. Resets the lanes.
  uint64_t one_of(isa::DataType type);

 private:
  struct Job {
    unsigned lanes = 0;  // a bit for each
    model::ElementOperation operation{};
    std::array<uint64_t, 3> operands{};
    numeric::Element wanted{};
  };

  void step(const Job& job);
  void check(const char* who, const Job& job, numeric::Element found);

  test::RandomContext context_{1};
  Velement_lanes rtl_{&context_};
  std::deque<Job> in_flight_;
  std::array<std::optional<Job>, 2> last_;
  std::array<std::optional<Job>, 2> last_early_;
  unsigned failures_ = 0;
};

}  // namespace pto::element
