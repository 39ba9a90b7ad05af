// The reference model: an instruction-set simulator of one processing element.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "sw/isa/fault.hpp"
#include "sw/model/tile.hpp"

namespace pto::model {

// The parts of the scalar core that a configuration may leave out.
struct ScalarParts {
  bool floats = true;
  bool atomics = true;
  bool system_registers = true;
};

struct Config {
  uint32_t hand_bytes = 128 * 1024;
  uint32_t shared_bytes = 256 * 1024;
  bool has_vector_unit = true;
  ScalarParts scalar{};
};

inline constexpr unsigned kGprCount = 24;
inline constexpr unsigned kQueueDepth = 4;

struct Registers {
  std::array<uint64_t, kGprCount> gpr{};
  std::array<uint64_t, kQueueDepth> t{};  // t[0] is t#1, the newest
  std::array<uint64_t, kQueueDepth> u{};

  bool operator==(const Registers&) const = default;
};

struct ByteRange {
  uint64_t address = 0;
  uint64_t size = 0;
};

// What one instruction did. A BSTART that commits a taken transfer is a step of its own, and a
// whole FENTRY or MCOPY is one step.
struct Step {
  // An instruction that halts the machine does not retire, but it may have committed the open
  // bundle or written memory first.
  bool retired = false;
  uint64_t pc = 0;
  uint64_t next_pc = 0;
  std::vector<ByteRange> writes;  // in program order; they may overlap

  // The tile bundle that committed, unless its mask was empty. Its destinations are the Local ones
  // in B.IOT order, or the one Shared tile.
  isa::TileOp op = isa::TileOp::kNone;
  uint64_t bundle_pc = 0;  // of its BSTART
  std::vector<TilePtr> destinations;
  size_t bundle_writes = 0;  // how many of `writes` are its

  // Those of the instruction itself.
  [[nodiscard]] std::span<const ByteRange> own_writes() const {
    return std::span(writes).subspan(op == isa::TileOp::kNone ? 0 : bundle_writes);
  }
};

class Machine {
 public:
  // `memory` starts at address 0 and must outlive the machine. `stack` is the first value of sp.
  Machine(const Config& config, std::span<uint8_t> memory, uint64_t entry, uint64_t stack);
  Machine(Machine&& other) noexcept;
  Machine& operator=(Machine&& other) noexcept;
  ~Machine();

  // The record lasts until the next call. A halted machine does nothing.
  const Step& step();

  // Steps until the machine halts or that many instructions have retired, and returns how many did.
  uint64_t run(uint64_t max_instructions);

  // What the next read of the cycle counter returns. Otherwise it counts retired instructions.
  void set_cycle(uint64_t cycle);

  [[nodiscard]] bool halted() const;
  [[nodiscard]] const isa::Fault& fault() const;  // its rule is kNone until the machine halts
  [[nodiscard]] uint64_t pc() const;
  [[nodiscard]] const Registers& registers() const;
  [[nodiscard]] unsigned flags() const;  // one bit for each isa::NumericFlag
  [[nodiscard]] uint64_t instructions() const;
  [[nodiscard]] uint64_t macs() const;  // M * N * K, summed over the matrix operations

  // The tile of that name, or null if there is none or it has been displaced.
  [[nodiscard]] TilePtr tile(isa::TileName name) const;

 private:
  struct Core;
  std::unique_ptr<Core> core_;
};

}  // namespace pto::model
