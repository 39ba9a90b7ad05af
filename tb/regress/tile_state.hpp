// The generator's record of the Local and Shared tiles that the program has written so far.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "sw/isa/fault.hpp"
#include "tb/regress/listing.hpp"
#include "tb/regress/random.hpp"

namespace pto::regress {

// A random part of a mask, and never an empty one.
unsigned part_of(Random& random, unsigned mask);

struct TileRecord {
  unsigned number = 0;
  isa::TileShape shape;  // of a predicate, that of the tiles that were compared
  unsigned bytes = 0;
  unsigned holders = kAllPes;
  bool predicate = false;
  bool partial = false;  // some quarters are undefined
  bool clean = false;    // no element has a reserved bit set

  // Whether it is a legal source for every operation that accepts its shape.
  [[nodiscard]] bool usable() const {
    return !predicate && !partial && (clean || info(shape.type).reserved == 0);
  }
};

// While a step holds this pointer, new tiles go to hands where they do not evict the tile.
using Tile = std::shared_ptr<const TileRecord>;

class Hands {
 public:
  explicit Hands(unsigned hand_bytes) : hand_bytes_(hand_bytes) {}

  void push(isa::Hand hand, Tile tile);
  void forget() { hands_ = {}; }

  // Evicted tiles still have their names.
  [[nodiscard]] std::vector<Tile> named() const { return within(UINT32_MAX); }
  [[nodiscard]] std::vector<Tile> readable() const { return within(hand_bytes_); }

  // Nothing unless the tile is readable.
  [[nodiscard]] std::optional<unsigned> selector(const Tile& tile) const;

  // Whether a bundle with these sources can push `count` tiles of `bytes` in all to that hand, and
  // leave every tile readable that is held. Only a source may lose its name, as in t#16 ->t.
  [[nodiscard]] bool has_room(isa::Hand hand, size_t count, unsigned bytes,
                              const std::vector<Tile>& sources) const;

 private:
  [[nodiscard]] std::vector<Tile> within(unsigned bytes) const;

  unsigned hand_bytes_;
  std::array<std::deque<Tile>, isa::rows<isa::Hand>().size()> hands_;  // newest first
};

struct SharedTile {
  unsigned id = 0;
  isa::TileShape shape;
  unsigned mask = kAllPes;  // of its first write
  bool published = false;

  [[nodiscard]] bool ready() const { return published && mask == kAllPes; }
};

class SharedTiles {
 public:
  explicit SharedTiles(unsigned pool_bytes) : free_bytes_(pool_bytes) {}

  [[nodiscard]] const std::vector<SharedTile>& all() const { return tiles_; }

  // Nothing if the pool is full. Ids are often 16 apart, which the scoreboard cannot tell apart.
  std::optional<SharedTile> fresh(Random& random, const isa::TileShape& shape, unsigned mask) const;

  void write(const SharedTile& tile);

 private:
  unsigned free_bytes_;
  std::vector<SharedTile> tiles_;
};

}  // namespace pto::regress
