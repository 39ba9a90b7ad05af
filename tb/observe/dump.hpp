// Formats a tile's elements as text, for --dump.
#pragma once

#include <string>

#include "sw/model/tile.hpp"

namespace pto::observe {

enum class TileOrder {
  kMatrix,  // the valid rows and columns
  kCells,   // storage order, CELL by CELL, padding included
};

struct DumpFormat {
  TileOrder order = TileOrder::kMatrix;
  bool bits = false;  // in hexadecimal, instead of the numbers that they stand for
};

// Whole lines. An element that is not defined is a dot.
std::string dump(const model::Tile& tile, DumpFormat format);

}  // namespace pto::observe
