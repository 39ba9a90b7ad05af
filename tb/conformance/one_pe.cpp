// Finds the vectors to skip on four PEs.
#include <algorithm>

#include "sw/model/machine.hpp"
#include "tb/conformance/vector.hpp"
#include "tb/sim/report.hpp"

namespace pto::conformance {
namespace {

using model::PeMask;

constexpr OnePeKind kUpdatesMemory{
    "updates memory",
    "it changes a byte that it has read or written before, so a PE that lags finds or leaves "
    "another value"};
constexpr OnePeKind kReadsSharedStore{
    "reads a Shared store",
    "it reads what a Shared TSTORE has written, and no fence and rendezvous wait for the other "
    "PEs' quarters"};
constexpr OnePeKind kWidensMask{
    "widens its mask",
    "a PE names Local tiles after a mask has left it out, so it lacks one or finds an older one"};
constexpr OnePeKind kFaultsApart{
    "faults apart",
    "the PEs have different faults, or one that a mask left out may stop the others before they "
    "have stored"};

constexpr unsigned kMostSteps = 1'000'000;

// Follows the program on one PE.
class OnePeAnalysis {
 public:
  explicit OnePeAnalysis(const Vector& vector)
      : program_(loaded(vector)), before_(program_.memory), uses_(kMemoryBytes) {}

  const OnePeKind* run() {
    model::Machine machine({.notes_reads = true}, program_.memory, program_.entry, 0);
    for (unsigned count = 0; count < kMostSteps && !machine.halted() && !kind_; ++count) {
      const auto instruction = sim::instruction_at(program_, machine.pc());
      const unsigned flags = machine.flags();
      const model::Step& step = machine.step();
      if (instruction) read({step.pc, instruction->bytes});
      follow_memory(step);
      if (step.op != isa::TileOp::kNone || machine.fault().op != isa::TileOp::kNone) {
        follow_bundle(step, machine.flags() != flags);
      }
      if (instruction) follow_header(*instruction);
    }
    return kind_;
  }

  // The PEs that were masked out of a bundle that wrote memory or raised a flag.
  [[nodiscard]] PeMask masked_out() const { return masked_out_; }

 private:
  enum Use : uint8_t { kUsed = 1, kWrittenTwice = 2, kStoredShared = 4 };

  void read(model::ByteRange range) {
    for (uint64_t at = range.address; at < std::min(range.address + range.size, kMemoryBytes);
         ++at) {
      if ((uses_[at] & kWrittenTwice) != 0) kind_ = &kUpdatesMemory;
      if ((uses_[at] & kStoredShared) != 0) kind_ = &kReadsSharedStore;
      uses_[at] |= kUsed;
    }
  }

  void follow_memory(const model::Step& step) {
    for (const model::ByteRange& range : step.reads) read(range);
    const auto each_written = [&](const auto& visit) {
      for (const model::ByteRange& range : step.writes) {
        for (uint64_t at = range.address; at < range.address + range.size; ++at) visit(at);
      }
    };
    each_written([&](uint64_t at) {
      if (uses_[at] != 0 && before_[at] != program_.memory[at]) kind_ = &kUpdatesMemory;
    });
    each_written([&](uint64_t at) {
      uses_[at] |= uses_[at] != 0 ? kWrittenTwice : kUsed;
      if (shared_ && step.op == isa::TileOp::kTSTORE) uses_[at] |= kStoredShared;
      before_[at] = program_.memory[at];
    });
  }

  void follow_bundle(const model::Step& step, bool raised_flags) {
    const auto left_out = static_cast<PeMask>(model::kAllPes & ~mask_);
    const PeMask readers = step.op == isa::TileOp::kGMOV ? model::kAllPes : mask_;
    if (names_sources_ && (readers & lacking_) != 0) kind_ = &kWidensMask;
    if (makes_local_) lacking_ |= left_out;
    if (!step.writes.empty() || raised_flags) masked_out_ |= left_out;
  }

  void follow_header(const isa::Instruction& instruction) {
    using isa::Field;
    const isa::Action action = info(instruction.form).action;
    if (info(action).commits) {
      mask_ = model::kAllPes;
      shared_ = names_sources_ = makes_local_ = false;
    }
    if (!instruction.has(Field::kMask) || instruction[Field::kMask] == 0) return;
    mask_ = static_cast<PeMask>(instruction[Field::kMask]);
    const bool local = action == isa::Action::kBindTiles;
    shared_ = shared_ || !local;
    names_sources_ = names_sources_ || (local && instruction[Field::kSources] != 0);
    makes_local_ = makes_local_ || (local && instruction[Field::kSize] != 0);
  }

  sim::Program program_;
  std::vector<uint8_t> before_;
  std::vector<uint8_t> uses_;
  const OnePeKind* kind_ = nullptr;
  PeMask lacking_ = 0;  // the PEs that lack a Local tile which others have
  PeMask masked_out_ = 0;

  // The open bundle
  PeMask mask_ = model::kAllPes;
  bool shared_ = false;
  bool names_sources_ = false;
  bool makes_local_ = false;
};

// Each of four PEs runs to its own end, as it may if the others are slow.
bool faults_apart(const Vector& vector, PeMask masked_out) {
  sim::Program program = loaded(vector);
  model::Machine machine({.pes = model::kMostPes}, program.memory, program.entry, 0);
  for (unsigned count = 0; count < kMostSteps && !machine.halted(); ++count) {
    machine.step(count % model::kMostPes);
  }
  const isa::Fault& first = machine.fault();
  for (unsigned pe = 0; pe < model::kMostPes; ++pe) {
    const isa::Fault fault = machine.state(pe).fault;
    if (fault.is_normal_end() || fault.rule == isa::Rule::kPeStopped) continue;
    if ((masked_out >> pe & 1) != 0 || fault.fault_class() != first.fault_class() ||
        fault.pc != first.pc || (has_address(first.fault_class()) && fault.value != first.value)) {
      return true;
    }
  }
  return false;
}

}  // namespace

const OnePeKind* needs_one_pe(const Vector& vector) {
  OnePeAnalysis analysis(vector);
  if (const OnePeKind* kind = analysis.run()) return kind;
  return faults_apart(vector, analysis.masked_out()) ? &kFaultsApart : nullptr;
}

}  // namespace pto::conformance
