// What the benches of single Verilated units share.
#pragma once

#include <verilated.h>

#include <stdexcept>

namespace pto::test {

// A unit that is built on this context starts with random contents in its registers.
struct RandomContext : VerilatedContext {
  explicit RandomContext(unsigned seed) {
    randReset(2);
    randSeed(static_cast<int>(seed));
    threads(1);
  }
};

void tick(auto& rtl) {
  rtl.clk_i = 0;
  rtl.eval();
  rtl.clk_i = 1;
  rtl.eval();
}

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

}  // namespace pto::test
