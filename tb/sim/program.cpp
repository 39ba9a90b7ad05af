#include "tb/sim/program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sw/base/error.hpp"

namespace pto::sim {
namespace {

std::string data_symbols(const elf::Image& image) {
  constexpr size_t kMostText = 200;
  std::string names;
  for (const elf::Image::Symbol& symbol : image.symbols) {
    if (symbol.executable || symbol.size == 0) continue;
    if (names.size() > kMostText) return names + ", ...";
    names += (names.empty() ? "its data symbols are " : ", ") + symbol.name;
  }
  return names.empty() ? "it has no data symbols" : names;
}

// The further stacks are as large as the image's own, and lie above all that it has.
uint64_t stack_stride(const elf::Image& image) {
  constexpr uint64_t kAlignment = 16;
  uint64_t data_end = 0;
  for (const auto& segment : image.segments) {
    const uint64_t end = segment.address + segment.size;
    const bool is_stack = segment.bytes.empty() && end == image.stack_pointer;
    data_end = std::max(data_end, is_stack ? segment.address : end);
  }
  const uint64_t bytes = memory_needed(image) - std::min(data_end, image.stack_pointer);
  return (bytes + kAlignment - 1) / kAlignment * kAlignment;
}

uint64_t memory_size(uint64_t needed, uint64_t further_stacks, uint64_t asked) {
  if (needed > kMaxMemoryBytes || asked > kMaxMemoryBytes) {
    throw InputError(fmt::format("a memory of {} bytes is more than the simulator's limit of {}",
                                 std::max(needed, asked), kMaxMemoryBytes));
  }
  const uint64_t wanted = std::min(needed + further_stacks, kMaxMemoryBytes);
  const uint64_t pages = (wanted + kMemoryPageBytes - 1) / kMemoryPageBytes;
  if (asked == 0) return std::max(kDefaultMemoryBytes, pages * kMemoryPageBytes);
  if (asked % kMemoryPageBytes != 0) {
    throw InputError(
        fmt::format("a memory of {} bytes is not a multiple of {}", asked, kMemoryPageBytes));
  }
  if (asked < needed) {
    throw InputError(fmt::format(
        "a memory of {} bytes is too small; the program and its stack need {}", asked, needed));
  }
  return asked;
}

}  // namespace

std::span<uint8_t> Program::symbol(std::string_view name) {
  const elf::Image::Symbol* found = image.find(name);
  if (found == nullptr) {
    throw InputError(fmt::format("the program has no symbol '{}'; {}", name, data_symbols(image)));
  }
  if (found->address > memory.size() || found->size > memory.size() - found->address) {
    throw InputError(fmt::format("the symbol '{}' lies outside the memory", name));
  }
  opened.insert(found->address);
  return std::span(memory).subspan(found->address, found->size);
}

uint64_t memory_needed(const elf::Image& image) {
  uint64_t needed = image.memory_end;
  for (const auto& segment : image.segments) {
    needed = std::max({needed, segment.address, segment.address + segment.bytes.size()});
  }
  return needed;
}

Program load(elf::Image image, uint64_t memory_bytes, unsigned pes) {
  Program program;
  program.stack_stride = stack_stride(image);
  program.memory.resize(
      memory_size(memory_needed(image), (pes - 1) * program.stack_stride, memory_bytes));
  for (auto& segment : image.segments) {
    std::ranges::copy(segment.bytes, program.memory.data() + segment.address);
    segment.bytes = std::string();
  }
  program.entry = image.entry;
  program.stack = image.stack_pointer;
  program.image = std::move(image);
  return program;
}

}  // namespace pto::sim
