#include "tb/sim/memory_map.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pto::sim {
namespace {

using Symbol = elf::Image::Symbol;

bool is_data(const Symbol& symbol, const Program& program) {
  return !symbol.executable && symbol.size != 0 && symbol.address < program.stack &&
         symbol.size <= program.stack - symbol.address;
}

bool has_stated_size(const Symbol& symbol) {
  return symbol.object || symbol.declared != elf::Declaration{};
}

bool is_array(const Symbol& symbol) {
  const elf::Declaration& declared = symbol.declared;
  return declared.shape ? !declared.shape->empty() : declared.type.has_value();
}

bool shares_address(const elf::Image& image, const Symbol& symbol) {
  const auto first = std::ranges::lower_bound(image.symbols, symbol.address, {}, &Symbol::address);
  const auto last = std::ranges::upper_bound(image.symbols, symbol.address, {}, &Symbol::address);
  return std::count_if(first, last, [](const Symbol& other) { return other.size != 0; }) > 1;
}

Region data_of(const Program& program) {
  uint64_t begin = UINT64_MAX;
  uint64_t end = 0;
  for (const elf::Image::Segment& segment : program.image.segments) {
    const uint64_t segment_end = segment.address + segment.size;
    if (segment.address >= program.stack || segment_end == program.stack) continue;
    end = std::max(end, std::min(segment_end, program.stack));
    if (!segment.executable) begin = std::min(begin, segment.address);
  }
  for (const Symbol& symbol : program.image.symbols) {
    if (!is_data(symbol, program)) continue;
    begin = std::min(begin, symbol.address);
    end = std::max(end, symbol.address + symbol.size);
  }
  return {RegionKind::kData, std::min(begin, end), end};
}

// Symbols that overlap are one buffer. One that shares its address with a label of no stated size
// may be the first member of a structure, and is none.
std::vector<Region> buffers_of(const Program& program) {
  std::vector<Region> buffers;
  const std::vector<Symbol>& symbols = program.image.symbols;
  std::set<uint64_t> used_whole = program.opened;
  for (const elf::Reference& reference : program.image.references) {
    if (reference.kind == elf::Reference::Kind::kAccess) used_whole.insert(reference.target);
  }
  const auto is_buffer = [&](const Symbol& symbol) {
    return has_stated_size(symbol) ||
           (used_whole.contains(symbol.address) && !shares_address(program.image, symbol));
  };
  const auto is_label = [&](const Symbol& symbol) {
    return is_data(symbol, program) && !is_buffer(symbol);
  };
  for (auto first = symbols.begin(), last = first; first != symbols.end(); first = last) {
    const Symbol* largest = nullptr;
    for (; last != symbols.end() && last->address == first->address; ++last) {
      if (!is_data(*last, program) || !is_buffer(*last)) continue;
      if (largest == nullptr || last->size > largest->size) largest = &*last;
    }
    if (largest == nullptr) continue;
    const uint64_t end = largest->address + largest->size;
    if (!buffers.empty() && largest->address < buffers.back().end) {
      buffers.back().end = std::max(buffers.back().end, end);
    } else if (std::none_of(first, last, is_label)) {
      buffers.push_back(
          {RegionKind::kBuffer, largest->address, end, largest->name, is_array(*largest)});
    }
  }
  return buffers;
}

bool is_padding(const Program& program, uint64_t begin, uint64_t end) {
  const std::vector<Symbol>& symbols = program.image.symbols;
  const auto next = std::ranges::lower_bound(symbols, begin, {}, &Symbol::address);
  const uint64_t alignment = std::min(end & -end, kMemoryPageBytes);
  return (next == symbols.end() || next->address >= end) && end - begin < alignment &&
         end <= program.memory.size() &&
         std::all_of(program.memory.data() + begin, program.memory.data() + end,
                     [](uint8_t byte) { return byte == 0; });
}

}  // namespace

MemoryMap::MemoryMap(const Program& program, unsigned pes)
    : image_(program.image), all_data_(data_of(program)) {
  regions_.push_back({RegionKind::kOutside, 0, all_data_.begin});
  for (Region& buffer : buffers_of(program)) {
    add_gap(program, buffer.begin);
    regions_.push_back(std::move(buffer));
  }
  if (regions_.back().end < all_data_.end) {
    regions_.push_back({RegionKind::kData, regions_.back().end, all_data_.end});
  }
  first_stack_ = regions_.size();
  for (unsigned pe = 0; pe < pes; ++pe) {
    regions_.push_back({RegionKind::kStack, regions_.back().end,
                        program.stack + pe * program.stack_stride,
                        pes == 1 ? "the stack" : fmt::format("the stack of PE {}", pe)});
  }
  regions_.push_back({RegionKind::kOutside, regions_.back().end, UINT64_MAX});
}

void MemoryMap::add_gap(const Program& program, uint64_t end) {
  const uint64_t begin = regions_.back().end;
  if (begin == end) return;
  const bool pads = regions_.back().kind == RegionKind::kBuffer && is_padding(program, begin, end);
  regions_.push_back({pads ? RegionKind::kPadding : RegionKind::kData, begin, end});
}

bool MemoryMap::ends_at_next_buffer(uint64_t address) const {
  const auto after = std::ranges::upper_bound(image_.symbols, address, {}, &Symbol::address);
  return after != image_.symbols.begin() && after[-1].address >= at(address).begin &&
         !shares_address(image_, after[-1]);
}

const Region& MemoryMap::at(uint64_t address) const {
  return std::ranges::upper_bound(regions_, address, {}, &Region::begin)[-1];
}

}  // namespace pto::sim
