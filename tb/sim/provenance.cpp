#include "tb/sim/provenance.hpp"

#include <algorithm>

#include "sw/elf/bytes.hpp"

namespace pto::sim {
namespace {

using Kind = Tagged::Kind;
using Reference = elf::Reference;

Tagged start_of(const Region& region) { return {region.begin, Kind::kPointer, &region}; }

bool is_in_stack(const Tagged& tag) {
  return tag.region != nullptr && tag.region->kind == RegionKind::kStack;
}

}  // namespace

Provenance::Provenance(const Program& program, const MemoryMap& map)
    : map_(map), sites_(program.memory.size() / kMemoryPageBytes + 1) {
  const std::string_view memory(reinterpret_cast<const char*>(program.memory.data()),
                                program.memory.size());
  for (const Reference& reference : program.image.references) {
    if (reference.address >= memory.size()) continue;
    const Region& target = map.at(reference.target);
    const Reference::Kind kind = target.holds_data() ? reference.kind : Reference::Kind::kDistance;
    if (kind == Reference::Kind::kAddress) guesses_ = false;
    Site& site = site_at(reference.address);
    if (site.reference > kind) continue;
    site.reference = kind;
    site.target = &target;

    // The place may be a datum and not an instruction.
    const uint64_t word = elf::number_in(memory.substr(reference.address));
    const bool points = kind == Reference::Kind::kAddress && target.contains(word);
    stored_[reference.address] =
        points ? Tagged{word, Kind::kPointer, &target} : Tagged{word, Kind::kUntracked};
  }
}

Provenance::Site& Provenance::site_at(uint64_t pc) {
  std::unique_ptr<SitePage>& page = sites_.at(pc / kMemoryPageBytes);
  if (!page) page = std::make_unique<SitePage>();
  return (*page)[pc % kMemoryPageBytes / 2];
}

Tagged Provenance::guess(uint64_t value) const {
  if (!guesses_ || !map_.all_data().contains(value)) return {value, Kind::kConstant};
  return {value, Kind::kPointer, &map_.at(value)};
}

// Whether a constant offset that takes a pointer to `value` may be meant to reach another symbol.
// From an array it is not, unless the array's start serves as the end of what precedes it.
bool Provenance::changes_symbol(const Tagged& pointer, uint64_t value) const {
  const Region& own = *pointer.region;
  if (is_in_stack(pointer) || own.contains(value)) return false;
  if (!own.is_array || guesses_) return true;
  return value < own.begin ? pointer.value == own.begin
                           : map_.at(value).kind == RegionKind::kOutside;
}

// A step that began inside the buffer is a loop's, wherever it leads later.
Tagged Provenance::offset(Site& site, const Tagged& pointer, uint64_t value) const {
  if (!site.changes_symbol) site.changes_symbol = changes_symbol(pointer, value);
  if (*site.changes_symbol && !is_in_stack(pointer)) return {value, Kind::kUntracked};
  return {value, Kind::kPointer, pointer.region};
}

Tagged Provenance::add_immediate(uint64_t pc, const Tagged& left, uint64_t value) {
  Site& site = site_at(pc);
  const bool is_address = site.reference == Reference::Kind::kAddress;
  if (site.reference == Reference::Kind::kDistance || (is_address && left.kind >= Kind::kPointer)) {
    return {value, Kind::kUntracked};
  }
  if (is_address) return offset(site, start_of(*site.target), value);
  if (left.kind == Kind::kPointer) return offset(site, left, value);
  return left.kind == Kind::kConstant ? guess(value) : Tagged{value, left.kind};
}

Tagged Provenance::immediate(uint64_t pc, uint64_t value) {
  return {value, site_at(pc).reference ? Kind::kUntracked : Kind::kConstant};
}

Tagged Provenance::sum(uint64_t pc, const Tagged& left, const Tagged& right) {
  const uint64_t value = left.value + right.value;
  const Kind kind = std::max(left.kind, right.kind);
  if (kind != Kind::kPointer) return {value, kind};
  if (left.kind == right.kind) {
    // Of two guesses, one is a stride that only looks like an address.
    if (!guesses_) return {value, Kind::kUntracked};
    const bool is_right =
        is_in_stack(right) ||
        (!is_in_stack(left) && right.region->contains(value) && !left.region->contains(value));
    return offset(site_at(pc), is_right ? right : left, value);
  }
  const Tagged& pointer = left.kind == kind ? left : right;
  const bool is_constant = std::min(left.kind, right.kind) == Kind::kConstant;
  return is_constant ? offset(site_at(pc), pointer, value) : Tagged{value, kind, pointer.region};
}

Tagged Provenance::difference(uint64_t pc, const Tagged& left, const Tagged& right) {
  if (right.kind != Kind::kPointer) return sum(pc, left, {-right.value, right.kind});
  if (guesses_ && is_in_stack(left) && !is_in_stack(right)) {
    return {left.value - right.value, Kind::kPointer, left.region};
  }
  const bool is_length = left.region == right.region && right.region->kind != RegionKind::kData;
  return {left.value - right.value, is_length && !guesses_ ? Kind::kNumber : Kind::kUntracked};
}

Tagged Provenance::load(model::ByteRange from, uint64_t value) const {
  const auto found = stored_.find(from.address);
  if (found == stored_.end()) return {value};
  if (found->second.value == value) return found->second;
  return {value, from.size < sizeof value ? Kind::kUntracked : Kind::kNumber};
}

void Provenance::store(uint64_t address, const Tagged& word) {
  if (word.kind >= Kind::kPointer) {
    stored_[address] = word;
  } else {
    stored_.erase(address);
  }
}

void Provenance::check(Access access, const Tagged& base,
                       std::span<const model::ByteRange> ranges) {
  if (ranges.empty() || violation_) return;
  uint64_t first = UINT64_MAX;
  uint64_t end = 0;
  for (const model::ByteRange& range : ranges) {
    first = std::min(first, range.address);
    end = std::max(end, range.address + range.size);
  }
  access.bytes = {first, end - first};
  const Region* bounds = bounds_of(access, base);
  if (bounds == nullptr || (first >= bounds->begin && end <= bounds->end)) return;
  if (bounds->kind == RegionKind::kData) {
    const Region& found = map_.at(first);
    const bool enters_buffer = access.is_tile && &found == bounds &&
                               map_.at(found.end).kind == RegionKind::kBuffer &&
                               map_.ends_at_next_buffer(first);
    if (!enters_buffer) bounds = &map_.all_data();
  }
  if (first < bounds->begin || end > bounds->end) violation_ = {access, bounds};
}

// Null if the access may go anywhere.
const Region* Provenance::bounds_of(const Access& access, const Tagged& base) {
  Site& site = site_at(access.pc);
  if (site.reference == Reference::Kind::kAccess) return site.target;
  const uint64_t first = access.bytes.address;
  if (const Region* own = base.region) {
    if (!guesses_ || is_in_stack(base)) return own;
    // A guess counts once this instruction has accessed that buffer through it.
    if (own->holds_data() && own->contains(first)) site.accessed = own;
    if (site.accessed == own) return own;
  }
  const Region& found = map_.at(first);
  return found.holds_data() ? &found : nullptr;
}

}  // namespace pto::sim
