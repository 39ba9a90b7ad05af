// Allocates the scalar registers, as a cache of the recording's expressions.
//
// A root keeps its register while it is live. Any other value can be recomputed from the roots, so
// it is evicted when registers run out, and nothing is spilled to memory. A loop keeps some values
// resident: loop invariants, and induction variables that one addition advances.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "sw/tileop/lower/code.hpp"

namespace pto::tileop {

class Registers {
 public:
  static constexpr unsigned kCount = 24;
  using Contents = std::array<std::optional<Scalar>, kCount>;

  Registers(const Recording& recording, Code& code);

  // Frees what only earlier statements needed.
  void begin(uint32_t statement);

  // A register other than zero with that value, which keeps it until the next statement.
  unsigned hold(Scalar value);
  // The same, but the constant 0 is the zero register.
  unsigned read(Scalar value) { return value == Scalar{} ? 0 : hold(value); }

  [[nodiscard]] bool needed(uint32_t root) const { return last_use_[root] != 0; }
  // The root's register, which the caller is about to write.
  unsigned place(uint32_t root);
  void assign(uint32_t root, Scalar value);

  // For a condition: what the registers hold on one path, and what on both.
  [[nodiscard]] Contents contents() const { return contents_; }
  void restore(const Contents& contents) { contents_ = contents; }
  void keep_common(const Contents& other);

  // Both return the registers of the index and the limit. The second has advanced the index.
  std::pair<unsigned, unsigned> enter_loop(uint32_t statement);
  std::pair<unsigned, unsigned> repeat_loop();
  void leave_loop();

 private:
  struct Loop {
    uint32_t statement;
    Contents residents{};
  };

  [[nodiscard]] bool is_root(unsigned index) const;
  [[nodiscard]] std::optional<unsigned> nearest(Scalar value) const;
  [[nodiscard]] int64_t advance_of(Scalar value, uint32_t loop) const;
  void want(Scalar value, uint32_t loop, std::vector<Scalar>& wanted) const;
  [[nodiscard]] std::vector<Scalar> wanted_in(uint32_t loop) const;

  unsigned claim(std::optional<unsigned> target = {});
  unsigned compute(Scalar value, std::optional<unsigned> target = {});
  unsigned compute_node(Scalar value, std::optional<unsigned> target);
  unsigned offset(unsigned from, int64_t by, std::optional<unsigned> target);
  void release(unsigned index) { holds_[index] -= index != 0; }

  const Recording& recording_;
  const Expressions& nodes_;
  Code& code_;
  std::vector<uint32_t> last_use_;  // 1 + the last statement that needs each node, or 0
  uint32_t now_ = 0;
  Contents contents_{};
  std::array<unsigned, kCount> holds_{};
  std::array<uint64_t, kCount> touched_{};
  uint64_t clock_ = 0;
  std::vector<Loop> loops_;
};

// What a statement reads from registers. A condition that is a comparison reads its two sides.
std::vector<Scalar> inputs(const Statement& statement, const Expressions& nodes);

// The comparison that a condition is, or else `condition != 0`.
Node as_comparison(Scalar condition, const Expressions& nodes);

}  // namespace pto::tileop
