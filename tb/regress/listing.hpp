// A random program as a list of pieces, which the shrinker can remove one by one. Pieces refer to
// tiles by serial number, and names such as t#2 are computed only when the text is printed.
#pragma once

#include <string>
#include <vector>

#include "isa/tables.hpp"

namespace pto::regress {

inline constexpr unsigned kAllPes = 0b1111;

struct Piece {
  struct Destination {
    unsigned tile;
    isa::Hand hand;
  };

  std::string code;  // each @ stands for the next of `sources`
  std::string data;
  std::vector<unsigned> sources;
  std::vector<Destination> destinations;

  // PE masks, used only with several PEs
  unsigned pes = kAllPes;       // those that run it
  unsigned selected = kAllPes;  // those that read its sources and get its destinations
};

using Listing = std::vector<Piece>;

// The code runs from `_start` to an ebreak at `end`.
//
// With several PEs, each runs its own copy of the code, data and labels. They share only `common`,
// which has kCommonBytes for each PE. `{a|b|c|d}` in a piece selects a text by PE number.
inline constexpr unsigned kCommonBytes = 24 * 1024;
std::string to_text(const Listing& listing, unsigned pes = 1);

// Without the pieces from `first` up to `end`, and without all that need their tiles.
Listing without(const Listing& listing, size_t first, size_t end);

}  // namespace pto::regress
