// Decides whether a kernel is correct only on the number of PEs that it was built for.

#include <algorithm>
#include <map>

#include "sw/tileop/lower/dry_run.hpp"
#include "sw/tileop/lower/lower.hpp"

namespace pto::tileop {
namespace {

class ByteSet {
 public:
  [[nodiscard]] bool overlaps(ByteRange range) const {
    const auto next = begins_.upper_bound(range.begin);
    return next != begins_.end() && next->second < range.end;
  }

  void add(ByteRange range) {
    auto next = begins_.lower_bound(range.begin);
    for (; next != begins_.end() && next->second <= range.end; next = begins_.erase(next)) {
      range = {std::min(range.begin, next->second), std::max(range.end, next->first)};
    }
    begins_.emplace_hint(next, range.end, range.begin);
  }

 private:
  std::map<int64_t, int64_t> begins_;  // of disjoint ranges, by their ends
};

// Four PEs that all run the whole kernel agree only if each byte that they read has a single value:
// it is never written, or written once before it is read.
bool races_with_itself(const Recording& recording, const Target& target) {
  struct History {
    ByteSet read;
    ByteSet written;
    ByteSet unstable;  // written twice, or by another PE as its quarter of a Shared tile
  };
  std::vector<History> histories(recording.buffers.size());
  bool races = false;
  dry_run(recording, target, 0, [&](const Touch& touch) {
    if (races || !touch.buffer) return;
    History& history = histories[*touch.buffer];
    for (const ByteRange& range : touch.ranges) {
      if (touch.access.reads) {
        races = races || history.unstable.overlaps(range);
        history.read.add(range);
      }
      if (!touch.access.writes) continue;
      races = races || history.read.overlaps(range);
      if (touch.access.shared != nullptr || history.written.overlaps(range)) {
        history.unstable.add(range);
      }
      history.written.add(range);
    }
  });
  return races;
}

bool only_first_pe_writes(const Recording& recording, const Target& target) {
  bool writes = false;
  const auto note = [&](const Touch& touch) { writes = writes || touch.access.writes; };
  for (unsigned pe = 1; pe < target.pes; ++pe) {
    if (!dry_run(recording, target, pe, note) || writes) return false;
  }
  return true;
}

}  // namespace

unsigned required_pes(const Recording& recording, const Target& target) {
  const auto shared = [&](const TileUse& use) { return recording.tiles[use.variable].type.shared; };
  bool reads_thread_id = false;
  bool has_collective = false;
  for (const Statement& statement : recording.statements) {
    // A PE that a mask leaves out gets no Local tile, so the later names suit only one kind of
    // core.
    const bool makes_local = !std::ranges::all_of(statement.destinations, shared);
    if (makes_local && statement.bundle.attributes.mask != kAllPes) return target.pes;
    reads_thread_id = reads_thread_id || statement.kind == Statement::kThreadId;
    has_collective = has_collective || statement.bundle.op == isa::TileOp::kGMOV ||
                     std::ranges::any_of(statement.destinations, shared);
  }
  if (target.pes == 1) return !reads_thread_id && races_with_itself(recording, target) ? 1 : 0;
  const bool divides_work =
      reads_thread_id && (has_collective || !only_first_pe_writes(recording, target));
  return divides_work ? target.pes : 0;
}

}  // namespace pto::tileop
