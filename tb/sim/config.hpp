// The hardware configurations, as rtl/config defines them.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace pto::sim {

class Core;

struct Config {
  // With a seed, every register and RAM starts with random contents; with 0, with zeros.
  using MakeCore = std::unique_ptr<Core> (*)(uint32_t state_seed);

  std::string_view name;
  std::vector<std::pair<std::string_view, uint32_t>> settings;  // by their names in the RTL
  MakeCore make_core = nullptr;                                 // null if its RTL is not built

  [[nodiscard]] uint32_t setting(std::string_view key) const;
  [[nodiscard]] uint32_t pes() const { return setting("NumPe"); }

  // Of all the PEs.
  [[nodiscard]] uint32_t lanes() const {
    return pes() * setting("ArrayRows") * setting("ArrayColumns");
  }
};

std::span<const Config> configs();

// An unknown name is an InputError, and for built_config so is one whose RTL is not built.
const Config& find_config(std::string_view name);
const Config& built_config(std::string_view name);

}  // namespace pto::sim
