// Collects the bins that the RTL reaches. A run counts only once it has halted with no mismatch,
// and only its rule counts unless it was in lockstep.
//
// The trace has addresses and no descriptors, so each instruction that the RTL retires is also
// given to a model PE, whose header and tiles then say what the bundle was.
#pragma once

#include <map>
#include <memory>

#include "sw/model/pe.hpp"
#include "tb/verify/coverage/bins.hpp"

namespace pto::coverage {

class Collector : public sim::Observer {
 public:
  [[nodiscard]] const Bins& bins() const { return bins_; }

  void begin(const sim::Program& program, const sim::Options& options) override;
  void end(sim::Outcome& outcome) override;

  [[nodiscard]] bool follows_events() const override { return shadow_ != nullptr; }
  void sampled(uint64_t cycle, unsigned pe, const sim::TracePins& pins) override;
  void issued(uint64_t cycle, const sim::Bundle& bundle) override;
  void completed(uint64_t cycle, const sim::Bundle& bundle) override;
  void retired(uint64_t cycle, const sim::Retirement& retirement) override;

 private:
  // What a bundle reads and writes. Of the memory that it reads, only the first byte is noted.
  struct Footprint {
    isa::Engine engine = isa::Engine::kLoad;
    model::TilePtr accumulator;
    std::vector<model::TilePtr> sources;  // Local, other than the accumulator
    std::vector<model::TilePtr> destinations;
    std::vector<model::SharedBinding> shared;
    std::vector<model::ByteRange> reads;
    std::vector<model::ByteRange> writes;
  };
  using FootprintPtr = std::shared_ptr<Footprint>;

  struct Shadow {
    Shadow(const sim::Program& program, const model::Config& config);

    std::vector<uint8_t> memory;
    model::SharedPool pool;
    model::Pe pe;
    DimensionForms forms{};
    std::map<uint64_t, FootprintPtr> in_flight;
    FootprintPtr committing;
    std::vector<FootprintPtr> older;  // in flight when that one was issued
    unsigned waits = 0;
    bool lost = false;  // after a bus error or a reset, the model cannot follow
    Bins bins;
  };

  void note_operands(Footprint& bundle) const;
  void classify(const model::Header& header, const Footprint& bundle);
  void find_hazards(const Footprint& older, const Footprint& younger);

  bool on_rtl_ = false;
  std::unique_ptr<Shadow> shadow_;
  Bins bins_;
};

}  // namespace pto::coverage
