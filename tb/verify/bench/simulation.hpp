// How fast the default configuration and the model simulate, as ratios within this one process.
#pragma once

#include <vector>

#include "tb/verify/bench/figure.hpp"

namespace pto::bench {

std::vector<Figure> simulation_table();

}  // namespace pto::bench
