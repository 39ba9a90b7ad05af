// Chooses hands. Writes whose tiles meet where paths join form a web, which needs one hand. The
// webs that must outlast the most writes choose first, each taking the first hand that it does not
// overload by an estimate; settle_ages has the last word, and a refusal leads to another attempt.

#include <fmt/format.h>

#include <algorithm>
#include <bitset>

#include "sw/tileop/lower/ages.hpp"
#include "sw/tileop/lower/lower.hpp"
#include "sw/tileop/lower/partition.hpp"

namespace pto::tileop {
namespace {

constexpr unsigned kAttempts = 48;
constexpr unsigned kNoHand = kHands;
constexpr int64_t kNear = 12;  // writes, which is about what 16 bundles in flight have
using HandOrder = std::array<unsigned, kHands>;

// A write made while another's tile is still needed.
struct Crossing {
  uint32_t other;
  bool endless;  // it repeats in a loop that the tile must outlast
};

class Survey final : public Walk {
 public:
  explicit Survey(const Flow& flow)
      : Walk(flow),
        webs(flow.writes.size()),
        outlasted(flow.writes.size()),
        buried(flow.writes.size()),
        accumulator(flow.writes.size()),
        matrix_operand(flow.writes.size()) {
    while (walk()) {
    }
    settled_ = true;
    walk();
  }

  Partition webs;
  std::vector<std::vector<Crossing>> outlasted;  // the writes made while each one's tile is needed
  std::vector<std::vector<Crossing>> buried;     // the reverse
  std::vector<bool> accumulator;
  std::vector<bool> matrix_operand;

 private:
  void reach(uint32_t at, Holdings& holdings) override {
    const Recording& recording = flow_.recording;
    const Statement& statement = recording.statements[at];
    if (statement.kind != Statement::kBundle) return;
    for (const TileUse& source : statement.sources) {
      const auto refuse = [&](const char* cause) {
        fail(statement.site, fmt::format("{} reads {}, {}", name(statement.bundle.op),
                                         recording.describe(source.variable), cause));
      };
      const Held* held = find(holdings, source.variable);
      if (held == nullptr) refuse("which is not written on every path that leads here");
      for (const uint32_t write : held->writes) {
        if (flow_.writes[write].use->predicate != source.predicate) {
          refuse(source.predicate
                     ? "as a mask, but only TCMP and TCMPS make masks"
                     : "which is a mask, and only selects and masked transfers read those");
        }
        if (source.accumulator) accumulator[write] = true;
        if (is_matrix(statement.bundle.op)) matrix_operand[write] = true;
      }
    }
  }

  void push(uint32_t write, Holdings& holdings) override {
    if (!settled_) return;
    const auto& statements = flow_.recording.statements;
    Ids older;
    for (const Held& held : holdings)
      older.insert(older.end(), held.writes.begin(), held.writes.end());
    std::ranges::sort(older);
    older.erase(std::unique(older.begin(), older.end()), older.end());
    for (const uint32_t other : older) {
      bool endless = false;
      uint32_t loop = statements[flow_.writes[write].statement].loop;
      for (; loop != 0; loop = statements[loop - 1].loop) {
        endless = endless || std::ranges::binary_search(invariant_[loop - 1], other);
      }
      endless = endless && webs.find(other) != webs.find(write);
      outlasted[other].push_back({write, endless});
      buried[write].push_back({other, endless});
    }
  }

  void meet(Path first, Path second) override {
    const bool loop = flow_.recording.statements[first.end].kind == Statement::kLoop;
    Ids invariant;
    for (size_t i = 0; i < first.holdings.size(); ++i) {
      const Ids& entering = first.holdings[i].writes;
      for (const uint32_t write : second.holdings[i].writes) {
        webs.join(entering[0], write);
        const uint32_t at = flow_.writes[write].statement;
        if (loop && (at < first.end || at > second.end)) invariant.push_back(write);
      }
    }
    std::ranges::sort(invariant);
    if (loop) invariant_[first.end] = std::move(invariant);
  }

  bool settled_ = false;
  std::map<uint32_t, Ids> invariant_;  // the writes from outside each loop that reach its end
};

struct Web {
  Ids writes;
  uint64_t demand = 0;
  std::optional<HandOrder> spread;  // of the CUBE's tiles; the others go where there is most room
  std::bitset<kHands> barred;
  std::bitset<kHands> tried;
};

class Chooser {
 public:
  Chooser(const Flow& flow, const Target& target) : flow_(flow), target_(target), survey_(flow) {
    std::vector<Web> by_leader(flow.writes.size());
    for (uint32_t write = 0; write < flow.writes.size(); ++write) {
      if (!type_of(write).shared) add(by_leader[survey_.webs.find(write)], write);
    }
    for (Web& web : by_leader) {
      if (!web.writes.empty()) webs_.push_back(std::move(web));
    }
    std::ranges::stable_sort(webs_, std::greater{}, &Web::demand);
  }

  // Spreading puts a bundle's operands in different RAM banks; packing leaves most room.
  void choose(bool spread) {
    loads_.assign(flow_.writes.size(), {});
    for (const Write& write : flow_.writes) write.use->hand = kNoHand;
    likely_.assign(flow_.writes.size(), kNoHand);
    for (const Web& web : webs_) {
      for (const uint32_t write : web.writes)
        likely_[write] = web.spread ? (*web.spread)[0] : kNoHand;
    }
    for (const Web& web : webs_) {
      unsigned best = 0;
      int64_t least = INT64_MAX;
      for (const unsigned hand : spread ? preference(web) : HandOrder{0, 1, 2, 3}) {
        if (web.barred[hand] || web.tried[hand] || least == 0) continue;
        const int64_t overload = place(web, hand);
        remove(web);
        if (overload < least) std::tie(best, least) = std::pair(hand, overload);
      }
      place(web, best);
      for (const uint32_t write : web.writes) likely_[write] = best;
    }
  }

  // Makes the web of a write avoid its present hand, and choose earlier.
  void reconsider(uint32_t write) {
    const auto web = std::ranges::find_if(webs_, [write](const Web& candidate) {
      return std::ranges::binary_search(candidate.writes, write);
    });
    web->tried.set(flow_.writes[write].use->hand);
    if ((web->tried | web->barred).all()) web->tried.reset();
    std::rotate(webs_.begin(), web, web + 1);
  }

 private:
  struct Load {
    int64_t tiles = 0;
    int64_t bytes = 0;
  };

  [[nodiscard]] TileUse& use(uint32_t write) const { return *flow_.writes[write].use; }
  [[nodiscard]] const TileType& type_of(uint32_t write) const {
    return flow_.recording.tiles[use(write).variable].type;
  }

  void add(Web& web, uint32_t write) const {
    constexpr uint64_t kEndless = uint64_t{1} << 32;
    const bool first = web.writes.empty();
    web.writes.push_back(write);
    for (const Crossing& crossing : survey_.outlasted[write]) {
      web.demand += crossing.endless ? kEndless : 1;
    }
    const isa::Layout layout = type_of(write).layout;
    const bool product =
        is_matrix(flow_.recording.statements[flow_.writes[write].statement].bundle.op);
    // Only a C in hand T can have a selector that equals the code of D's hand.
    if (survey_.accumulator[write]) web.barred.set(code(isa::Hand::kT));
    if (survey_.accumulator[write] || (product && info(layout).cube)) {
      web.spread = HandOrder{2, 3, 1, 0};
    } else if (!first) {
      return;
    } else if (info(layout).cube) {
      web.spread = layout == isa::Layout::kCUBE_N8 ? HandOrder{1, 3, 0, 2} : HandOrder{0, 3, 1, 2};
    } else if (product || survey_.matrix_operand[write]) {
      web.spread = HandOrder{3, 0, 1, 2};
    }
  }

  // A commit waits while the bundles in flight hold 24 KiB of its hand, so writes that are near
  // each other should go to different ones.
  [[nodiscard]] HandOrder preference(const Web& web) const {
    if (web.spread) return *web.spread;
    std::array<int64_t, kHands + 1> crowd{};
    for (const int64_t write : web.writes) {
      const int64_t end = std::min(write + kNear, std::ssize(likely_));
      for (int64_t other = std::max<int64_t>(write - kNear, 0); other < end; ++other) {
        const auto at = static_cast<uint32_t>(other);
        crowd[likely_[at]] += use(at).bytes * (kNear - std::abs(other - write));
      }
    }
    HandOrder order{0, 1, 2, 3};
    std::ranges::stable_sort(order, {}, [&](unsigned hand) { return crowd[hand]; });
    return order;
  }

  // How far a tile is beyond reach, in tiles.
  [[nodiscard]] int64_t excess(uint32_t write) const {
    const Load& load = loads_[write];
    const int64_t bytes = load.bytes + use(write).bytes - target_.hand_bytes;
    return std::max(
        {int64_t{0}, load.tiles - (kTilesPerHand - 1), divide_up(bytes, kMaxTileBytes)});
  }

  // Adds or takes away what a write and its hand's other writes do to each other.
  int64_t account(uint32_t write, int sign) {
    int64_t overload = 0;
    const auto bury = [&](uint32_t older, uint32_t newer, bool endless) {
      if (use(older).hand != use(newer).hand) return;
      overload -= excess(older);
      loads_[older].tiles += sign * (endless ? int64_t{kMaxStatements} : 1);
      loads_[older].bytes += sign * use(newer).bytes;
      overload += excess(older);
    };
    for (const auto& [other, endless] : survey_.buried[write]) bury(other, write, endless);
    for (const auto& [other, endless] : survey_.outlasted[write]) {
      if (other != write) bury(write, other, endless);
    }
    return overload;
  }

  int64_t place(const Web& web, unsigned hand) {
    int64_t overload = 0;
    for (const uint32_t write : web.writes) {
      use(write).hand = hand;
      overload += account(write, 1);
    }
    return overload;
  }

  void remove(const Web& web) {
    for (const uint32_t write : web.writes) {
      account(write, -1);
      use(write).hand = kNoHand;
    }
  }

  const Flow& flow_;
  const Target& target_;
  Survey survey_;
  std::vector<Web> webs_;
  std::vector<Load> loads_;       // what is pushed on each write's tile
  std::vector<unsigned> likely_;  // each write's hand, or the one that it will ask for
};

std::optional<OutOfReach> try_hands(Recording& recording, const Target& target) {
  const Flow flow(recording);
  Chooser chooser(flow, target);
  std::optional<OutOfReach> first;
  for (unsigned attempt = 0; attempt < kAttempts; ++attempt) {
    chooser.choose(attempt % 2 == 0);
    const auto lost = settle_ages(flow, target);
    if (!lost) return std::nullopt;
    if (attempt == 0) continue;
    if (!first) first = lost;
    chooser.reconsider(lost->write);
  }
  return first;
}

// A copy only gives a tile a second name, which some paths cannot follow. This makes a TMOV of each
// that TMOV can do, and returns whether there was any.
bool move_copies(Recording& recording) {
  Partition copies(recording.tiles.size());
  for (const Statement& statement : recording.statements) {
    if (statement.kind != Statement::kCopy) continue;
    copies.join(statement.destinations[0].variable, statement.sources[0].variable);
  }
  std::vector<bool> masks(recording.tiles.size());
  for (const Statement& statement : recording.statements) {
    for (const TileUse& use : statement.destinations) {
      if (use.predicate) masks[copies.find(use.variable)] = true;
    }
  }
  bool moved = false;
  for (Statement& statement : recording.statements) {
    if (statement.kind != Statement::kCopy) continue;
    const uint32_t variable = statement.destinations[0].variable;
    const TileVariable& tile = recording.tiles[variable];
    if (tile.type.layout != isa::Layout::kRowMajor || masks[copies.find(variable)]) continue;
    statement.kind = Statement::kBundle;
    statement.type = tile.type.element;
    statement.bundle = {
        .op = isa::TileOp::kTMOV, .dimensions = {tile.columns, tile.rows}, .pitch_of = variable};
    moved = true;
  }
  return moved;
}

uint64_t hand_bytes_needed(const Recording& recording) {
  int64_t most = 0;
  for (const Statement& statement : recording.statements) {
    for (const TileUse& use : statement.sources) most = std::max(most, use.bytes);
  }
  return static_cast<uint64_t>(std::min<int64_t>(most, int64_t{kTilesPerHand} * kMaxTileBytes));
}

}  // namespace

uint64_t name_tiles(Recording& recording, const Target& target) {
  const auto first = try_hands(recording, target);
  if (!first) return hand_bytes_needed(recording);
  if (move_copies(recording)) {
    choose_sizes(recording);
    if (!try_hands(recording, target)) return hand_bytes_needed(recording);
  }
  const std::string cause =
      first->paths_differ
          ? "no hand gives it the same age on every path through this loop or condition"
          : fmt::format("newer tiles push it out of its hand, which holds {} tiles and {} KiB",
                        kTilesPerHand, target.hand_bytes / 1024);
  fail(recording.statements[first->statement].site,
       fmt::format("{} cannot be kept in reach: {}; keep fewer tiles live, or load it again",
                   recording.describe(first->variable), cause));
}

}  // namespace pto::tileop
