// The compiler passes that turn a recording into an object. Each may throw an InputError that names
// a tile.
#pragma once

#include "sw/elf/object.hpp"
#include "sw/tileop/api/target.hpp"
#include "sw/tileop/lower/recording.hpp"

namespace pto::tileop {

// Physical columns and sizes that meet every operation's ties.
void choose_sizes(Recording& recording);

// Refuses an access that is sure to leave its buffer.
void check_bounds(const Recording& recording, const Target& target);

// A hand for every Local destination, and for every source an age that holds on all paths. Returns
// the bytes that a hand must hold.
uint64_t name_tiles(Recording& recording, const Target& target);

// Ids for Shared tiles. One is used again, for the same shape, when its tile is no longer needed.
// Returns the bytes that they take.
uint64_t number_shared_tiles(Recording& recording, const Target& target);

// The target's number of PEs, or 0 if the kernel is right on any core.
unsigned required_pes(const Recording& recording, const Target& target);

// One for each buffer.
std::vector<elf::Declaration> declare_buffers(const Recording& recording);

elf::Object emit(const Recording& recording, const Target& target,
                 const std::vector<elf::Declaration>& declarations,
                 const elf::Requirements& requirements);

inline elf::Object lower(Recording& recording, const Target& target) {
  recording.require_closed();
  choose_sizes(recording);
  const uint64_t hand_bytes = name_tiles(recording, target);
  const uint64_t shared_bytes = number_shared_tiles(recording, target);
  check_bounds(recording, target);
  return emit(recording, target, declare_buffers(recording),
              {required_pes(recording, target), hand_bytes, shared_bytes});
}

}  // namespace pto::tileop
