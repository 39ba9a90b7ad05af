// The legality checks on source and destination tiles that all tile operations share, and the
// allocation of destinations.
#pragma once

#include <span>

#include "sw/model/halt.hpp"
#include "sw/model/pe.hpp"

namespace pto::model {

// A source that exists and is readable. Each require_ method checks the source- rule of that
// name. Callers apply them in the order of the rules' numbers.
class Source {
 public:
  Source(const Pe& pe, isa::Operand operand, isa::TileName name);

  [[nodiscard]] const Tile& tile() const { return *tile_; }
  [[nodiscard]] const isa::TileShape& shape() const { return tile_->shape(); }
  [[nodiscard]] isa::TileName name() const { return name_; }

  void require(bool condition, Rule rule, const isa::TileShape& wanted = {},
               uint64_t value = 0) const;
  void require_not_cube() const;
  void require_not_predicate() const;
  void require_m_layout() const;
  void require_whole() const;
  void require_layout_and_type(const isa::TileShape& wanted) const;

  // The layout, the type, and exactly those rows and columns.
  void require_exactly(const isa::TileShape& wanted) const;

  // The layout, the type, the pitch, and at least those rows and columns.
  void require_to_contain(const isa::TileShape& wanted) const;

 private:
  isa::Operand operand_;
  isa::TileName name_;
  const Tile* tile_;
};

void check_destination(isa::Operand operand, const isa::TileShape& shape);

// source-displaced-by-result
void check_survives_push(const Pe& pe, const Source& source);

// Pushes the bundle's Local results, given in B.IOT order, onto their hands.
void push_destinations(Pe& pe, std::span<const TilePtr> tiles);

// Applies the rules on a Shared destination, and gives a copy of the tile to write into.
Tile open_shared_destination(const Pe& pe, const isa::TileShape& shape);
void write_shared_destination(Pe& pe, Tile tile, bool publish);

}  // namespace pto::model
