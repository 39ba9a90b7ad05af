// The run-time library of the coverage probes. All cores of a process share the counters, which are
// written at exit to the folder that PTO_COVERAGE_COUNTS names.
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

// Adds a line to that file, unless it is there already.
void report_at_exit(std::string_view line);

}  // namespace pto::instrument
