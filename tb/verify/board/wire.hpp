// The host's UART, joined to a device's pins: 8 bits, no parity and one stop bit.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "tb/verify/board/device.hpp"

namespace pto::rig {

using Bytes = std::vector<uint8_t>;

class Wire {
 public:
  // Runs the device until it is out of reset.
  explicit Wire(Device& device);

  // They follow each other with no gap.
  void send(std::span<const uint8_t> bytes);

  // Returns the bytes that the device has sent in that time.
  Bytes run(unsigned cycles);

  void press_button();

  // Nothing has been sent, served or run for a while.
  [[nodiscard]] bool idle() const;
  [[nodiscard]] size_t unsent() const { return queue_.size(); }
  [[nodiscard]] const Device::Outputs& outputs() const { return outputs_; }
  [[nodiscard]] uint64_t cycles() const { return cycles_; }

 private:
  bool transmit();
  std::optional<uint8_t> receive(bool level);

  Device& device_;
  double bits_per_cycle_;
  Device::Outputs outputs_;
  uint64_t cycles_ = 0;
  uint64_t pressed_until_ = 0;
  uint64_t active_at_ = 0;

  // Times are in bits, from the edge of the start bit.
  std::deque<uint8_t> queue_;
  double sending_time_ = 0;
  std::optional<double> receiving_time_;
  unsigned sampled_ = 0;
  unsigned samples_ = 0;
};

}  // namespace pto::rig
