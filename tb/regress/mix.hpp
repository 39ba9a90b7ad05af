// The top level of the program generator: draws weighted steps, and wraps them in loops and
// branches.
#pragma once

#include "tb/regress/program_builder.hpp"

namespace pto::regress {

// The weights differ for each program (swarm testing), since a uniform mix seldom fills any one
// engine's queue.
class Mix {
 public:
  using Step = void (*)(ProgramBuilder&);

  explicit Mix(ProgramBuilder& program);

  // That many legal steps, or fewer if the default memory would not hold their data.
  void steps(unsigned count) { block(count, 0); }

  // A step that usually faults, among legal ones, and often in a loop's last iteration.
  void fault();

 private:
  void step();
  void choose_size_and_focus();
  void bad_step();
  void loop(unsigned depth, const std::function<void()>& body);
  void unless(std::string_view condition, const std::function<void()>& body);
  void block(unsigned count, unsigned depth);

  ProgramBuilder& program_;
  std::vector<Step> steps_;  // each repeated by its weight
  unsigned large_period_;    // one step in this many may have the largest tiles
};

}  // namespace pto::regress
