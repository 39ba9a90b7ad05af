// A copy of the RTL's tile store, kept from the writes that the core traces.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "sw/model/tile.hpp"
#include "tb/sim/core.hpp"

namespace pto::sim {

class TileShadow {
 public:
  struct Difference {
    unsigned row;
    unsigned column;
    uint64_t found;
    uint64_t expected;
  };

  void snoop(const TracePins& trace);

  // The first element that is defined in `expected` and is another in the tile at `base`.
  [[nodiscard]] std::optional<Difference> compare(uint32_t base, const model::Tile& expected) const;

  // `like`, with its defined elements taken from the tile at `base`.
  [[nodiscard]] model::TilePtr read(uint32_t base, const model::Tile& like) const;

 private:
  using Cell = std::array<uint8_t, isa::kCellBytes>;

  // Calls visit(row, column, bits) for each element that is defined in `like`, until it is false.
  template <typename Visit>
  void walk(uint32_t base, const model::Tile& like, Visit visit) const;

  std::unordered_map<uint32_t, Cell> cells_;
};

}  // namespace pto::sim
