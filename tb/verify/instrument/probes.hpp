// Puts calls of runtime/probes.hpp into the RTL, for line and toggle coverage.
//
// Verilator's own coverage will not do: 5.006 counts no block that ends in a return, loses the
// points of functions in packages, and spends a statement on every bit that it follows.
#pragma once

#include "tb/verify/instrument/outline.hpp"

namespace pto::instrument {

// Returns where the probes are, as lines with tabs between these fields:
//   line     PROBE  FILE LINE   a statement starts there, and has run if that probe has
//   excluded PROBE  FILE LINE   the same, under a "// Not covered: REASON"
//   constant NAME   FILE LINE   a function that has no probes because a constant needs it
//   signal   NUMBER FILE LINE NAME
std::string add_probes(std::span<File> files);

}  // namespace pto::instrument
