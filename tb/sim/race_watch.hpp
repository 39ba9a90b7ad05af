// Finds the data races that can make the RTL and the model part: a tile transfer of one PE that is
// in flight while another PE touches the same byte, where at least one of the two writes it.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "sw/model/machine.hpp"

namespace pto::sim {

class RaceWatch {
 public:
  struct Party {
    unsigned pe = 0;
    uint64_t pc = 0;
    bool writes = false;
  };

  struct Race {
    uint64_t address = 0;
    uint64_t cycle = 0;
    Party first;
    Party second;
  };

  // The parts of one collective have the same `meeting`, and an order. Any other bundle has 0.
  void issued(uint64_t cycle, const model::Step& step, uint8_t tag, uint64_t meeting);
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
    uint64_t meeting = 0;
    uint64_t end = UINT64_MAX;
  };

  void look(const Access& access, uint64_t since, uint64_t cycle);

  std::deque<Access> bundles_;  // in flight, or of use to an instruction that is under way
  std::array<uint64_t, model::kMostPes> last_retired_{};
  std::optional<Race> first_;
};

}  // namespace pto::sim
