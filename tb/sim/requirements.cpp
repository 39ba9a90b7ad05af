#include "tb/sim/requirements.hpp"

#include <fmt/format.h>

#include "sw/base/error.hpp"

namespace pto::sim {
namespace {

// Empty if the configuration meets them all.
std::string shortfall(const elf::Requirements& needs, const Config& config) {
  const auto lacks = [&](const std::string& wanted, uint32_t found) {
    return fmt::format("the program needs {}, and the configuration '{}' has {}", wanted,
                       config.name, found);
  };
  if (needs.pes != 0 && needs.pes != config.pes()) {
    return lacks(fmt::format("exactly {} PE{}", needs.pes, needs.pes == 1 ? "" : "s"),
                 config.pes());
  }
  if (const uint32_t found = config.hand_bytes; needs.hand_bytes > found) {
    return lacks(fmt::format("{} bytes for each hand", needs.hand_bytes), found);
  }
  if (const uint32_t found = config.shared_bytes; needs.shared_bytes > found) {
    return lacks(fmt::format("{} bytes for Shared tiles", needs.shared_bytes), found);
  }
  return {};
}

// The default one if it will do, or else one that is built.
const Config* suitable_config(const elf::Requirements& needs) {
  const auto rank = [](const Config& config) {
    return std::pair(config.name == Options{}.config, config.make_core != nullptr);
  };
  const Config* best = nullptr;
  for (const Config& config : configs()) {
    if (!shortfall(needs, config).empty()) continue;
    if (best == nullptr || rank(config) > rank(*best)) best = &config;
  }
  return best;
}

}  // namespace

void check_requirements(const elf::Requirements& needs, const Backend& backend) {
  const std::string lack = shortfall(needs, backend.config());
  if (lack.empty()) return;
  const Config* other = suitable_config(needs);
  throw InputError(fmt::format("{}; {}", lack,
                               other != nullptr
                                   ? backend.how_to_use(*other)
                                   : "no configuration in rtl/config has all that it needs"));
}

}  // namespace pto::sim
