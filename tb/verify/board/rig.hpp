// A simulated board behind a pseudo-terminal, which a host opens as it would a serial port.
#pragma once

#include <functional>
#include <string>

#include "sw/board/unique_fd.hpp"
#include "tb/verify/board/wire.hpp"

namespace pto::rig {

class Rig {
 public:
  // Gives what arrives in the place of each byte.
  using Filter = std::function<Bytes(uint8_t)>;

  explicit Rig(Device& device);

  [[nodiscard]] const std::string& port() const { return port_; }
  [[nodiscard]] Wire& wire() { return wire_; }

  // Runs a few cycles. While the board is idle, it first waits a moment for the host.
  void step();

  // What the host has no room for is lost.
  void send_to_host(std::span<const uint8_t> bytes);

  void unplug() { master_.close(); }

  Filter to_board;
  Filter to_host;

 private:
  Wire wire_;
  board::UniqueFd master_;
  std::string port_;
  board::UniqueFd slave_;  // held open, so that one host may follow another
};

}  // namespace pto::rig
