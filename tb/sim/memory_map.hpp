// Divides a program's memory into the regions that the bounds check tells apart.
#pragma once

#include <string>
#include <vector>

#include "tb/sim/program.hpp"

namespace pto::sim {

enum class RegionKind : uint8_t {
  kOutside,  // the code, and the memory above the stacks
  kBuffer,   // a symbol that is sized, declared, or bound by the host
  kData,     // all other data; a label there may be in the middle of an array
  kPadding,  // zeros without a label, which align a buffer
  kStack,
};

struct Region {
  RegionKind kind = RegionKind::kOutside;
  uint64_t begin = 0;
  uint64_t end = 0;
  std::string name{};
  bool is_array = false;  // declared as one

  [[nodiscard]] bool contains(uint64_t address) const { return address >= begin && address < end; }
  [[nodiscard]] bool holds_data() const {
    return kind == RegionKind::kBuffer || kind == RegionKind::kData;
  }
};

class MemoryMap {
 public:
  MemoryMap(const Program& program, unsigned pes);

  // The regions cover every address, and last as long as the map.
  [[nodiscard]] const Region& at(uint64_t address) const;

  // Whether a tile transfer that begins at this address of kData must end before the next buffer.
  // It need not if the address is in the first member of a structure.
  [[nodiscard]] bool ends_at_next_buffer(uint64_t address) const;

  // From the first byte of data to the last, buffers included.
  [[nodiscard]] const Region& all_data() const { return all_data_; }
  [[nodiscard]] const Region& stack(unsigned pe) const { return regions_[first_stack_ + pe]; }

 private:
  void add_gap(const Program& program, uint64_t end);

  const elf::Image& image_;
  Region all_data_;
  std::vector<Region> regions_;
  size_t first_stack_ = 0;
};

}  // namespace pto::sim
