#pragma once

#include <cstdint>

namespace pto {

// The settings of the core that a kernel is built for. These are those of `default`.
struct Target {
  uint32_t hand_bytes = 128 * 1024;
  uint32_t shared_bytes = 256 * 1024;
  uint32_t lanes = 256;  // of all the PEs
  uint32_t pes = 1;
};

}  // namespace pto
