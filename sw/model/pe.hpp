// The state of one processing element.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "sw/model/header.hpp"
#include "sw/model/machine.hpp"
#include "sw/model/number.hpp"
#include "sw/model/tile_store.hpp"

namespace pto::model {

struct Pe {
  // What the PEs of a core have in common.
  std::span<uint8_t> memory;
  SharedPool& shared;

  Hands hands;
  Registers registers{};
  Header header{};
  Flags flags = 0;
  uint64_t macs = 0;
  Step step{};

  [[nodiscard]] uint64_t read(unsigned selector) const { return registers.gpr.at(selector); }
};

}  // namespace pto::model
