// The dataflow pass that computes the age of every tile source.
#include <algorithm>
#include <utility>

#include "sw/tileop/lower/flow.hpp"

namespace pto::tileop {
namespace {

class Ages final : public ForwardPass {
 public:
  Ages(const Flow& flow, const Target& target) : ForwardPass(flow), target_(target) {}

  std::optional<OutOfReach> solve() {
    for (Statement& statement : flow_.recording.statements) statement.fillers = {};
    // Each walk that adds fillers makes some tile older, which bounds the number of walks.
    for (unsigned round = 0; round < 2 * kTilesPerHand; ++round) {
      unconverged_.reset();
      const bool changed = walk();
      if (unreachable_ || (!changed && !unconverged_)) return unreachable_;
    }
    return unconverged_ ? unconverged_ : last_merged_;
  }

 private:
  [[nodiscard]] unsigned hand_of(const LiveTile& live) const {
    const TileUse& made = *flow_.writes[live.writes[0]].use;
    return flow_.recording.tiles[made.variable].type.shared ? unsigned{kHands} : made.hand;
  }

  void grow(LiveTiles& live_tiles, unsigned hand, unsigned tiles, int64_t bytes) const {
    for (LiveTile& live : live_tiles) {
      if (hand_of(live) != hand) continue;
      live.age += tiles;
      live.bytes += bytes;
    }
  }

  void visit(uint32_t at, LiveTiles& live_tiles) override {
    Statement& statement = flow_.recording.statements[at];
    for (unsigned hand = 0; hand < kHands; ++hand) {
      const unsigned fillers = statement.fillers[hand];
      if (fillers != 0) grow(live_tiles, hand, fillers, int64_t{fillers} * kCellBytes);
    }
    if (statement.kind != Statement::kBundle) return;
    for (TileUse& source : statement.sources) {
      const LiveTile& live = *find(live_tiles, source.variable);
      source.hand = hand_of(live);
      source.age = live.age;
      if (source.hand == kHands) continue;
      int64_t bytes = live.bytes;
      for (const TileUse& made : statement.destinations) {
        if (made.hand == source.hand) bytes += made.bytes;
      }
      source.bytes = bytes;
      const bool never_evicts = target_.hand_bytes >= kTilesPerHand * kMaxTileBytes;
      if (!unreachable_ &&
          (live.age >= kTilesPerHand || (!never_evicts && bytes > target_.hand_bytes))) {
        unreachable_ = {live.variable, live.writes[0], at, false};
      }
    }
  }

  void push(uint32_t write, LiveTiles& live_tiles) override {
    const TileUse& made = *flow_.writes[write].use;
    if (made.hand < kHands) grow(live_tiles, made.hand, 1, made.bytes);
  }

  void merge(Path first, Path second) override {
    for (unsigned hand = 0; hand < kHands; ++hand) {
      std::vector<size_t> order;
      for (size_t i = 0; i < first.live_tiles.size(); ++i) {
        if (hand_of(first.live_tiles[i]) == hand) order.push_back(i);
      }
      std::ranges::stable_sort(order, {}, [&](size_t i) { return first.live_tiles[i].age; });
      align(hand, order, {first, second});
    }
  }

  // From the newest tile down, widens the smaller of the two paths' gaps above each.
  void align(unsigned hand, const std::vector<size_t>& order, const std::array<Path, 2>& paths) {
    std::array<int, 2> above{-1, -1};
    int merged_age = -1;
    std::optional<size_t> newer;
    for (const size_t i : order) {
      const LiveTile& live = paths[0].live_tiles[i];
      last_merged_ = {live.variable, live.writes[0], paths[1].end, true};
      std::array<int, 2> gaps{};
      for (size_t side = 0; side < 2; ++side) {
        const auto age = static_cast<int>(paths[side].live_tiles[i].age);
        gaps[side] = age - std::exchange(above[side], age);
      }
      const size_t narrow = gaps[0] < gaps[1] ? 0 : 1;
      const int missing = gaps[1 - narrow] - gaps[narrow];
      if (missing != 0 && (gaps[narrow] <= 0 || gaps[1 - narrow] > int{kTilesPerHand})) {
        if (!unreachable_) unreachable_ = last_merged_;
        return;
      }
      if (missing != 0) {
        unconverged_ = last_merged_;
        for (const uint32_t at : places(paths[narrow], paths[1 - narrow], newer)) {
          uint8_t& fillers = flow_.recording.statements[at].fillers[hand];
          fillers = static_cast<uint8_t>(std::min<int>(fillers + missing, kTilesPerHand));
        }
      }
      merged_age += gaps[1 - narrow];
      for (const Path& path : paths) path.live_tiles[i].age = static_cast<unsigned>(merged_age);
      newer = i;
    }
  }

  // The statements before which a filler lies below the `newer` tile on `path` but not on `other`.
  [[nodiscard]] Ids places(const Path& path, const Path& other, std::optional<size_t> newer) const {
    if (!newer) return {path.end};
    Ids statements;
    for (const uint32_t write : path.live_tiles[*newer].writes) {
      if (!std::ranges::binary_search(other.live_tiles[*newer].writes, write)) {
        statements.push_back(flow_.writes[write].statement);
      }
    }
    return statements;
  }

  const Target& target_;
  std::optional<OutOfReach> unreachable_;
  std::optional<OutOfReach> unconverged_;
  std::optional<OutOfReach> last_merged_;
};

}  // namespace

std::optional<OutOfReach> assign_ages(const Flow& flow, const Target& target) {
  return Ages(flow, target).solve();
}

}  // namespace pto::tileop
