#include "tb/conformance/suite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <thread>

#include "sw/base/markup.hpp"
#include "tb/sim/config.hpp"

namespace pto::conformance {
namespace {

Result timed_check(const Vector& vector, const sim::Options& options) {
  if (sim::find_config(options.config).pes() > 1) {
    if (const OnePeKind* kind = needs_one_pe(vector)) return {&vector, std::nullopt, 0, kind};
  }
  const auto start = std::chrono::steady_clock::now();
  std::optional<std::string> failure = check(vector, options);
  const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
  return {&vector, std::move(failure), time.count()};
}

std::string totals(std::span<const Result> results) {
  const auto failures =
      std::ranges::count_if(results, [](auto& r) { return r.failure.has_value(); });
  const auto skipped = std::ranges::count_if(results, &Result::skipped);
  double seconds = 0;
  for (const Result& result : results) seconds += result.seconds;
  return fmt::format(R"(tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3f}")",
                     results.size(), failures, skipped, seconds);
}

std::string test_case(const Result& result, const std::string& suite) {
  const std::string start = fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")",
                                        suite, xml_text(result.vector->name), result.seconds);
  if (result.skipped != nullptr) {
    return fmt::format("{}>\n      <skipped message=\"{}\"/>\n    </testcase>\n", start,
                       xml_text(result.skipped->reason));
  }
  if (!result.failure) return start + "/>\n";
  const std::string_view failure = *result.failure;
  return fmt::format("{}>\n      <failure message=\"{}\">{}</failure>\n    </testcase>\n", start,
                     xml_text(failure.substr(0, failure.find('\n'))), xml_text(failure));
}

}  // namespace

std::vector<Result> check_all(const std::vector<Vector>& vectors, const sim::Options& options,
                              unsigned jobs, const std::function<void(const Result&)>& show) {
  std::vector<std::packaged_task<Result()>> tasks;
  std::vector<std::future<Result>> futures;
  for (const Vector& vector : vectors) {
    tasks.emplace_back([&vector, &options] { return timed_check(vector, options); });
    futures.push_back(tasks.back().get_future());
  }
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> workers;
  while (workers.size() < std::min<size_t>(std::max(jobs, 1U), tasks.size())) {
    workers.emplace_back([&](const std::stop_token& stop) {
      for (size_t task = next++; task < tasks.size() && !stop.stop_requested(); task = next++) {
        tasks[task]();
      }
    });
  }
  std::vector<Result> results;
  for (std::future<Result>& future : futures) show(results.emplace_back(future.get()));
  return results;
}

std::string junit_xml(const std::vector<Result>& results) {
  std::string xml =
      fmt::format("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n", totals(results));
  for (auto first = results.begin(); first != results.end();) {
    const std::filesystem::path file = first->vector->file;
    const auto last = std::find_if(first, results.end(), [&](const Result& result) {
      return result.vector->file != file.native();
    });
    xml += fmt::format("  <testsuite name=\"{}\" {}>\n", xml_text(file.string()),
                       totals({first, last}));
    for (; first != last; ++first) xml += test_case(*first, xml_text(file.stem().string()));
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace pto::conformance
