// A loaded program: its memory image, entry point, stacks and symbols.
#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "sw/elf/image.hpp"

namespace pto::sim {

inline constexpr uint64_t kMemoryPageBytes = 4096;
inline constexpr uint64_t kDefaultMemoryBytes = uint64_t{1} << 20;
inline constexpr uint64_t kMaxMemoryBytes = uint64_t{1} << 30;

struct Program {
  std::vector<uint8_t> memory;  // from address 0, in whole pages
  uint64_t entry = 0;
  uint64_t stack = 0;         // of PE 0
  uint64_t stack_stride = 0;  // from there to that of the next PE
  elf::Image image;           // for its symbols and source lines, if there are any
  std::set<uint64_t> opened;  // the addresses of the symbols that symbol() has returned

  // The bytes of a symbol. An unknown name is an InputError.
  [[nodiscard]] std::span<uint8_t> symbol(std::string_view name);
};

// The end of the image and its stack.
uint64_t memory_needed(const elf::Image& image);

// A size of 0 gives the default size, or more if the image needs it, with a stack for each of `pes`
// PEs. A size that is not whole pages, too small for the image or too large is an InputError.
Program load(elf::Image image, uint64_t memory_bytes = 0, unsigned pes = 4);

}  // namespace pto::sim
