// A serial port on which nothing waits for longer than it is told to.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "sw/board/unique_fd.hpp"

namespace pto::board {

using Clock = std::chrono::steady_clock;

// Every failure is an InputError that names the device.
class Port {
 public:
  // Takes the device's advisory lock, and sets 8 bits, no parity, one stop bit and no flow control.
  // Anything but a terminal is refused before a byte is written.
  Port(std::string device, uint32_t baud);
  ~Port();

  // What the device has not taken in time is lost, as if on the wire.
  void write(std::span<const uint8_t> bytes, Clock::duration patience);

  // What has arrived, or the first to arrive in time. It may be nothing.
  std::vector<uint8_t> read(Clock::duration patience);

 private:
  [[nodiscard]] bool wait_for(short events, Clock::duration patience) const;
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void lost() const;

  std::string device_;
  UniqueFd file_;
};

}  // namespace pto::board
