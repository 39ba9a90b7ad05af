// Notices a program that will never end because it keeps coming back to the same state.
#pragma once

#include <bit>
#include <cstdint>

#include "sw/model/machine.hpp"

namespace pto::sim {

// Brent's method: the state to look for is taken anew whenever the count of instructions doubles.
class LoopWatch {
 public:
  // `writes` is any count that rises when memory is written.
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

  [[nodiscard]] bool endless() const { return visits_ >= kVisits; }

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
