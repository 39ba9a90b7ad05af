#include "sw/tileop/lower/flow.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

namespace pto::tileop {
namespace {

// Copies and Shared tiles let more variables be live than there are names, but not without bound.
constexpr size_t kMaxLive = 512;

Ids unite(const Ids& a, const Ids& b) {
  Ids both;
  std::ranges::set_union(a, b, std::back_inserter(both));
  return both;
}

Ids live_before(const Flow& flow, uint32_t at) {
  if (at == flow.recording.position()) return {};
  const Statement& statement = flow.recording.statements[at];
  Ids live = flow.live_after[at];
  size_t overwritten = 0;
  for (const TileUse& use : statement.destinations) overwritten += std::erase(live, use.variable);
  if (statement.kind == Statement::kCopy && overwritten == 0) return live;
  for (const TileUse& use : statement.sources) live = unite(live, {use.variable});
  if (live.size() > kMaxLive) {
    fail(statement.site, fmt::format("{} cannot be kept in reach: over {} tiles are live with it",
                                     flow.recording.describe(live.front()), kMaxLive));
  }
  return live;
}

Ids live_in_successors(const Flow& flow, uint32_t at) {
  const Statement& statement = flow.recording.statements[at];
  if (statement.kind == Statement::kElse) return live_before(flow, statement.partner);
  Ids live = live_before(flow, at + 1);
  if (statement.kind == Statement::kIf || statement.kind == Statement::kRepeat ||
      statement.may_skip) {
    live = unite(live, live_before(flow, statement.partner + 1));
  }
  return live;
}

void put(Holdings& holdings, Held held) {
  const auto place = std::ranges::lower_bound(holdings, held.variable, {}, &Held::variable);
  if (place != holdings.end() && place->variable == held.variable) {
    *place = std::move(held);
  } else {
    holdings.insert(place, std::move(held));
  }
}

void keep_common(Holdings& holdings, const Holdings& other) {
  std::erase_if(holdings, [&](const Held& held) { return find(other, held.variable) == nullptr; });
}

void absorb(Holdings& holdings, const Holdings& other) {
  for (Held& held : holdings) {
    if (const Held* same = find(other, held.variable)) {
      held.writes = unite(held.writes, same->writes);
      held.bytes = std::max(held.bytes, same->bytes);
    }
  }
}

}  // namespace

Flow::Flow(Recording& recorded) : recording(recorded), live_after(recorded.position()) {
  for (uint32_t at = 0; at < recording.position(); ++at) {
    Statement& statement = recording.statements[at];
    first_write.push_back(static_cast<uint32_t>(writes.size()));
    if (statement.kind != Statement::kBundle) continue;
    for (TileUse& use : statement.destinations) writes.push_back({at, &use});
  }
  for (bool changed = true; changed;) {
    changed = false;
    for (uint32_t at = recording.position(); at-- > 0;) {
      Ids live = live_in_successors(*this, at);
      changed = changed || live != live_after[at];
      live_after[at] = std::move(live);
    }
  }
}

const Held* find(const Holdings& holdings, uint32_t variable) {
  const auto place = std::ranges::lower_bound(holdings, variable, {}, &Held::variable);
  return place != holdings.end() && place->variable == variable ? &*place : nullptr;
}

Holdings Walk::join(Path first, Path second) {
  keep_common(first.holdings, second.holdings);
  keep_common(second.holdings, first.holdings);
  meet(first, second);
  absorb(first.holdings, second.holdings);
  return first.holdings;
}

bool Walk::walk() {
  const Recording& recording = flow_.recording;
  bool news = false;
  Holdings now;
  std::vector<std::pair<uint32_t, Holdings>> waiting;  // the other path of each open bracket
  for (uint32_t at = 0; at < recording.position(); ++at) {
    const Statement& statement = recording.statements[at];
    reach(at, now);
    if (statement.kind == Statement::kBundle) {
      uint32_t write = flow_.first_write[at];
      for (const TileUse& use : statement.destinations) {
        push(write, now);
        put(now, {use.variable, {write++}, 0, use.bytes});
      }
    } else if (statement.kind == Statement::kCopy) {
      const uint32_t to = statement.destinations[0].variable;
      if (const Held* from = find(now, statement.sources[0].variable)) {
        put(now, {to, from->writes, from->age, from->bytes});
      } else {
        std::erase_if(now, [to](const Held& held) { return held.variable == to; });
      }
    }
    std::erase_if(now, [&](const Held& held) {
      return !std::ranges::binary_search(flow_.live_after[at], held.variable);
    });

    if (statement.kind == Statement::kLoop) {
      waiting.emplace_back(at, now);
      absorb(now, from_ends_[at]);
    } else if (statement.kind == Statement::kIf) {
      waiting.emplace_back(at, now);
    } else if (statement.kind == Statement::kElse) {
      waiting.back().first = at;
      std::swap(now, waiting.back().second);
    } else if (statement.kind == Statement::kEndIf) {
      now = join({waiting.back().first, waiting.back().second}, {at, now});
      waiting.pop_back();
    } else if (statement.kind == Statement::kRepeat) {
      auto& [loop, entry] = waiting.back();
      Holdings carried = now;
      Holdings both = join({loop, entry}, {at, carried});
      news = news || carried != from_ends_[loop];
      from_ends_[loop] = std::move(carried);
      if (recording.statements[loop].may_skip) now = std::move(both);
      waiting.pop_back();
    }
  }
  return news;
}

}  // namespace pto::tileop
