// Tile storage and naming: a PE's four hands of Local tiles, and the core's pool of Shared tiles.
#pragma once

#include <array>
#include <cstdint>

#include "sw/model/tile.hpp"

namespace pto::model {

// Tiles are named by age. A selector is hand * 16 + n - 1, and #1 is the newest.
class Hands {
 public:
  explicit Hands(uint32_t hand_bytes) : hand_bytes_(hand_bytes) {}

  [[nodiscard]] uint32_t hand_bytes() const { return hand_bytes_; }

  // Null if the hand has never held that many. A displaced tile still has its name.
  [[nodiscard]] const TilePtr& at(unsigned selector) const {
    const Ring& ring = rings_.at(selector / isa::kTilesPerHand);
    return ring.tiles.at((ring.newest + selector) % isa::kTilesPerHand);
  }

  // Whether that tile and the newer ones of its hand fit in storage, with `more` bytes added.
  [[nodiscard]] bool fits(unsigned selector, uint64_t more = 0) const {
    for (unsigned age = 0; age <= selector % isa::kTilesPerHand; ++age) {
      more += at(selector - age)->shape().bytes();
    }
    return more <= hand_bytes_;
  }

  void push(isa::Hand hand, TilePtr tile) {
    Ring& ring = rings_.at(code(hand));
    ring.newest = (ring.newest - 1) % isa::kTilesPerHand;
    ring.tiles.at(ring.newest) = std::move(tile);
  }

 private:
  struct Ring {
    std::array<TilePtr, isa::kTilesPerHand> tiles;
    unsigned newest = 0;
  };

  uint32_t hand_bytes_;
  std::array<Ring, isa::rows<isa::Hand>().size()> rings_;
};

// An id is never freed, and keeps the shape and the quarters of its first write.
class SharedPool {
 public:
  explicit SharedPool(uint32_t shared_bytes) : shared_bytes_(shared_bytes) {}

  [[nodiscard]] uint32_t shared_bytes() const { return shared_bytes_; }
  [[nodiscard]] uint32_t free_bytes() const { return shared_bytes_ - used_bytes_; }

  // Null if the id has never been written.
  [[nodiscard]] const TilePtr& at(uint8_t id) const { return entries_.at(id).tile; }

  // SharedTileCooperativeMatrixReady
  [[nodiscard]] bool whole_and_published(uint8_t id) const {
    return entries_.at(id).published && at(id)->written_quarters() == kAllPes;
  }

  void write(uint8_t id, TilePtr tile, bool publish) {
    Entry& entry = entries_.at(id);
    if (!entry.tile) used_bytes_ += tile->shape().bytes();
    entry = {std::move(tile), entry.published || publish};
  }

 private:
  struct Entry {
    TilePtr tile;
    bool published = false;
  };

  uint32_t shared_bytes_;
  uint32_t used_bytes_ = 0;
  std::array<Entry, 256> entries_;
};

}  // namespace pto::model
