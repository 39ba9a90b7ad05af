// The passes from a recording to an object. Each may throw an InputError that names a tile.
#pragma once

#include "sw/elf/object.hpp"
#include "sw/tileop/api/target.hpp"
#include "sw/tileop/lower/recording.hpp"

namespace pto::tileop {

// Physical columns and sizes that meet every operation's ties.
void choose_sizes(Recording& recording);

// Ids for Shared tiles. One is used again, for the same shape, when its tile is no longer needed.
void number_shared_tiles(Recording& recording, const Target& target);

// A hand for every Local destination, and for every source an age that holds on all paths.
void name_tiles(Recording& recording, const Target& target);

elf::Object emit(const Recording& recording, const Target& target);

inline elf::Object lower(Recording& recording, const Target& target) {
  recording.require_closed();
  choose_sizes(recording);
  name_tiles(recording, target);
  number_shared_tiles(recording, target);
  return emit(recording, target);
}

}  // namespace pto::tileop
