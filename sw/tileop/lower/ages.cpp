#include "sw/tileop/lower/ages.hpp"

#include <algorithm>
#include <utility>

namespace pto::tileop {
namespace {

class Ages final : public Walk {
 public:
  Ages(const Flow& flow, const Target& target) : Walk(flow), target_(target) {}

  std::optional<OutOfReach> settle() {
    for (Statement& statement : flow_.recording.statements) statement.fillers = {};
    // Each walk that adds fillers makes some tile older, so a few more than that must be the last.
    for (unsigned round = 0; round < 2 * kTilesPerHand; ++round) {
      unsettled_.reset();
      const bool news = walk();
      if (lost_ || (!news && !unsettled_)) return lost_;
    }
    return unsettled_ ? unsettled_ : last_met_;
  }

 private:
  [[nodiscard]] unsigned hand_of(const Held& held) const {
    const TileUse& made = *flow_.writes[held.writes[0]].use;
    return flow_.recording.tiles[made.variable].type.shared ? unsigned{kHands} : made.hand;
  }

  void grow(Holdings& holdings, unsigned hand, unsigned tiles, int64_t bytes) const {
    for (Held& held : holdings) {
      if (hand_of(held) != hand) continue;
      held.age += tiles;
      held.bytes += bytes;
    }
  }

  void reach(uint32_t at, Holdings& holdings) override {
    Statement& statement = flow_.recording.statements[at];
    for (unsigned hand = 0; hand < kHands; ++hand) {
      const unsigned fillers = statement.fillers[hand];
      if (fillers != 0) grow(holdings, hand, fillers, int64_t{fillers} * kCellBytes);
    }
    if (statement.kind != Statement::kBundle) return;
    for (TileUse& source : statement.sources) {
      const Held& held = *find(holdings, source.variable);
      source.hand = hand_of(held);
      source.age = held.age;
      if (source.hand == kHands) continue;
      int64_t bytes = held.bytes;
      for (const TileUse& made : statement.destinations) {
        if (made.hand == source.hand) bytes += made.bytes;
      }
      source.bytes = bytes;
      const bool roomy = target_.hand_bytes >= kTilesPerHand * kMaxTileBytes;
      if (!lost_ && (held.age >= kTilesPerHand || (!roomy && bytes > target_.hand_bytes))) {
        lost_ = {held.variable, held.writes[0], at, false};
      }
    }
  }

  void push(uint32_t write, Holdings& holdings) override {
    const TileUse& made = *flow_.writes[write].use;
    if (made.hand < kHands) grow(holdings, made.hand, 1, made.bytes);
  }

  void meet(Path first, Path second) override {
    for (unsigned hand = 0; hand < kHands; ++hand) {
      std::vector<size_t> order;
      for (size_t i = 0; i < first.holdings.size(); ++i) {
        if (hand_of(first.holdings[i]) == hand) order.push_back(i);
      }
      std::ranges::stable_sort(order, {}, [&](size_t i) { return first.holdings[i].age; });
      align(hand, order, {first, second});
    }
  }

  // From the newest tile down, widens the smaller of the two paths' gaps above each.
  void align(unsigned hand, const std::vector<size_t>& order, const std::array<Path, 2>& paths) {
    std::array<int, 2> above{-1, -1};
    int settled = -1;
    std::optional<size_t> newer;
    for (const size_t i : order) {
      const Held& held = paths[0].holdings[i];
      last_met_ = {held.variable, held.writes[0], paths[1].end, true};
      std::array<int, 2> gaps{};
      for (size_t side = 0; side < 2; ++side) {
        const auto age = static_cast<int>(paths[side].holdings[i].age);
        gaps[side] = age - std::exchange(above[side], age);
      }
      const size_t narrow = gaps[0] < gaps[1] ? 0 : 1;
      const int missing = gaps[1 - narrow] - gaps[narrow];
      if (missing != 0 && (gaps[narrow] <= 0 || gaps[1 - narrow] > int{kTilesPerHand})) {
        if (!lost_) lost_ = last_met_;
        return;
      }
      if (missing != 0) {
        unsettled_ = last_met_;
        for (const uint32_t at : places(paths[narrow], paths[1 - narrow], newer)) {
          uint8_t& fillers = flow_.recording.statements[at].fillers[hand];
          fillers = static_cast<uint8_t>(std::min<int>(fillers + missing, kTilesPerHand));
        }
      }
      settled += gaps[1 - narrow];
      for (const Path& path : paths) path.holdings[i].age = static_cast<unsigned>(settled);
      newer = i;
    }
  }

  // Where a filler comes below the newer tile, if there is one, on one path and not the other.
  [[nodiscard]] Ids places(const Path& path, const Path& other, std::optional<size_t> newer) const {
    if (!newer) return {path.end};
    Ids statements;
    for (const uint32_t write : path.holdings[*newer].writes) {
      if (!std::ranges::binary_search(other.holdings[*newer].writes, write)) {
        statements.push_back(flow_.writes[write].statement);
      }
    }
    return statements;
  }

  const Target& target_;
  std::optional<OutOfReach> lost_;
  std::optional<OutOfReach> unsettled_;
  std::optional<OutOfReach> last_met_;
};

}  // namespace

std::optional<OutOfReach> settle_ages(const Flow& flow, const Target& target) {
  return Ages(flow, target).settle();
}

}  // namespace pto::tileop
