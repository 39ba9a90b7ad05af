#include "tb/verify/board/netlist/cell.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "sw/base/error.hpp"

namespace pto::rig {
namespace {

template <typename Map>
std::optional<typename Map::mapped_type> take(Map& map, std::string_view key) {
  const auto found = map.find(key);
  if (found == map.end()) return std::nullopt;
  return std::move(map.extract(found).mapped());
}

}  // namespace

void Cell::refuse(std::string_view what) const {
  throw InputError(fmt::format("the {} {}: there is no model of {}", type, name, what));
}

std::string_view Cell::choice(std::string_view parameter,
                              std::initializer_list<std::string_view> allowed) {
  std::string text = take(parameters, parameter).value_or(std::string(*allowed.begin()));
  // Yosys adds a space to text that could be taken for a number.
  if (text.ends_with(' ')) text.pop_back();
  const auto* const found = std::ranges::find(allowed, text);
  if (found == allowed.end()) refuse(fmt::format("{} = {}", parameter, text));
  return *found;
}

std::vector<bool> Cell::bits(std::string_view parameter, size_t count) {
  const std::string text = take(parameters, parameter).value_or("");
  if (text.find_first_not_of("01x") != std::string::npos ||
      text.size() - std::min(text.find('1'), text.size()) > count) {
    refuse(fmt::format("{} = {}", parameter, text));
  }
  std::vector<bool> result(count);
  for (size_t i = 0; i < std::min(count, text.size()); ++i) {
    result[i] = text[text.size() - 1 - i] == '1';
  }
  return result;
}

uint32_t Cell::number(std::string_view parameter, uint32_t absent) {
  if (!parameters.contains(parameter)) return absent;
  uint32_t value = 0;
  const std::vector<bool> digits = bits(parameter, 32);
  for (size_t i = 0; i < digits.size(); ++i) value |= (digits[i] ? 1U : 0U) << i;
  return value;
}

Nets Cell::bus(std::string_view pin, size_t width) {
  Nets nets = take(pins, pin).value_or(Nets());
  if (nets.size() != width) refuse(fmt::format("{} with {} nets", pin, nets.size()));
  return nets;
}

Nets Cell::numbered(std::string_view prefix, size_t count) {
  Nets nets;
  for (size_t i = 0; i < count; ++i) nets.push_back(pin(fmt::format("{}{}", prefix, i)));
  return nets;
}

void Cell::require_pin(std::string_view pin, Net net) {
  if (bus(pin, 1).front() != net) refuse(fmt::format("this use of {}", pin));
}

void Cell::require_all_taken() const {
  if (!parameters.empty()) refuse("the parameter " + parameters.begin()->first);
  if (!pins.empty()) refuse("the pin " + pins.begin()->first);
}

}  // namespace pto::rig
