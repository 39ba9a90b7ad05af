// Computes the age of every tile source, the n of t#n, once hands have been chosen.
#pragma once

#include <optional>

#include "sw/tileop/api/target.hpp"
#include "sw/tileop/lower/flow.hpp"

namespace pto::tileop {

struct OutOfReach {
  uint32_t variable;
  uint32_t write;
  uint32_t statement;
  bool paths_differ;  // otherwise newer tiles evict it
};

// Where two paths would give a tile different ages, inserts filler tiles on the shorter one.
// Returns the first tile that cannot be named. This is exact, so the choice of hands can be a
// heuristic.
std::optional<OutOfReach> assign_ages(const Flow& flow, const Target& target);

}  // namespace pto::tileop
