// Fault injection for the serial line: drops and corrupts bytes at random.
#pragma once

#include <random>

#include "tb/verify/board/wire.hpp"

namespace pto::rig {

// Which bytes are affected depends only on the seed.
class Noise {
 public:
  // Each is the chance for one byte.
  Noise(double drop, double corrupt, uint64_t seed)
      : drops_(drop), corrupts_(corrupt), random_(seed) {}

  Bytes operator()(uint8_t byte) {
    if (drops_(random_)) {
      ++dropped_;
      return {};
    }
    if (!corrupts_(random_)) return {byte};
    ++corrupted_;
    return {static_cast<uint8_t>(byte ^ (1 + random_() % UINT8_MAX))};
  }

  [[nodiscard]] uint64_t dropped() const { return dropped_; }
  [[nodiscard]] uint64_t corrupted() const { return corrupted_; }

 private:
  std::bernoulli_distribution drops_;
  std::bernoulli_distribution corrupts_;
  std::mt19937_64 random_;
  uint64_t dropped_ = 0;
  uint64_t corrupted_ = 0;
};

}  // namespace pto::rig
