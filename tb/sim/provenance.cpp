#include "tb/sim/provenance.hpp"

#include <algorithm>

namespace pto::sim {
namespace {

using Kind = Tagged::Kind;

bool is_constant(const Tagged& term) { return term.kind <= Kind::kLoaded; }

bool is_in_stack(const Tagged& term) {
  return term.root.region != nullptr && term.root.pc == Root::kStackPointer;
}

bool contains(const Region& region, uint64_t address) {
  return address >= region.begin && address < region.end;
}

uint64_t distance(uint64_t a, uint64_t b) { return a < b ? b - a : a - b; }

// Of the two terms of a sum, the one that ranks higher is taken as the address.
int rank(const Tagged& term, uint64_t sum) {
  const Region* region = term.root.region;
  if (region == nullptr) return 0;
  if (is_in_stack(term)) return 5;
  if (contains(*region, sum)) return 4;
  if (term.root.at_start) return 3;
  return region->kind == RegionKind::kBuffer ? 2 : 1;
}

}  // namespace

Tagged Provenance::constant(uint64_t pc, uint64_t value) {
  if (value < map_.all_data().begin || value > map_.all_data().end) return {value, Kind::kConstant};
  const Region& region = map_.at(value);
  Formed& formed = formed_[map_.index(region)];
  formed.by_several |= formed.pc.value_or(pc) != pc;
  formed.pc = pc;
  const bool at_start = region.kind == RegionKind::kBuffer && value == region.begin;
  return {value, Kind::kConstant, {&region, pc, at_start}};
}

// Memory that is not declared may hold a table of addresses or of distances.
Tagged Provenance::loaded(uint64_t pc, uint64_t address, uint64_t value) {
  const Region& region = map_.at(value);
  if (region.kind != RegionKind::kBuffer || value != region.begin) {
    return {value, map_.at(address).declared ? Kind::kInput : Kind::kLoaded};
  }
  Tagged pointer = constant(pc, value);
  pointer.root.at_start = false;
  return pointer;
}

Tagged Provenance::sum(uint64_t pc, const Tagged& left, const Tagged& right) {
  const uint64_t value = left.value + right.value;
  const bool is_left = rank(left, value) >= rank(right, value);
  const Tagged& pointer = is_left ? left : right;
  const Tagged& offset = is_left ? right : left;
  if (pointer.root.region == nullptr && is_constant(left) && is_constant(right)) {
    return constant(pc, value);
  }
  Tagged result = pointer;
  if (pointer.root.region != nullptr && is_constant(offset)) {
    result = displaced(pc, pointer, offset.value);
  } else if (offset.root.region != nullptr && is_constant(pointer)) {
    result = displaced(pc, offset, pointer.value);
    result.alternatives |= bit_of(*pointer.root.region);
  } else {
    result.value = value;
    result.kind = std::max(left.kind, right.kind);
  }
  result.alternatives |= offset.alternatives;
  const auto may_be_address = [&](const Tagged& term) {
    return !term.is_index && term.value >= map_.all_data().begin &&
           static_cast<int64_t>(term.value) > 0;
  };
  result.is_index = result.root.region == nullptr && (left.is_index || right.is_index) &&
                    !may_be_address(left) && !may_be_address(right);
  if (result.root.region != nullptr && may_be_address(offset)) {
    result.alternatives |= bit_of(map_.at(offset.value));
  }
  return result;
}

// A constant offset may lead from one symbol to another. From a computed address it does so only
// if it is nearer to the distance between the two than to zero.
Tagged Provenance::displaced(uint64_t pc, const Tagged& pointer, uint64_t offset) {
  Tagged result = pointer;
  result.value += offset;
  if (offset == 0 || is_in_stack(pointer)) return result;
  if (contains(*pointer.root.region, result.value)) {
    if (is_constant(pointer)) result.root = {pointer.root.region, pc};
    return result;
  }
  const Region& target = map_.at(result.value);
  if (target.kind == RegionKind::kOutside && target.begin != 0) return {result.value, result.kind};
  if (!target.holds_data()) return result;
  if (is_constant(pointer)) return constant(pc, result.value);

  const Binding* binding = binding_of(pointer.root);
  const Region& home = binding != nullptr ? *binding->region : *pointer.root.region;
  const uint64_t magnitude = std::min(offset, -offset);
  if (&target != &home &&
      (target.kind == RegionKind::kData || magnitude > distance(target.begin, home.begin) / 2)) {
    result.root = {&target, pc};
  }
  return result;
}

Tagged Provenance::difference(unsigned pe, uint64_t pc, const Tagged& left, const Tagged& right) {
  const bool right_is_offset =
      is_in_stack(left) ? &map_.at(right.value - 1) != left.root.region || is_constant(right)
                        : right.root.region == nullptr;
  if (right_is_offset) {
    return advance(pe, pc, left,
                   {-right.value, std::min(right.kind, Kind::kComputed), {}, 0, right.is_index});
  }
  const uint64_t value = left.value - right.value;
  if (is_constant(left) && is_constant(right)) return constant(pc, value);
  return {value, Kind::kComputed, {}, left.alternatives | bit_of(map_.at(left.value))};
}

// The first step of a loop looks like an offset to another symbol. The second shows what it was.
Tagged Provenance::advance(unsigned pe, uint64_t pc, const Tagged& left, const Tagged& right) {
  const bool is_left = left.root.region != nullptr && is_constant(right);
  const Tagged& pointer = is_left ? left : right;
  const Tagged& offset = is_left ? right : left;
  if (pointer.root.region == nullptr || is_in_stack(pointer) || !is_constant(offset) ||
      offset.value == 0) {
    return sum(pc, left, right);
  }
  Stride& stride = strides_[pc * model::kMostPes + pe];
  if (stride.offset != offset.value || stride.after.value != pointer.value ||
      stride.after.root != pointer.root) {
    stride = {offset.value, pointer.root, sum(pc, left, right)};
    return stride.after;
  }
  const Binding* before = stride.before != pointer.root ? binding_of(stride.before) : nullptr;
  if (before != nullptr && before->region->kind == RegionKind::kBuffer &&
      (pointer.alternatives & bit_of(map_.at(pointer.value))) == 0) {
    const Binding* after = binding_of(pointer.root);
    if (after != nullptr && after->region != before->region) report(after->first, *before->region);
    stride.after.root = stride.before;
  }
  stride.after.value += offset.value;
  stride.after.kind = Kind::kComputed;
  stride.after.alternatives |= pointer.alternatives;
  return stride.after;
}

void Provenance::check(Access access, const Tagged& base,
                       std::span<const model::ByteRange> ranges) {
  if (ranges.empty()) return;
  uint64_t first = UINT64_MAX;
  uint64_t end = 0;
  for (const model::ByteRange& range : ranges) {
    first = std::min(first, range.address);
    end = std::max(end, range.address + range.size);
  }
  access.bytes = {first, end - first};
  const Region* bounds = bounds_for(access, base);
  if (bounds == nullptr || bounds->kind == RegionKind::kOutside ||
      bounds->kind == RegionKind::kPadding) {
    return;
  }
  if (bounds->kind == RegionKind::kData) bounds = &map_.all_data();
  if (first >= bounds->begin && end <= bounds->end) return;
  const Binding* binding = binding_of(base.root);
  if (binding != nullptr && binding->suspect && contains(*base.root.region, first)) {
    return report(binding->first, *base.root.region);
  }
  report(access, *bounds);
}

// Null if the access may go anywhere.
const Region* Provenance::bounds_for(const Access& access, const Tagged& base) {
  const Region* own = base.root.region;
  if (is_in_stack(base)) return own;
  const auto [first, size] = access.bytes;
  const Region& found = map_.at(first);
  if (own == nullptr || (base.alternatives & bit_of(found)) != 0) {
    return found.holds_data() ? &found : nullptr;
  }
  if (own->kind == RegionKind::kData) return own;
  if (const Binding* binding = binding_of(base.root)) return binding->region;

  const bool touches_own = own->holds_data() && first < own->end && first + size > own->begin;
  if (!touches_own && !found.holds_data()) return own->holds_data() ? own : nullptr;
  const Region* bound = touches_own ? own : &found;
  const bool from_end = found.end == own->begin && base.kind != Kind::kInput;
  const bool suspect = bound != own && base.root.at_start && !from_end;
  if (suspect) suspects_.push_back({access, own});
  bindings_[key_of(base.root)] = {bound, access, suspect};
  return bound;
}

// `X - 64` may happen to be the start of W. The program then forms W's own address elsewhere.
std::optional<Violation> Provenance::final_violation() const {
  const auto unexplained = std::ranges::find_if(suspects_, [&](const Violation& suspect) {
    return !formed_[map_.index(*suspect.region)].by_several;
  });
  return unexplained != suspects_.end() ? *unexplained : violation_;
}

void Provenance::report(const Access& access, const Region& region) {
  if (!violation_) violation_ = {access, &region};
}

const Provenance::Binding* Provenance::binding_of(const Root& root) const {
  if (root.region == nullptr) return nullptr;
  const auto found = bindings_.find(key_of(root));
  return found == bindings_.end() ? nullptr : &found->second;
}

uint64_t Provenance::key_of(const Root& root) const {
  return root.pc * map_.size() + map_.index(*root.region);
}

// All that is not data has bit 0. Regions that share a bit can only hide a violation.
uint64_t Provenance::bit_of(const Region& region) const {
  if (region.kind == RegionKind::kOutside || region.kind == RegionKind::kStack) return 1;
  return uint64_t{2} << map_.index(region) % 63;
}

}  // namespace pto::sim
