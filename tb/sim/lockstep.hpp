// Holds the RTL against the model. Every comparison of the two is here, and any difference is a
// Mismatch.
#pragma once

#include <map>
#include <vector>

#include "sw/model/machine.hpp"
#include "tb/sim/core.hpp"
#include "tb/sim/run.hpp"
#include "tb/sim/tile_shadow.hpp"

namespace pto::sim {

// The end of the RTL's run, with its memory in `program`, against the end of the model's.
void compare_halts(const Program& program, const isa::Fault& found, const isa::Fault& expected);
void compare_results(const Program& program, const Outcome& found,
                     const std::vector<uint8_t>& memory, unsigned flags, const Counters& counters);

class Lockstep {
 public:
  // `program` holds the RTL's memory; the model runs on a copy of it as it is now.
  Lockstep(const model::Config& config, const Program& program);

  // These two in turn, in each cycle in which the trace shows anything. `registers` are the RTL's,
  // with this cycle's write.
  void follow(const TracePins& trace);
  void check(uint64_t cycle, const TracePins& trace, const model::Registers& registers);

  // After the RTL's halt.
  void finish(const Outcome& outcome, const model::Registers& registers);

  // The model has no bus, so nothing can be compared after a bus error.
  [[nodiscard]] bool in_step() const { return !bus_failed_; }

  // The model's step for the instruction that issues a bundle or retires in this cycle.
  const model::Step& current_step();
  [[nodiscard]] const TileShadow& tiles() const { return tiles_; }

  // A line for each bundle in flight, oldest first, each after a line break.
  [[nodiscard]] std::string describe_in_flight() const;

  // After a Mismatch in the results of a bundle: its number from 1, and the cycle of its issue.
  struct Birth {
    uint64_t number = 0;
    uint64_t cycle = 0;
  };
  [[nodiscard]] const std::optional<Birth>& culprit() const { return completing_; }

 private:
  // A tile bundle that the RTL has issued and not completed.
  struct Bundle {
    isa::TileOp op = isa::TileOp::kNone;
    uint64_t pc = 0;
    Birth birth;
    std::vector<std::pair<uint32_t, model::TilePtr>> destinations;  // by the RTL's address
    std::vector<model::ByteRange> writes;
  };

  void issue(uint64_t cycle, const TracePins& trace);
  void complete(uint8_t tag);
  void retire(const TracePins& trace, const model::Registers& registers);

  void check_issued(const model::Step& step) const;
  void check_registers(const model::Registers& found, uint64_t pc) const;
  void check_bytes(std::span<const model::ByteRange> ranges, uint64_t pc) const;
  [[nodiscard]] uint64_t unsettled_until(uint64_t address) const;
  [[noreturn]] void differ(std::string_view where, uint64_t pc, const std::string& what) const;

  const Program& program_;
  std::vector<uint8_t> memory_;
  model::Machine machine_;
  TileShadow tiles_;
  std::map<uint8_t, Bundle> in_flight_;
  uint64_t bundles_ = 0;
  std::optional<Birth> completing_;

  // The RTL issues a bundle before the instruction that commits it retires, which can take long,
  // as with MCOPY. The model takes its step at the issue, and it is kept here until then.
  const model::Step* step_ = nullptr;
  bool step_issued_ = false;

  bool bus_failed_ = false;
};

}  // namespace pto::sim
