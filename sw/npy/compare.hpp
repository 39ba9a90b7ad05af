// Compares a result with golden values.
#pragma once

#include "sw/npy/array.hpp"

namespace pto::npy {

// As in numpy.isclose: |found - expected| <= absolute + relative * |expected|.
struct Tolerance {
  double relative = 0;
  double absolute = 0;

  [[nodiscard]] bool exact() const { return relative == 0 && absolute == 0; }
};

struct Comparison {
  uint64_t differing = 0;
  double largest_error = 0;  // of all elements; infinite if a NaN or an infinity differs
  std::string report;        // if any differ: how many, and the worst of them
};

// The two have as many elements, of any types. They are compared as numbers, so the two zeros are
// equal, except that a NaN equals a NaN.
Comparison compare(const Array& found, const Array& expected, Tolerance tolerance = {});

}  // namespace pto::npy
