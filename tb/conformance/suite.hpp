// Runs conformance vectors in parallel, and writes their results as JUnit XML.
#pragma once

#include "tb/conformance/vector.hpp"

namespace pto::conformance {

struct Result {
  const Vector* vector = nullptr;
  std::optional<std::string> failure;
  double seconds = 0;
  const OnePeKind* skipped = nullptr;  // on a configuration with several PEs
};

// Uses `jobs` threads. Whichever finishes first, the results are in the order of the vectors, and
// `show` gets each in that order, on the caller's thread.
std::vector<Result> check_all(const std::vector<Vector>& vectors, const sim::Options& options,
                              unsigned jobs, const std::function<void(const Result&)>& show);

// A test suite for each file.
std::string junit_xml(const std::vector<Result>& results);

}  // namespace pto::conformance
