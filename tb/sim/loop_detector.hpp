// Detects an endless loop: the same PC and registers again and again, with no write between.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "sw/model/machine.hpp"

namespace pto::sim {

// Brent's method: the state to look for is taken anew whenever the count of instructions doubles.
class LoopDetector {
 public:
  // `writes` is any count that rises when memory is written, and among several PEs also when a
  // tile bundle ends, since it may have been a rendezvous.
  void retired(uint64_t pc, const model::Registers& registers, uint64_t writes) {
    if (std::has_single_bit(++instructions_)) {
      pc_ = pc;
      registers_ = registers;
      writes_ = writes;
      visits_ = 0;
    } else if (pc == pc_ && writes == writes_ && registers == registers_) {
      ++visits_;
    }
  }

  // Whether some PEs loop for ever, and the rest are `held`: halted, or waiting for them.
  [[nodiscard]] static bool endless(std::span<const LoopDetector> pes, uint64_t writes,
                                    const auto& held) {
    bool any = false;
    for (unsigned pe = 0; pe < pes.size(); ++pe) {
      const bool loops = pes[pe].visits_ >= kVisits && pes[pe].writes_ == writes;
      if (!loops && !held(pe)) return false;
      any = any || loops;
    }
    return any;
  }

 private:
  // Tiles are not part of the state, so a loop gets time to fill its hands and fault.
  static constexpr unsigned kVisits = 256;

  uint64_t instructions_ = 0;
  uint64_t pc_ = 0;
  model::Registers registers_;
  uint64_t writes_ = 0;
  unsigned visits_ = 0;
};

}  // namespace pto::sim
