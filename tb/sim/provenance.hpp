// Tracks which buffer each address was derived from, and checks the accesses through it.
//
// The program's references say which constants are addresses, and of which symbols. Where the
// derivation is unclear, the value is untracked. docs/debugging.md has the rules.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "sw/model/machine.hpp"
#include "tb/sim/memory_map.hpp"

namespace pto::sim {

// A value, and how it was derived.
struct Tagged {
  // Arithmetic gives the later kind of its operands.
  enum class Kind : uint8_t {
    kConstant,
    kNumber,     // known only at run time
    kPointer,    // into `region`
    kUntracked,  // an address or a distance that may lead to any symbol
  };

  uint64_t value = 0;
  Kind kind = Kind::kNumber;
  const Region* region = nullptr;
};

struct Access {
  unsigned pe = 0;
  uint64_t pc = 0;
  bool writes = false;
  bool is_tile = false;
  model::ByteRange bytes{};
};

struct Violation {
  Access access;
  const Region* region = nullptr;  // that it has left
};

class Provenance {
 public:
  Provenance(const Program& program, const MemoryMap& map);

  // The instruction at `pc` has added or subtracted its immediate, which gave `value`.
  Tagged add_immediate(uint64_t pc, const Tagged& left, uint64_t value);
  // The immediate of any other instruction.
  Tagged immediate(uint64_t pc, uint64_t value);
  Tagged sum(uint64_t pc, const Tagged& left, const Tagged& right);
  Tagged difference(uint64_t pc, const Tagged& left, const Tagged& right);

  // Tags follow their values through memory.
  [[nodiscard]] Tagged load(model::ByteRange from, uint64_t value) const;
  void store(uint64_t address, const Tagged& word);

  // The ranges are those of one instruction or bundle, and must all lie in one buffer.
  void check(Access access, const Tagged& base, std::span<const model::ByteRange> ranges);

  // The first.
  [[nodiscard]] const std::optional<Violation>& violation() const { return violation_; }

 private:
  // What is known about one instruction.
  struct Site {
    std::optional<elf::Reference::Kind> reference;
    std::optional<bool> changes_symbol;  // with its constant offset, when it first ran
    const Region* target = nullptr;      // of the reference
    const Region* accessed = nullptr;    // the last buffer that it accessed through a guess
  };
  using SitePage = std::array<Site, kMemoryPageBytes / 2>;

  Site& site_at(uint64_t pc);
  [[nodiscard]] Tagged guess(uint64_t value) const;
  [[nodiscard]] bool changes_symbol(const Tagged& pointer, uint64_t value) const;
  Tagged offset(Site& site, const Tagged& pointer, uint64_t value) const;
  const Region* bounds_of(const Access& access, const Tagged& base);

  const MemoryMap& map_;
  bool guesses_ = true;  // the program records no addresses, so any constant may be one
  std::vector<std::unique_ptr<SitePage>> sites_;
  std::unordered_map<uint64_t, Tagged> stored_;  // pointers and untracked values, by address
  std::optional<Violation> violation_;
};

}  // namespace pto::sim
