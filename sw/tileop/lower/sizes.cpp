// Storage: the size of every tile, and the ids of the Shared ones.

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "sw/tileop/lower/lower.hpp"
#include "sw/tileop/lower/partition.hpp"

namespace pto::tileop {
namespace {

constexpr size_t kSharedIds = 256;

using Edges = std::vector<std::vector<uint32_t>>;  // by set

// From each set to those that must hold it, or to those that it must hold.
Edges nested(const Recording& recording, Partition& sets, bool outwards) {
  Edges edges(recording.tiles.size());
  for (const Nesting& nesting : recording.nestings) {
    const uint32_t inner = sets.find(nesting.inner);
    const uint32_t outer = sets.find(nesting.outer);
    edges[outwards ? inner : outer].push_back(outwards ? outer : inner);
  }
  return edges;
}

// Propagates values along the edges until none `dominates` its successor.
template <typename T>
void propagate(std::vector<T>& values, const Edges& edges, auto dominates) {
  std::vector<uint32_t> pending(values.size());
  std::iota(pending.begin(), pending.end(), 0U);
  while (!pending.empty()) {
    const uint32_t from = pending.back();
    pending.pop_back();
    for (const uint32_t to : edges[from]) {
      if (!dominates(values[from], values[to])) continue;
      values[to] = values[from];
      pending.push_back(to);
    }
  }
}

void choose_pitches(Recording& recording) {
  auto& tiles = recording.tiles;
  Partition sets(tiles.size());
  for (const Tie& tie : recording.ties) sets.join(tie.first, tie.second);

  struct Limit {
    int64_t pitch = INT64_MAX;
    uint32_t variable = 0;  // whose exact pitch it is
  };
  std::vector<int64_t> pitches(tiles.size());
  std::vector<Limit> limits(tiles.size());
  for (uint32_t i = 0; i < tiles.size(); ++i) {
    const uint32_t set = sets.find(i);
    const int64_t exact = tiles[i].exact_pitch;
    pitches[set] = std::max({pitches[set], power_of_two(tiles[i].type.columns), exact});
    if (exact != 0 && exact < limits[set].pitch) limits[set] = {exact, i};
  }
  propagate(limits, nested(recording, sets, false),
            [](const Limit& a, const Limit& b) { return a.pitch < b.pitch; });
  for (uint32_t i = 0; i < tiles.size(); ++i) pitches[i] = std::min(pitches[i], limits[i].pitch);
  propagate(pitches, nested(recording, sets, true), std::greater{});

  for (uint32_t i = 0; i < tiles.size(); ++i) {
    TileVariable& tile = tiles[i];
    const uint32_t set = sets.find(i);
    tile.pitch = pitches[set];
    if (tile.pitch < std::max<int64_t>(tile.type.valid_columns, tile.exact_pitch)) {
      fail(
          tile.site,
          fmt::format("{} cannot have the {} physical columns that it must share with {}",
                      recording.describe(i), tile.pitch, recording.describe(limits[set].variable)));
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
  propagate(units, nested(recording, sets, true), std::greater{});
  for (Statement& statement : recording.statements) {
    if (statement.kind != Statement::kBundle) continue;
    for (TileUse& use : statement.destinations) {
      TileVariable& tile = tiles[use.variable];
      const int64_t count = units[sets.find(use.variable)];
      const int bits = use.predicate ? 1 : static_cast<int>(element_bits(tile.type.element));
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

uint64_t number_shared_tiles(Recording& recording, const Target& target) {
  struct LiveRange {
    uint32_t variable = 0;
    std::optional<uint32_t> last{};
    bool whole = true;  // of a known shape, and never written in part
  };
  auto& tiles = recording.tiles;
  std::vector<LiveRange> live_ranges(tiles.size());
  for (uint32_t at = 0; at < recording.position(); ++at) {
    const Statement& statement = recording.statements[at];
    for (const auto* uses : {&statement.sources, &statement.destinations}) {
      for (const TileUse& use : *uses) {
        const TileVariable& tile = tiles[use.variable];
        if (!tile.type.shared) continue;
        LiveRange& live = live_ranges[use.variable];
        live = {use.variable,
                std::max(live.last.value_or(0), recording.needed_until(tile.declared, at)),
                live.whole && statement.bundle.attributes.mask == kAllPes && tile.rows.known() &&
                    tile.columns.known()};
      }
    }
  }

  std::vector<LiveRange> owners;  // by id
  int64_t pool = 0;
  for (const LiveRange& live : live_ranges) {
    if (!live.last) continue;
    TileVariable& tile = tiles[live.variable];
    const auto free = std::ranges::find_if(owners, [&](const LiveRange& owner) {
      const TileVariable& old = tiles[owner.variable];
      return owner.whole && live.whole && *owner.last < tile.declared && old.rows == tile.rows &&
             old.columns == tile.columns && old.type.element == tile.type.element &&
             old.pitch == tile.pitch && old.bytes == tile.bytes;
    });
    tile.shared_id = static_cast<unsigned>(free - owners.begin());
    if (free != owners.end()) {
      *free = live;
      continue;
    }
    owners.push_back(live);
    pool += tile.bytes;
    if (pool > target.shared_bytes || owners.size() > kSharedIds) {
      fail(tile.site,
           fmt::format("there is no room for {}: the target has {} Shared ids and {} "
                       "bytes for them, and an id keeps its first shape",
                       recording.describe(live.variable), kSharedIds, target.shared_bytes));
    }
  }
  return static_cast<uint64_t>(pool);
}

}  // namespace pto::tileop
