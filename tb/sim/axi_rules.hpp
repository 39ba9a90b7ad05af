// Checks that the core keeps the rules of AXI4 on the channels that it drives, and its own promise
// of whole aligned beats inside the memory. A breach is a Mismatch.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "tb/sim/core.hpp"

namespace pto::sim {

class AxiRules {
 public:
  AxiRules(const MemoryPins& pins, uint64_t memory_bytes);

  // Once a cycle, after the slave has set its ready signals.
  void check();

 private:
  struct Request {
    uint8_t id;
    uint32_t address;
    uint8_t length;
    uint8_t size;
    uint8_t burst;

    bool operator==(const Request&) const = default;
  };

  void check_address(std::string_view channel, const AddressPins& pins,
                     std::optional<Request>& waiting) const;
  void check_data();

  const MemoryPins& pins_;
  uint64_t memory_bytes_;
  // What was offered in the last cycle and not taken
  std::optional<Request> waiting_read_;
  std::optional<Request> waiting_write_;
  std::vector<uint8_t> waiting_data_;
  std::vector<uint8_t> offered_data_;
};

}  // namespace pto::sim
