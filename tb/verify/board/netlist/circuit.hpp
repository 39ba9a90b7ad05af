// An event-driven, two-state simulator for a netlist with one clock. Only the cells whose inputs
// have changed are evaluated, so an idle core is cheap.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace pto::rig {

using Net = uint32_t;
using Nets = std::vector<Net>;

inline constexpr Net kLow = 0;
inline constexpr Net kHigh = 1;

inline Nets joined(Nets first, const Nets& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Circuit;

// A cell that is more than a truth table.
class Block {
 public:
  virtual ~Block() = default;

  // One bit for each output, from its state and its combinational inputs.
  [[nodiscard]] virtual uint64_t outputs(const Circuit& circuit) const = 0;

  // A clock edge. The next is left out if no clocked input changes, unless this returns true.
  virtual bool clock(const Circuit& /*circuit*/) { return false; }
};

class Circuit {
 public:
  // Bit i of `table` is the output when the inputs, lowest first, spell i. There are at most five.
  void add_gate(Nets inputs, uint32_t table, Net output);
  void add_register(Nets inputs, uint32_t table, Net output, bool initial);
  void add_block(std::unique_ptr<Block> block, Nets combinational, Nets clocked, Nets outputs);
  void add_input(Net net) { sources_.push_back(net); }

  // After the last of those, with one more than the highest net. A loop, or a net that is read and
  // has not exactly one driver, is an InputError.
  void connect(size_t nets);

  void set(Net input, bool value);
  void tick();

  [[nodiscard]] bool get(Net net) const { return values_[net] != 0; }
  [[nodiscard]] uint64_t get(std::span<const Net> nets) const;

 private:
  struct Part {
    Nets inputs;
    Nets outputs;
    uint32_t table = 0;
    Block* block = nullptr;
  };

  // What is needed of a part in every cycle.
  struct Node {
    uint32_t table = 0;
    Net output = kLow;  // for a block's clocked inputs, the node of its outputs
    uint8_t inputs = 0;
    bool is_block = false;

    [[nodiscard]] bool value() const { return (table >> inputs & 1) != 0; }
  };

  struct Reader {
    uint32_t node;
    uint8_t mask;  // of its inputs
  };

  void sort(size_t nets);
  void mark(size_t node) { dirty_[node / 64] |= uint64_t{1} << node % 64; }
  template <typename Visit>
  void for_each_dirty(size_t first, size_t end, Visit visit);
  void settle();

  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<Part> gates_;  // after connect(), each follows all that drive it
  std::vector<Part> clocked_;
  Nets sources_{kLow, kHigh};
  Nets initially_high_{kHigh};

  std::vector<Node> nodes_;  // the gates, and from a multiple of 64 the clocked parts
  size_t first_clocked_ = 0;
  std::vector<uint8_t> values_;
  std::vector<std::vector<Reader>> readers_;  // by net
  std::vector<uint64_t> dirty_;               // a bit for each node
  Nets toggling_;
  std::vector<size_t> still_active_;
};

}  // namespace pto::rig
