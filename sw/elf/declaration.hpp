// What a program declares about its data and about the core that it needs. A program may leave any
// of it out.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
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
  uint64_t max_cycles = 0;    // a longer run is a hang
  bool nv_clear = false;      // the NV flag at the halt is a failure

  bool operator==(const Requirements&) const = default;
};

inline constexpr size_t kMaxRank = 32;
inline constexpr unsigned kMaxPes = 4;

// The size of an array, in which each row of 4-bit elements is padded to whole bytes. Nothing
// unless both its type and its shape are declared. Past the limits it is an InputError.
std::optional<uint64_t> bytes_of(const Declaration& declared, std::string_view symbol);

// An InputError unless the declaration is valid for a symbol of `size` bytes.
void check_declaration(const Declaration& declared, std::string_view symbol, uint64_t size);

// An InputError unless each number is in range.
Requirements make_requirements(uint64_t pes, uint64_t hand_bytes, uint64_t shared_bytes,
                               uint64_t max_cycles, uint64_t nv_clear);

// What two parts of one program need together. Different numbers of PEs are an InputError.
Requirements merged(const Requirements& earlier, const Requirements& added);

}  // namespace pto::elf
