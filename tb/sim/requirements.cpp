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

std::string advice(const Config* config, const Options& options) {
  if (config == nullptr) return "no configuration in rtl/config has all that it needs";
  if (options.board != nullptr) {
    return fmt::format("use a board with the configuration '{0}', or simulate it with --config {0}",
                       config->name);
  }
  if (config->make_core != nullptr || options.mode == Mode::kModel) {
    return fmt::format("run it with --config {}", config->name);
  }
  return fmt::format("run it with --config {0}, after building that with: make CONFIG={0}",
                     config->name);
}

}  // namespace

void check_requirements(const elf::Requirements& needs, const Config& config,
                        const Options& options) {
  const std::string lack = shortfall(needs, config);
  if (lack.empty()) return;
  throw InputError(fmt::format("{}; {}", lack, advice(suitable_config(needs), options)));
}

}  // namespace pto::sim
