// Storage: the size of every tile, and the ids of the Shared ones.

#include <fmt/core.h>

#include <algorithm>

#include "sw/tileop/lower/lower.hpp"
#include "sw/tileop/lower/partition.hpp"

namespace pto::tileop {
namespace {

constexpr size_t kSharedIds = 256;

int known_or(int valid, int declared) { return valid == DYNAMIC ? declared : valid; }

void choose_pitches(Recording& recording) {
  auto& tiles = recording.tiles;
  Partition sets(tiles.size());
  for (const Tie& tie : recording.ties) sets.join(tie.first, tie.second);

  std::vector<int64_t> widest(tiles.size());
  std::vector<std::optional<uint32_t>> exact(tiles.size());
  for (uint32_t i = 0; i < tiles.size(); ++i) {
    const uint32_t set = sets.find(i);
    widest[set] = std::max(widest[set], power_of_two(tiles[i].type.columns));
    if (tiles[i].exact_pitch != 0) exact[set] = i;
  }
  for (uint32_t i = 0; i < tiles.size(); ++i) {
    TileVariable& tile = tiles[i];
    const auto& leader = exact[sets.find(i)];
    tile.pitch = leader ? tiles[*leader].exact_pitch : widest[sets.find(i)];
    if (tile.pitch < tile.type.valid_columns ||
        (tile.exact_pitch != 0 && tile.exact_pitch != tile.pitch)) {
      fail(tile.site,
           fmt::format("{} cannot have the {} physical columns that it must share with {}",
                       recording.describe(i), tile.pitch, recording.describe(*leader)));
    }
  }
}

// The size is this many physical rows, or for a CUBE tile this many CELLs.
int64_t least_units(const TileVariable& tile) {
  const TileType& type = tile.type;
  if (type.cube()) {
    return tile_bytes(type.element, type.layout, known_or(type.valid_rows, type.rows),
                      known_or(type.valid_columns, type.columns)) /
           kCellBytes;
  }
  const int64_t row_bits = tile.pitch * element_bits(type.element);
  return size_for_bits(type.rows * row_bits) * 8 / row_bits;
}

}  // namespace

void choose_sizes(Recording& recording) {
  choose_pitches(recording);
  auto& tiles = recording.tiles;
  Partition sets(tiles.size());
  for (const Tie& tie : recording.ties) {
    if (tie.rows) sets.join(tie.first, tie.second);
  }
  std::vector<int64_t> units(tiles.size());
  for (uint32_t i = 0; i < tiles.size(); ++i) {
    units[sets.find(i)] = std::max(units[sets.find(i)], least_units(tiles[i]));
  }
  for (Statement& statement : recording.statements) {
    if (statement.kind != Statement::kBundle) continue;
    for (TileUse& use : statement.destinations) {
      TileVariable& tile = tiles[use.variable];
      const int64_t count = units[sets.find(use.variable)];
      const int bits = use.predicate ? 1 : element_bits(tile.type.element);
      use.bytes = tile.type.cube() ? count * kCellBytes : size_for_bits(count * tile.pitch * bits);
      tile.bytes = use.bytes;
      if (use.bytes > kMaxTileBytes) {
        fail(
            statement.site,
            fmt::format("{} is over 8 KiB with the {}x{} physical shape of the tiles that it meets",
                        recording.describe(use.variable), count, tile.pitch));
      }
    }
  }
}

void number_shared_tiles(Recording& recording, const Target& target) {
  struct Life {
    uint32_t variable = 0;
    std::optional<uint32_t> last{};
    bool whole = true;  // of a known shape, and never written in part
  };
  auto& tiles = recording.tiles;
  std::vector<Life> lives(tiles.size());
  for (uint32_t at = 0; at < recording.position(); ++at) {
    const Statement& statement = recording.statements[at];
    for (const auto* uses : {&statement.sources, &statement.destinations}) {
      for (const TileUse& use : *uses) {
        const TileVariable& tile = tiles[use.variable];
        if (!tile.type.shared) continue;
        Life& life = lives[use.variable];
        life = {use.variable,
                std::max(life.last.value_or(0), recording.needed_until(tile.declared, at)),
                life.whole && statement.bundle.attributes.mask == kAllPes && tile.rows.known() &&
                    tile.columns.known()};
      }
    }
  }

  std::vector<Life> owners;  // by id
  int64_t pool = 0;
  for (const Life& life : lives) {
    if (!life.last) continue;
    TileVariable& tile = tiles[life.variable];
    const auto free = std::ranges::find_if(owners, [&](const Life& owner) {
      const TileVariable& old = tiles[owner.variable];
      return owner.whole && life.whole && *owner.last < tile.declared && old.rows == tile.rows &&
             old.columns == tile.columns && old.type.element == tile.type.element &&
             old.pitch == tile.pitch && old.bytes == tile.bytes;
    });
    tile.shared_id = static_cast<unsigned>(free - owners.begin());
    if (free != owners.end()) {
      *free = life;
      continue;
    }
    owners.push_back(life);
    pool += tile.bytes;
    if (pool > target.shared_bytes || owners.size() > kSharedIds) {
      fail(tile.site,
           fmt::format("there is no room for {}: the target has {} Shared ids and {} "
                       "bytes for them, and an id keeps its first shape",
                       recording.describe(life.variable), kSharedIds, target.shared_bytes));
    }
  }
}

}  // namespace pto::tileop
