// Checks that a kernel stays in its buffers and its stack. It follows the model's steps, and keeps
// a tag beside each register. The ISA has no such fault.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "tb/sim/provenance.hpp"
#include "tb/sim/run.hpp"

namespace pto::sim {

class BoundsCheck {
 public:
  // Null for a program that was not loaded from an image, and so has no layout.
  static std::unique_ptr<BoundsCheck> make(const Program& program, unsigned pes);

  BoundsCheck(const Program& program, unsigned pes);
  BoundsCheck(const BoundsCheck&) = delete;
  BoundsCheck& operator=(const BoundsCheck&) = delete;

  // The step must have its reads. `registers` are those after it.
  void retired(const model::Step& step, const model::Registers& registers);

  [[nodiscard]] bool has_failed() const { return provenance_.violation().has_value(); }

  // At the end of the run. An overrun replaces a halt or a timeout, which it may have caused.
  void conclude(Outcome& outcome) const;

 private:
  // By source selector. A tag counts only while its value is the register's.
  using Tags = std::array<Tagged, model::kGprCount + 2 * model::kQueueDepth>;

  struct Retired;

  void follow_bundle(const Retired& retired);
  void follow_arithmetic(const Retired& retired);
  void follow_access(const Retired& retired);
  void follow_atomic(const Retired& retired);
  void follow_frame(const Retired& retired);
  void check(const Retired& retired, bool writes, const Tagged& address, uint64_t bytes);

  Tagged right_of(const Retired& retired);
  Tagged result_of(const Retired& retired, uint64_t value);
  void write(const Retired& retired, unsigned selector, Tagged tag);

  const Program& program_;
  MemoryMap map_;
  Provenance provenance_;
  std::vector<Tags> tags_;  // by PE
};

}  // namespace pto::sim
