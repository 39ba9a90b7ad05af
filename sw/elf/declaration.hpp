// What a program declares about its data and about the core that it needs. A program may leave any
// of it out.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "isa/tables.hpp"

namespace pto::elf {

// The contents of one data symbol.
struct Declaration {
  std::optional<isa::DataType> type;
  std::optional<std::vector<uint64_t>> shape;  // in elements, row-major; empty for a scalar
  bool input = false;                          // the host must fill it before the run

  bool operator==(const Declaration&) const = default;
};

// The core that a program was built for. A field is 0 where the program does not say.
struct Requirements {
  unsigned pes = 0;           // exactly this many
  uint64_t hand_bytes = 0;    // at least this much
  uint64_t shared_bytes = 0;  // at least this much

  bool operator==(const Requirements&) const = default;
};

}  // namespace pto::elf
