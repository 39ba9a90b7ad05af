// A random program, with the conditions that it runs under.
//
//   const regress::Trial trial = regress::make_trial(sim::built_config("default"), seed);
//   const sim::Outcome outcome = trial.run();
//   if (!trial.passes(outcome)) ...
#pragma once

#include "tb/regress/listing.hpp"
#include "tb/sim/config.hpp"
#include "tb/sim/run.hpp"

namespace pto::regress {

inline constexpr unsigned kUsualSteps = 400;

struct Trial {
  Listing listing;
  sim::Options options;
  bool may_fault = false;

  // In the default memory, as "pto run" loads it.
  [[nodiscard]] sim::Program program() const;
  [[nodiscard]] sim::Outcome run() const;
  [[nodiscard]] bool passes(const sim::Outcome& outcome) const;

  [[nodiscard]] std::string text() const;

  // Whether the model alone soon halts or faults, with no data race between PEs.
  [[nodiscard]] bool halts() const;

  // The arguments of "pto run" that give these options.
  [[nodiscard]] std::string flags() const;
};

// The same for a seed on every host. The configuration's RTL need not be built.
Trial make_trial(const sim::Config& config, uint64_t seed, unsigned most_steps = kUsualSteps);

// Delta debugging: removes pieces of the program and disturbances from the options while the run
// still ends as `failure` does, until nothing more can go or a few thousand attempts are made.
Trial shrink(Trial trial, const sim::Outcome& failure);

}  // namespace pto::regress
