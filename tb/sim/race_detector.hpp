// Detects the data races that can make the RTL and the model diverge: a tile transfer of one PE is
// in flight while another PE accesses the same byte, and at least one of the two writes it.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "sw/model/machine.hpp"

namespace pto::sim {

class RaceDetector {
 public:
  struct Accessor {
    unsigned pe = 0;
    uint64_t pc = 0;
    bool writes = false;
  };

  struct Race {
    uint64_t address = 0;
    uint64_t cycle = 0;
    Accessor first;
    Accessor second;
  };

  // Bundles with the same nonzero `collective` are ordered, so they cannot race.
  void issued(uint64_t cycle, const model::Step& step, uint8_t tag, uint64_t collective);
  void completed(uint64_t cycle, unsigned pe, uint8_t tag);
  void retired(uint64_t cycle, const model::Step& step);

  [[nodiscard]] const std::optional<Race>& first() const { return first_; }

 private:
  // In order of address.
  using Ranges = std::vector<model::ByteRange>;

  struct Access {
    unsigned pe = 0;
    uint64_t pc = 0;
    Ranges reads;
    Ranges writes;
    uint8_t tag = 0;
    uint64_t collective = 0;
    uint64_t end = UINT64_MAX;
  };

  void check(const Access& access, uint64_t since, uint64_t cycle);

  std::deque<Access> bundles_;  // in flight, or recent enough to overlap a scalar access
  std::array<uint64_t, model::kMostPes> last_retired_{};
  std::optional<Race> first_;
};

}  // namespace pto::sim
