// Moves elements between a tile and rows in memory. The whole footprint is checked first.
#pragma once

#include <cstdint>

#include "sw/model/pe.hpp"

namespace pto::model {

struct Transfer {
  Extent extent;
  uint64_t base;
  uint64_t stride;  // in bytes; row addresses wrap, so it may be negative
  PeMask quarters = kAllPes;
};

// With the base and stride that B.IOR names; without one, from address 0 in dense rows of `pitch`
// elements of BSTART's type.
Transfer bound_transfer(const Pe& pe, const isa::TileShape& shape, unsigned pitch,
                        PeMask quarters = kAllPes);

// The quarters in which the transfer has an element.
PeMask quarters_touched(const Tile& tile, const Transfer& transfer);

void load_tile(Pe& pe, Tile& tile, const Transfer& transfer);
void store_tile(Pe& pe, const Tile& tile, const Transfer& transfer);

}  // namespace pto::model
