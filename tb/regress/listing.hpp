// A random program, as pieces that can be taken out. A piece names its tiles by number, and their
// ages are worked out only for the text, so the pieces that stay keep their operands.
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

  // Among several PEs
  unsigned pes = kAllPes;       // those that run it
  unsigned selected = kAllPes;  // those that read its sources and get its destinations
};

using Listing = std::vector<Piece>;

// The code runs from `_start` to an ebreak at `end`.
//
// Each of several PEs runs a copy of its own, with its own data and labels, so that they meet only
// where a piece means them to: at `common`, which has kCommonBytes for each. In a piece,
// `{a|b|c|d}` stands for another text in each copy.
inline constexpr unsigned kCommonBytes = 24 * 1024;
std::string to_text(const Listing& listing, unsigned pes = 1);

// Without the pieces from `first` up to `end`, and without all that need their tiles.
Listing without(const Listing& listing, size_t first, size_t end);

}  // namespace pto::regress
