// The pins of a simulated board.
#pragma once

namespace pto::rig {

class Device {
 public:
  struct Inputs {
    bool rx = true;
    bool button = false;  // which resets
  };

  struct Outputs {
    bool tx = true;
    unsigned leds = 0;

    [[nodiscard]] bool serving() const { return (leds >> 2 & 1) != 0; }
    [[nodiscard]] bool running() const { return (leds >> 3 & 1) != 0; }
  };

  virtual ~Device() = default;

  // One cycle of the core's clock.
  virtual Outputs tick(Inputs inputs) = 0;

  // How many of them a bit lasts at the host's baud rate.
  [[nodiscard]] virtual double bit_cycles() const = 0;
};

}  // namespace pto::rig
