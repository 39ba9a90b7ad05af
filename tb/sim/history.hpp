// A ring of the PCs that retired last. A fault at commit has the PC of the instruction after the
// bundle, and this finds the bundle's BSTART.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "tb/sim/report.hpp"

namespace pto::sim {

class History {
 public:
  void retired(uint64_t pc) { pcs_[count_++ % pcs_.size()] = pc; }

  // The last BSTART of that operation, unless its header was very long.
  [[nodiscard]] std::optional<uint64_t> start_of(isa::TileOp op, const Program& program) const {
    if (op == isa::TileOp::kNone) return std::nullopt;
    for (uint64_t age = 1; age <= std::min<uint64_t>(count_, pcs_.size()); ++age) {
      const uint64_t pc = pcs_[(count_ - age) % pcs_.size()];
      const auto instruction = instruction_at(program, pc);
      if (instruction && instruction->op() == op) return pc;
    }
    return std::nullopt;
  }

 private:
  std::array<uint64_t, 64> pcs_{};
  uint64_t count_ = 0;
};

}  // namespace pto::sim
