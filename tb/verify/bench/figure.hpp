// One row of a benchmark's table.
#pragma once

#include <optional>
#include <string>

namespace pto::bench {

struct Figure {
  std::string name;
  std::string unit;  // "%", "x", "MB", or nothing for a count
  double value = 0;
  std::optional<double> ideal;
  double target = 0;
  bool lower_is_better = false;
  std::string basis;  // the counts or times that the value comes from

  [[nodiscard]] bool met() const { return lower_is_better ? value <= target : value >= target; }
};

}  // namespace pto::bench
