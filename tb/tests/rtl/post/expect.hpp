// Compares the post-processing bench with the model.
#pragma once

#include <gtest/gtest.h>

#include "tb/tests/rtl/post/bench.hpp"

namespace pto::post {

// Runs the jobs, and fails the test at the first whose outcome is not the model's.
inline Report expect_as_modelled(Config config, std::span<const Job> jobs, Timing timing = {}) {
  Report report = run(config, jobs, timing);
  for (size_t i = 0; i < jobs.size(); ++i) {
    const std::string text = difference(jobs[i], report.outcomes[i], modelled(jobs[i]));
    if (text.empty()) continue;
    ADD_FAILURE() << "job " << i << ", " << text;
    break;
  }
  return report;
}

}  // namespace pto::post
