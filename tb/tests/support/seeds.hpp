// Lets the environment make the random tests longer.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace pto::test {

// How many seeds a random test runs. PTO_SEEDS multiplies the usual number.
inline uint64_t seeds(uint64_t usual) {
  const char* const factor = std::getenv("PTO_SEEDS");
  return usual * (factor != nullptr ? std::stoull(factor) : 1);
}

}  // namespace pto::test
