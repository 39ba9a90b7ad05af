#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <thread>

#include "sw/base/error.hpp"
#include "sw/base/exit_status.hpp"
#include "sw/base/file.hpp"
#include "tb/cli/run.hpp"
#include "tb/conformance/suite.hpp"
#include "tb/sim/backend.hpp"

namespace pto::cli {
namespace {

using conformance::Result;
using conformance::Vector;

bool matches(const Vector& vector, const std::string& filter) {
  return strcasestr(vector.name.c_str(), filter.c_str()) != nullptr;
}

std::vector<Vector> chosen_vectors(const ConformArguments& arguments) {
  std::vector<Vector> vectors;
  for (const std::string& file : arguments.files) {
    for (Vector& vector : conformance::read_vectors(file)) {
      const auto chooses = [&](const std::string& filter) { return matches(vector, filter); };
      if (arguments.filters.empty() || std::ranges::any_of(arguments.filters, chooses)) {
        vectors.push_back(std::move(vector));
      }
    }
  }
  for (const std::string& filter : arguments.filters) {
    if (std::ranges::none_of(vectors,
                             [&](const Vector& vector) { return matches(vector, filter); })) {
      throw InputError(fmt::format("--filter: no vector has '{}' in its name", filter));
    }
  }
  return vectors;
}

}  // namespace

int conform_command(const ConformArguments& arguments, const sim::Options& options) {
  const std::vector<Vector> vectors = chosen_vectors(arguments);

  sim::Options unrecorded = options;
  unrecorded.wave.clear();
  const Vector* recorded = &vectors.back();
  size_t passed = 0;
  size_t failed = 0;
  std::map<std::pair<std::string_view, std::string_view>, size_t> skipped;  // by kind and reason
  const bool has_port = !sim::make_backend(options)->traits().port.empty();
  const unsigned cores = has_port ? 1 : std::thread::hardware_concurrency();
  const unsigned jobs = arguments.jobs != 0 ? arguments.jobs : cores;
  const auto results = conformance::check_all(vectors, unrecorded, jobs, [&](const Result& result) {
    if (const conformance::OnePeKind* kind = result.skipped) {
      ++skipped[{kind->name, kind->reason}];
      return fmt::print("SKIP {}: {}\n", result.vector->name, kind->name);
    }
    if (!result.failure) return void(++passed);
    if (failed++ == 0) recorded = result.vector;
    fmt::print("FAIL {}: {}\n", result.vector->name, *result.failure);
    (void)std::fflush(stdout);
  });
  if (!arguments.junit.empty()) write_file(arguments.junit, conformance::junit_xml(results));
  if (!options.wave.empty()) {
    conformance::check(*recorded, options);
    fmt::print("{} is the waveform of {}\n", options.wave.string(), recorded->name);
  }
  for (const auto& [kind, count] : skipped) {
    fmt::print("{} skipped as for one PE only, '{}': {}\n", count, kind.first, kind.second);
  }
  fmt::print("{} passed, {} failed\n", passed, failed);
  return failed == 0 ? kExitSuccess : kExitFailure;
}

}  // namespace pto::cli
