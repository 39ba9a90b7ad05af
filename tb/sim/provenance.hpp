// Works out which buffer an address was derived from, and judges the accesses through it.
//
// An executable does not say which constants are addresses, nor whether one means `Y + 64` or `Z`.
// So any constant that lies in the data is a root, and the first access through a root binds it to
// a buffer. docs/debugging.md has the rules.
#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "sw/model/machine.hpp"
#include "tb/sim/memory_map.hpp"

namespace pto::sim {

struct Root {
  static constexpr uint64_t kStackPointer = 1;  // as `pc`; no instruction is at an odd address

  const Region* region = nullptr;  // that holds its value; null if there is no root
  uint64_t pc = 0;                 // that formed it
  bool at_start = false;           // a constant that is the first address of a buffer

  bool operator==(const Root&) const = default;
};

// A register's value, and how it was derived.
struct Tagged {
  enum class Kind : uint8_t {
    kConstant,  // as an offset, it may be the distance between two symbols
    kLoaded,    // so may this, from memory that is not declared
    kComputed,
    kInput,  // computed from a declared symbol's contents, with their sign
  };

  uint64_t value = 0;
  Kind kind = Kind::kComputed;
  Root root{};
  uint64_t alternatives = 0;  // a bit for the region of each other term, which may be the address
  bool is_index = false;      // a multiple of a run-time value, and so no address
};

struct Access {
  unsigned pe = 0;
  uint64_t pc = 0;
  bool writes = false;
  model::ByteRange bytes{};
};

struct Violation {
  Access access;
  const Region* region = nullptr;  // that it has left
};

class Provenance {
 public:
  explicit Provenance(const MemoryMap& map) : map_(map), formed_(map.size()) {}

  Tagged constant(uint64_t pc, uint64_t value);
  Tagged loaded(uint64_t pc, uint64_t address, uint64_t value);
  Tagged sum(uint64_t pc, const Tagged& left, const Tagged& right);
  Tagged difference(unsigned pe, uint64_t pc, const Tagged& left, const Tagged& right);

  // A sum that goes to a register, and so may step a pointer in a loop.
  Tagged advance(unsigned pe, uint64_t pc, const Tagged& left, const Tagged& right);

  // The ranges are those of one instruction or bundle, and must all lie in one buffer.
  void check(Access access, const Tagged& base, std::span<const model::ByteRange> ranges);

  // The first that is certain.
  [[nodiscard]] const std::optional<Violation>& violation() const { return violation_; }

  // That one, or else the first that the rest of the run has not explained.
  [[nodiscard]] std::optional<Violation> final_violation() const;

 private:
  struct Binding {
    const Region* region = nullptr;
    Access first;
    bool suspect = false;  // the root is one buffer's start, and was bound to another
  };

  // What an addition of a constant did when it last ran.
  struct Stride {
    uint64_t offset = 0;
    Root before;
    Tagged after;
  };

  // Which instructions have formed an address in a region.
  struct Formed {
    std::optional<uint64_t> pc;
    bool by_several = false;
  };

  Tagged displaced(uint64_t pc, const Tagged& pointer, uint64_t offset);
  const Region* bounds_for(const Access& access, const Tagged& base);
  void report(const Access& access, const Region& region);
  [[nodiscard]] const Binding* binding_of(const Root& root) const;
  [[nodiscard]] uint64_t key_of(const Root& root) const;
  [[nodiscard]] uint64_t bit_of(const Region& region) const;

  const MemoryMap& map_;
  std::vector<Formed> formed_;
  std::unordered_map<uint64_t, Binding> bindings_;  // by key_of()
  std::unordered_map<uint64_t, Stride> strides_;    // by PC and PE
  std::vector<Violation> suspects_;
  std::optional<Violation> violation_;
};

}  // namespace pto::sim
