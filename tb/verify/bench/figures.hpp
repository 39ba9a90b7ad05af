// The benchmark's tables: the core's utilisation, and the simulator's speed.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sw/kernels/matmul.hpp"
#include "tb/sim/config.hpp"

namespace pto::bench {

// One row of a table.
struct Figure {
  std::string name{};
  std::string unit{};  // "%", "x", "MB", or nothing for a count
  double value = 0;
  std::optional<double> ideal;
  double target = 0;
  bool lower_is_better = false;
  std::string basis;  // the counts or times that the value comes from

  [[nodiscard]] bool met() const { return lower_is_better ? value <= target : value >= target; }
};

inline constexpr uint32_t kUsualLatency = 40;

// M N K / (lanes x cycles), in percent.
Figure utilisation(const sim::Config& config, const kernels::Matmul& problem,
                   uint32_t latency = kUsualLatency);

// How busy the array and the bus are, counted in cycles from the start to the halt. These figures
// do not depend on the host. The targets are those of the default configuration.
std::vector<Figure> utilisation_table(const sim::Config& config);

// Measures square FP16 matmuls from 16 to 512, and draws their utilisation as SVG.
std::string utilisation_plot(const sim::Config& config);

// How fast the default configuration and the model simulate, as ratios within this one process.
std::vector<Figure> simulation_table();

}  // namespace pto::bench
