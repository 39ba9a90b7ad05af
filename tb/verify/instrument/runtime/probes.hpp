// What the probed copy of the RTL calls. All cores of a process count together, and the process
// leaves what they have done in the folder that PTO_COVERAGE_COUNTS names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

template <std::size_t Words>
struct VlWide;

namespace pto::instrument {

inline constexpr unsigned kMaxProbes = 16384;
inline constexpr unsigned kMaxSignals = 8192;
inline constexpr unsigned kMaxSignalBits = 2048;

void ran(unsigned probe);
void declare(unsigned signal, unsigned bits);

// Notes which bits have risen and which have fallen, and says whether any has.
bool changed_words(unsigned signal, const uint32_t* was, const uint32_t* now, size_t words);
bool changed_bits(unsigned signal, uint64_t was, uint64_t now);

inline bool changed(unsigned signal, uint64_t was, uint64_t now) {
  return was != now && changed_bits(signal, was, now);
}

template <size_t Words>
bool changed(unsigned signal, const VlWide<Words>& was, const VlWide<Words>& now) {
  return changed_words(signal, was.data(), now.data(), Words);
}

// Adds a line to those that the process leaves, unless it is there already.
void leave(std::string_view line);

}  // namespace pto::instrument
