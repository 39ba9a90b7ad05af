// The assembler's errors, which carry a position in the source text, and its limits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "sw/base/error.hpp"

namespace pto::as {

// A character of the text being assembled, or null where there is no text.
using Place = const char*;

// An error that the assembler can continue after. The message is only the cause; Sources adds the
// file, line and column.
class Problem : public InputError {
 public:
  Problem(Place where, const std::string& cause) : InputError(cause), place(where) {}
  Place place;
};

// An error that ends the assembly, because going on would repeat it without bound.
class Fatal : public Problem {
 public:
  using Problem::Problem;
};

// Runs a step, and gives its InputError a place.
template <typename Step>
auto at(Place place, const Step& step) {
  try {
    return step();
  } catch (const Problem&) {
    throw;
  } catch (const InputError& error) {
    throw Problem(place, error.what());
  }
}

constexpr double in_mib(uint64_t bytes) { return static_cast<double>(bytes) / (1 << 20); }

inline constexpr size_t kMaxProblems = 10000;
inline constexpr size_t kMaxNesting = 256;  // of expressions, macros, repeats and included files

}  // namespace pto::as
