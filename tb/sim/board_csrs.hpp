// CsrAccess over a board's serial link. A request costs far more than a word, so a read prefetches
// and caches the registers that follow: make a new object to see newer values.
#pragma once

#include <map>

#include "sw/board/link.hpp"
#include "tb/sim/csr_access.hpp"

namespace pto::sim {

class BoardCsrs final : public CsrAccess {
 public:
  explicit BoardCsrs(board::Link& link) : link_(link) {}

  uint32_t read(isa::Register source) override {
    const unsigned first = isa::code(source);
    if (!known_.contains(first)) {
      unsigned count = 1;
      while (isa::from_code<isa::Register>(first + count * board::kWordBytes)) ++count;
      const std::vector<uint32_t> words = link_.read(board::kRegistersBase + first, count);
      for (unsigned i = 0; i < count; ++i) known_[first + i * board::kWordBytes] = words[i];
    }
    return known_[first];
  }

  void write(isa::Register target, uint32_t value) override {
    known_.clear();
    link_.write(board::kRegistersBase + isa::code(target), {&value, 1});
  }

 private:
  board::Link& link_;
  std::map<unsigned, uint32_t> known_;  // by offset
};

}  // namespace pto::sim
