#include "tb/sim/race_detector.hpp"

#include <algorithm>
#include <utility>

namespace pto::sim {
namespace {

using model::ByteRange;

std::vector<ByteRange> sorted(std::span<const ByteRange> ranges) {
  std::vector<ByteRange> list(ranges.begin(), ranges.end());
  std::ranges::sort(list, {}, &ByteRange::address);
  return list;
}

std::optional<uint64_t> common_byte(std::span<const ByteRange> some,
                                    std::span<const ByteRange> others) {
  while (!some.empty() && !others.empty()) {
    if (others[0].address < some[0].address) std::swap(some, others);
    if (others[0].address - some[0].address < some[0].size) return others[0].address;
    some = some.subspan(1);
  }
  return std::nullopt;
}

}  // namespace

void RaceDetector::issued(uint64_t cycle, const model::Step& step, uint8_t tag,
                          uint64_t collective) {
  if (first_ || step.bundle_reads + step.bundle_writes == 0) return;
  Access access{step.pe,
                step.bundle_pc,
                sorted(std::span(step.reads).first(step.bundle_reads)),
                sorted(std::span(step.writes).first(step.bundle_writes)),
                tag,
                collective};
  check(access, cycle, cycle);
  bundles_.push_back(std::move(access));
}

// No more can complete during one scalar access than are in flight, give or take a few.
void RaceDetector::completed(uint64_t cycle, unsigned pe, uint8_t tag) {
  constexpr size_t kRemembered = 128;
  for (Access& bundle : bundles_) {
    if (bundle.pe == pe && bundle.tag == tag) bundle.end = std::min(bundle.end, cycle);
  }
  if (bundles_.size() > kRemembered)
    bundles_.erase(std::ranges::min_element(bundles_, {}, &Access::end));
}

// The instruction has made its accesses at some time since the one before it retired.
void RaceDetector::retired(uint64_t cycle, const model::Step& step) {
  const uint64_t since = std::exchange(last_retired_.at(step.pe), cycle);
  if (first_ || (step.own_reads().empty() && step.own_writes().empty())) return;
  check({step.pe, step.pc, sorted(step.own_reads()), sorted(step.own_writes())}, since, cycle);
}

void RaceDetector::check(const Access& access, uint64_t since, uint64_t cycle) {
  for (const Access& other : bundles_) {
    if (other.pe == access.pe || other.end <= since) continue;
    if (access.collective != 0 && other.collective == access.collective) continue;
    for (const auto& [theirs, ours] : {std::pair(true, true), {true, false}, {false, true}}) {
      const auto address =
          common_byte(theirs ? other.writes : other.reads, ours ? access.writes : access.reads);
      if (!address) continue;
      first_ = {*address, cycle, {other.pe, other.pc, theirs}, {access.pe, access.pc, ours}};
      return;
    }
  }
}

}  // namespace pto::sim
