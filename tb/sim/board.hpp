// A core on a board, behind a serial port. With Options::board, run() uses it as the RTL.
#pragma once

#include <optional>
#include <string>

#include "sw/board/link.hpp"
#include "tb/sim/config.hpp"
#include "tb/sim/program.hpp"

namespace pto::sim {

// For one thread at a time. Whatever goes wrong with the port or the link is an InputError.
class Board {
 public:
  // Checks that the board holds this ISA in a configuration of rtl/config, and in `config` if that
  // is given. Its RTL need not be built.
  explicit Board(const board::Settings& settings, const std::optional<std::string>& config = {});

  [[nodiscard]] const std::string& device() const { return device_; }
  [[nodiscard]] const Config& config() const { return *config_; }
  [[nodiscard]] board::Link& link() { return link_; }

  // As sim::load, but the default size is the board's.
  [[nodiscard]] Program load(elf::Image image, uint64_t memory_bytes = 0) const;

  // Refuses a memory that is larger than the board's.
  void require_room(uint64_t bytes) const;

 private:
  void check_identity();
  const Config& identify_config(const std::optional<std::string>& wanted);

  std::string device_;
  board::Link link_;
  uint64_t memory_bytes_ = 0;
  const Config* config_ = nullptr;
};

}  // namespace pto::sim
