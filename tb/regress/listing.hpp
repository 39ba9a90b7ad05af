// A random program, as pieces that can be taken out. A piece names its tiles by number, and their
// ages are worked out only for the text, so the pieces that stay keep their operands.
#pragma once

#include <string>
#include <vector>

#include "isa/tables.hpp"

namespace pto::regress {

struct Piece {
  struct Destination {
    unsigned tile;
    isa::Hand hand;
  };

  std::string code;  // each @ stands for the next of `sources`
  std::string data;
  std::vector<unsigned> sources;
  std::vector<Destination> destinations;
};

using Listing = std::vector<Piece>;

// The code runs from `_start` to an ebreak at `end`.
std::string to_text(const Listing& listing);

// Without the pieces from `first` up to `end`, and without all that need their tiles.
Listing without(const Listing& listing, size_t first, size_t end);

}  // namespace pto::regress
