#pragma once

#include <string>

#include "tb/sim/config.hpp"

namespace pto::bench {

// Measures square FP16 matmuls from 16 to 512, and draws their utilisation as SVG.
std::string utilisation_plot(const sim::Config& config);

}  // namespace pto::bench
