// Finds the vectors to skip on four PEs. Vectors are written for one PE; four that run the same
// program on the same memory give the same result, unless the program is of one of these kinds.
#pragma once

#include "tb/conformance/vector.hpp"

namespace pto::conformance {

struct OnePeKind {
  std::string_view name;
  std::string_view reason;
};

// Null if four PEs must pass the vector. What it expects plays no part in this.
const OnePeKind* needs_one_pe(const Vector& vector);

}  // namespace pto::conformance
