// How busy the array and the bus are, counted in cycles from the start to the halt. These figures
// do not depend on the host. The targets are those of the default configuration.
#pragma once

#include <vector>

#include "sw/kernels/matmul.hpp"
#include "tb/sim/config.hpp"
#include "tb/verify/bench/figure.hpp"

namespace pto::bench {

inline constexpr uint32_t kUsualLatency = 40;

// M N K / (lanes x cycles), in percent.
Figure utilisation(const sim::Config& config, const kernels::Matmul& problem,
                   uint32_t latency = kUsualLatency);

std::vector<Figure> utilisation_table(const sim::Config& config);

// Measures square FP16 matmuls from 16 to 512, and draws their utilisation as SVG.
std::string utilisation_plot(const sim::Config& config);

}  // namespace pto::bench
