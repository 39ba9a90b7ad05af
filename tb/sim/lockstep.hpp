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

class Lockstep {
 public:
  // `program` holds the RTL's memory; the model runs on a copy of it as it is now.
  Lockstep(const model::Config& config, const Program& program);

  // Once a cycle. `registers` are the RTL's, with this cycle's write.
  void sample(const TracePins& trace, const model::Registers& registers);

  // After the RTL's halt.
  void finish(const Outcome& outcome, const model::Registers& registers);

 private:
  // A tile bundle that the RTL has issued and not completed.
  struct Bundle {
    isa::TileOp op = isa::TileOp::kNone;
    uint64_t pc = 0;
    std::vector<std::pair<uint32_t, model::TilePtr>> destinations;  // by the RTL's address
    std::vector<model::ByteRange> writes;
  };

  void issue(const TracePins& trace);
  void complete(uint8_t tag);
  void retire(const TracePins& trace, const model::Registers& registers);

  const model::Step& current_step();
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

  // The RTL issues a bundle before the instruction that commits it retires, which can take long,
  // as with MCOPY. The model takes its step at the issue, and it is kept here until then.
  const model::Step* step_ = nullptr;
  bool step_issued_ = false;

  bool bus_failed_ = false;  // the model has no bus, so nothing can be compared any more
};

}  // namespace pto::sim
