// The host's use of the core's control and status registers: launching a program, and reading its
// fault and counters. A subclass supplies the transport, AXI4-Lite or the serial link.
#pragma once

#include "sw/isa/fault.hpp"
#include "tb/sim/run.hpp"

namespace pto::sim {

class CsrAccess {
 public:
  virtual ~CsrAccess() = default;

  virtual uint32_t read(isa::Register source) = 0;
  virtual void write(isa::Register target, uint32_t value) = 0;

  // 64-bit values, by the register of their low half.
  uint64_t read64(isa::Register low);
  void write64(isa::Register low, uint64_t value);

  void launch(uint64_t entry, uint64_t stack, uint64_t memory_bytes, uint64_t stack_stride = 0);

  // Of the PE that shown-pe selects. Registers that contradict each other are a Mismatch.
  isa::Fault read_fault();
  Counters read_counters();

  // Of every PE.
  Outcome read_halt();
  std::vector<PeOutcome> read_progress();  // only the counters

  // Each PC and each unit's activity, as lines that each follow a line break. `explain` gives a
  // running unit's stall reason, or nothing.
  using Explain = std::function<std::string_view(unsigned pe, isa::Register unit)>;
  std::string describe_units(const Program& program, const Explain& explain = {});

 private:
  void for_each_pe(const std::function<void(unsigned pe, bool several)>& visit);
  template <typename Id>
  Id read_code(isa::Register source);
  isa::TileShape read_shape(isa::Register layout);
};

}  // namespace pto::sim
