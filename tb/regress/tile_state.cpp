#include "tb/regress/tile_state.hpp"

#include <algorithm>

namespace pto::regress {

unsigned part_of(Random& random, unsigned mask) {
  const unsigned part = mask & random.below(kAllPes + 1);
  return part != 0 ? part : mask;
}

void Hands::push(isa::Hand hand, Tile tile) {
  std::deque<Tile>& tiles = hands_.at(code(hand));
  tiles.push_front(std::move(tile));
  if (tiles.size() > isa::kTilesPerHand) tiles.pop_back();
}

std::vector<Tile> Hands::within(unsigned bytes) const {
  std::vector<Tile> found;
  for (const auto& tiles : hands_) {
    unsigned depth = 0;
    for (const Tile& tile : tiles) {
      depth += tile->bytes;
      if (depth <= bytes) found.push_back(tile);
    }
  }
  return found;
}

std::optional<unsigned> Hands::selector(const Tile& tile) const {
  for (unsigned hand = 0; hand < hands_.size(); ++hand) {
    unsigned depth = 0;
    for (unsigned age = 0; age < hands_[hand].size(); ++age) {
      depth += hands_[hand][age]->bytes;
      if (hands_[hand][age] == tile && depth <= hand_bytes_) return hand * isa::kTilesPerHand + age;
    }
  }
  return std::nullopt;
}

bool Hands::has_room(isa::Hand hand, size_t count, unsigned bytes,
                     const std::vector<Tile>& sources) const {
  for (const Tile& tile : hands_.at(code(hand))) {
    bytes += tile->bytes;
    const bool named = ++count <= isa::kTilesPerHand;
    const bool survives = named ? bytes <= hand_bytes_ : std::ranges::count(sources, tile) != 0;
    if (tile.use_count() > 1 && !survives) return false;
  }
  return true;
}

std::optional<SharedTile> SharedTiles::fresh(Random& random, const isa::TileShape& shape,
                                             unsigned mask) const {
  constexpr unsigned kIds = 256;
  if (shape.bytes() > free_bytes_ || tiles_.size() == kIds) return std::nullopt;
  unsigned id = random.below(kIds);
  if (random.one_in(2)) id &= 0xf3;
  while (std::ranges::count(tiles_, id, &SharedTile::id) != 0) id = (id + 1) % kIds;
  return SharedTile{id, shape, mask};
}

void SharedTiles::write(const SharedTile& tile) {
  const auto old = std::ranges::find(tiles_, tile.id, &SharedTile::id);
  if (old != tiles_.end()) {
    old->published = old->published || tile.published;
    return;
  }
  free_bytes_ -= tile.shape.bytes();
  tiles_.push_back(tile);
}

}  // namespace pto::regress
