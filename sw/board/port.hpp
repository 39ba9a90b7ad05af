// A non-blocking serial port, with a timeout on every read and write.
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

  // Bytes that the device does not accept within the timeout are dropped.
  void write(std::span<const uint8_t> bytes, Clock::duration timeout);

  // Waits for at least one byte. Empty after a timeout.
  std::vector<uint8_t> read(Clock::duration timeout);

 private:
  [[nodiscard]] bool wait_for(short events, Clock::duration timeout) const;
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_disconnected() const;

  std::string device_;
  UniqueFd file_;
};

}  // namespace pto::board
