// Finds results that overflowed or were invalid in a run that passed. Each is a line for the user.
#pragma once

#include <string>
#include <vector>

#include "tb/cli/bindings.hpp"

namespace pto::cli {

using Warnings = std::vector<std::string>;

// From the status flags and, because many operations set none, from the saved results.
Warnings numeric_warnings(unsigned flags, const sim::Program& program,
                          const std::vector<Output>& outputs);

// Integer sums wrap without a trace, so this works from the operands. `initial` is M x N, one row
// or empty, and has the sums' type.
Warnings wrap_warnings(const npy::Array& a, const npy::Array& b, const npy::Array& initial);

}  // namespace pto::cli
