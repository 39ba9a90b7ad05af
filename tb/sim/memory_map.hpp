// Divides a program's memory into the regions that the bounds check tells apart.
#pragma once

#include <string>
#include <vector>

#include "tb/sim/program.hpp"

namespace pto::sim {

enum class RegionKind : uint8_t {
  kOutside,  // the code, and the memory above the stacks
  kBuffer,   // a symbol whose size the program states
  kData,     // all other data; a label there may be in the middle of an array
  kPadding,  // zeros without a label, which align a buffer
  kStack,
};

struct Region {
  RegionKind kind = RegionKind::kOutside;
  uint64_t begin = 0;
  uint64_t end = 0;
  std::string name{};
  bool declared = false;

  [[nodiscard]] bool holds_data() const {
    return kind == RegionKind::kBuffer || kind == RegionKind::kData;
  }
};

class MemoryMap {
 public:
  MemoryMap(const Program& program, unsigned pes);

  // The regions cover every address, and last as long as the map.
  [[nodiscard]] const Region& at(uint64_t address) const;
  [[nodiscard]] size_t index(const Region& region) const {
    return static_cast<size_t>(&region - regions_.data());
  }
  [[nodiscard]] size_t size() const { return regions_.size(); }

  // From the first byte of data to the last, buffers included.
  [[nodiscard]] const Region& all_data() const { return all_data_; }
  [[nodiscard]] const Region& stack(unsigned pe) const { return regions_[first_stack_ + pe]; }

 private:
  void add_gap(const Program& program, uint64_t end);

  Region all_data_;
  std::vector<Region> regions_;
  size_t first_stack_ = 0;
};

}  // namespace pto::sim
