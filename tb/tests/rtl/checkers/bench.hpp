// Drives checkers_bench a cycle at a time, and collects the assertions that fire.
#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <set>
#include <sstream>
#include <string>

#include "Vcheckers.h"
#include "tb/tests/rtl/unit.hpp"

namespace pto::checkers {

struct QuietContext : VerilatedContext {
  QuietContext() {
    threads(1);
    fatalOnError(false);
  }
};

// Every input starts at zero, and a reset has passed.
class Bench : private QuietContext, public Vcheckers {
 public:
  Bench() : Vcheckers(this, "") { reset(); }

  void cycle() {
    Verilated::threadContextp(this);
    test::tick(*this);
  }

  // These inputs are high for one cycle.
  template <typename... Pins>
  void pulse(Pins&... pins) {
    ((pins = 1), ...);
    cycle();
    ((pins = 0), ...);
  }

  void reset() {
    rst_ni = 0;
    cycle();
    rst_ni = 1;
    cycle();
  }
};

using Script = std::function<void(Bench&)>;

// The labels of the assertions that a script makes fire.
inline std::set<std::string> fired_by(const Script& script) {
  testing::internal::CaptureStderr();
  Bench bench;
  script(bench);
  std::istringstream report(testing::internal::GetCapturedStderr());
  std::set<std::string> labels;
  for (std::string line; std::getline(report, line);) {
    const size_t place = line.find("Assertion failed in ");
    if (place == std::string::npos) continue;
    line.erase(line.find(':', place));
    labels.insert(line.substr(line.rfind('.') + 1));
  }
  return labels;
}

// The script breaks that rule, and no other.
inline void expect_breaks(const std::string& rule, const Script& script) {
  EXPECT_THAT(fired_by(script), testing::ElementsAre(rule));
}

inline void expect_lawful(const Script& script) {
  EXPECT_THAT(fired_by(script), testing::IsEmpty());
}

}  // namespace pto::checkers
