#include "tb/sim/config.hpp"

#include <fmt/format.h>

#include <string>

#include "sw/base/error.hpp"

namespace pto::sim {

uint32_t Config::setting(std::string_view key) const {
  for (const auto& [known, value] : settings) {
    if (known == key) return value;
  }
  throw std::logic_error(fmt::format("rtl/config/{} does not set {} to a number", name, key));
}

const Config& find_config(std::string_view name) {
  std::string known;
  for (const Config& config : configs()) {
    if (config.name == name) return config;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", config.name);
  }
  throw InputError(fmt::format("there is no configuration '{}'; rtl/config has {}", name, known));
}

const Config& built_config(std::string_view name) {
  const Config& config = find_config(name);
  if (config.make_core == nullptr) {
    throw InputError(
        fmt::format("the configuration '{0}' is not built; build it with: make CONFIG={0}", name));
  }
  return config;
}

}  // namespace pto::sim
