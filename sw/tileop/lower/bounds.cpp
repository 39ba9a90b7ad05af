// Refuses the accesses that leave their buffer in every run. The simulator checks the others.

#include <fmt/format.h>

#include "sw/tileop/lower/dry_run.hpp"
#include "sw/tileop/lower/lower.hpp"

namespace pto::tileop {

void check_bounds(const Recording& recording, const Target& target) {
  for (unsigned pe = 0; pe < target.pes; ++pe) {
    dry_run(recording, target, pe, [&](const Touch& touch) {
      if (!touch.certain || !touch.buffer) return;
      const Buffer& buffer = recording.buffers[*touch.buffer];
      for (const ByteRange& range : touch.ranges) {
        if (range.begin >= 0 && range.end <= static_cast<int64_t>(buffer.bytes)) continue;
        fail(touch.statement.site,
             fmt::format("{}this {} reaches bytes {} to {} of {}, which has {}",
                         target.pes > 1 ? fmt::format("on PE {}, ", pe) : "",
                         touch.access.writes ? "write" : "read", range.begin, range.end - 1,
                         buffer.name, buffer.bytes));
      }
    });
  }
}

}  // namespace pto::tileop
