// A section before layout: fixed bytes, with gaps of variable size for padding and for instructions
// that have a short and a long form.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sw/elf/object.hpp"

namespace pto::as {

struct Position {
  uint32_t section = 0;
  uint32_t gaps = 0;    // before it
  uint32_t offset = 0;  // in the fixed bytes

  bool operator==(const Position&) const = default;
};

struct Padding {
  uint32_t alignment = 1;
  uint32_t limit = ~0U;      // no padding at all, if it would take more than this
  std::optional<char> fill;  // without it, zeros in data and empty bundles in code

  [[nodiscard]] uint32_t size_at(uint64_t address) const;
  [[nodiscard]] std::string bytes(uint32_t size, bool code) const;
};

struct Gap {
  uint32_t offset = 0;
  uint32_t size = 0;
  uint64_t total = 0;  // of this gap's size and all before it
  std::optional<Padding> padding;
  uint64_t word = 0;  // of an instruction
};

struct OpenSection {
  struct Line {
    Position position;
    uint32_t file = 0;
    uint32_t line = 0;
  };

  elf::Section fixed;
  std::vector<Gap> gaps;
  std::vector<Line> lines;
  std::map<uint32_t, uint32_t> padded;  // where each run of fixed padding ends, and begins
  bool odd = false;                     // whether the next byte has an odd address
  bool maybe_odd = false;               // it follows padding that the layout may leave out

  [[nodiscard]] uint64_t address_of(Position position) const {
    return position.offset + (position.gaps == 0 ? 0 : gaps[position.gaps - 1].total);
  }

  // Sizes the padding and sums the gaps.
  void measure();

  // The section as it is when every gap is filled.
  elf::Section close();
};

}  // namespace pto::as
