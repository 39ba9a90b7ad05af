#include "tb/verify/instrument/runtime/probes.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <mutex>
#include <set>
#include <string>

namespace pto::instrument {
namespace {

constexpr unsigned kWordBits = 32;

struct Toggles {
  unsigned bits = 0;  // of its widest instance
  std::array<uint32_t, kMaxSignalBits / kWordBits> rose{};
  std::array<uint32_t, kMaxSignalBits / kWordBits> fell{};

  // A digit for each bit, lowest first: 1 if it rose, 2 if it fell, and 3 for both.
  [[nodiscard]] std::string digits() const {
    std::string text;
    for (unsigned bit = 0; bit < bits; ++bit) {
      const auto of = [&](const auto& set) { return set[bit / kWordBits] >> bit % kWordBits & 1; };
      text += static_cast<char>('0' + of(rose) + 2 * of(fell));
    }
    return text;
  }
};

// The RTL has no way to carry a pointer here, so this is global. Cores on several threads can lose
// a toggle, and never gain one.
struct Counts {
  std::array<bool, kMaxProbes> ran{};
  std::array<Toggles, kMaxSignals> signals{};
} counts;

struct ExitReport {
  ~ExitReport() {
    const char* const folder = std::getenv("PTO_COVERAGE_COUNTS");
    if (folder == nullptr) return;
    std::ofstream file(std::string(folder) + "/" + std::to_string(getpid()), std::ios::app);
    for (unsigned probe = 0; probe < kMaxProbes; ++probe) {
      if (counts.ran[probe]) file << "ran\t" << probe << '\n';
    }
    for (unsigned signal = 0; signal < kMaxSignals; ++signal) {
      const Toggles& toggles = counts.signals[signal];
      if (toggles.bits != 0) file << "toggles\t" << signal << '\t' << toggles.digits() << '\n';
    }
    for (const std::string& line : lines) file << line << '\n';
  }

  std::mutex mutex;
  std::set<std::string> lines;
} exit_report;

}  // namespace

void ran(unsigned probe) { counts.ran[probe] = true; }

void declare(unsigned signal, unsigned bits) {
  counts.signals[signal].bits = std::max(counts.signals[signal].bits, bits);
}

bool changed_words(unsigned signal, const uint32_t* was, const uint32_t* now, size_t words) {
  if (std::memcmp(was, now, words * sizeof *was) == 0) return false;
  Toggles& toggles = counts.signals[signal];
  for (size_t word = 0; word < words; ++word) {
    toggles.rose[word] |= ~was[word] & now[word];
    toggles.fell[word] |= was[word] & ~now[word];
  }
  return true;
}

bool changed_bits(unsigned signal, uint64_t was, uint64_t now) {
  Toggles& toggles = counts.signals[signal];
  for (unsigned word = 0; word < 2; ++word) {
    toggles.rose[word] |= static_cast<uint32_t>((~was & now) >> word * kWordBits);
    toggles.fell[word] |= static_cast<uint32_t>((was & ~now) >> word * kWordBits);
  }
  return true;
}

void report_at_exit(std::string_view line) {
  const std::scoped_lock lock(exit_report.mutex);
  exit_report.lines.emplace(line);
}

}  // namespace pto::instrument
