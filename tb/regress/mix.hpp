// Mixes steps of every kind into a program, with loops and branches round them.
#pragma once

#include "tb/regress/program_builder.hpp"

namespace pto::regress {

// Each program favours some kinds of step and leaves others out, since an even mix seldom keeps any
// one engine's queue full.
class Mix {
 public:
  using Step = void (*)(ProgramBuilder&);

  explicit Mix(ProgramBuilder& program);

  // That many legal steps, or fewer if the default memory would not hold their data.
  void steps(unsigned count);

  // Something that faults as a rule, among other work, and often in a loop's last round.
  void fault();

 private:
  void step();
  void steer();
  void bad_step();
  void loop(unsigned depth, const std::function<void()>& body);
  void unless(std::string_view condition, const std::function<void()>& body);
  void block(unsigned count, unsigned depth);

  ProgramBuilder& program_;
  std::vector<Step> steps_;  // each as often as it is favoured
  unsigned large_rarity_;    // one step in this many may have the largest tiles
};

}  // namespace pto::regress
