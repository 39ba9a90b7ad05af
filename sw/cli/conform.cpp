#include <fmt/core.h>

#include <cstdio>

#include "sw/base/error.hpp"
#include "sw/cli/commands.hpp"
#include "sw/cli/run.hpp"
#include "tb/conformance/vector.hpp"

namespace pto::cli {

int conform_command(const ConformArguments& arguments, const sim::Options& options) {
  std::vector<conformance::Vector> vectors;
  for (const std::string& file : arguments.files) {
    for (conformance::Vector& vector : conformance::read_vectors(file)) {
      if (vector.name.find(arguments.filter) == std::string::npos) continue;
      vectors.push_back(std::move(vector));
    }
  }
  if (vectors.empty()) {
    throw InputError(fmt::format("--filter: no vector has '{}' in its name", arguments.filter));
  }

  sim::Options unrecorded = options;
  unrecorded.wave.clear();
  const conformance::Vector* recorded = &vectors.back();
  size_t failed = 0;
  for (const conformance::Vector& vector : vectors) {
    const auto failure = conformance::check(vector, unrecorded);
    if (!failure) continue;
    if (failed++ == 0) recorded = &vector;
    fmt::print("FAIL {}: {}\n", vector.name, *failure);
    (void)std::fflush(stdout);
  }
  if (!options.wave.empty()) {
    conformance::check(*recorded, options);
    fmt::print("{} is the waveform of {}\n", options.wave.string(), recorded->name);
  }
  fmt::print("{} passed, {} failed\n", vectors.size() - failed, failed);
  return failed == 0 ? kExitSuccess : kExitFailure;
}

}  // namespace pto::cli
