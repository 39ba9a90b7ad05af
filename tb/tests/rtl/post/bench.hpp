// Runs jobs back to back on pto_post, standing in for the array and the tile store.
#pragma once

#include <gtest/gtest.h>

#include <span>
#include <vector>

#include "tb/tests/rtl/post/jobs.hpp"

namespace pto::post {

enum class Config { kDefault, kUlx3s };

struct Timing {
  // The chance, in percent, that an input is held back or a request is refused. When it is not
  // zero, stalls also come in long bursts, and the runs of different rows come in random order.
  unsigned stalls = 0;
  unsigned seed = 1;
};

struct Report {
  // D is read as each run is reported written, and the rest as the job completes.
  std::vector<Outcome> outcomes;
  unsigned lanes = 0;
  unsigned beats = 0;
  unsigned refused_beats = 0;  // cycles, after the first beat, with valid high and ready low
  unsigned writes = 0;
  unsigned latency = 0;  // cycles from the last beat to the last completion
};

// Throws if the unit hangs, writes outside its destinations or breaks the order of its reports.
Report run(Config config, std::span<const Job> jobs, Timing timing = {});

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
