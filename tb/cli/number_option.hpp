// CLI11 validators for integer options.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "sw/base/number.hpp"

namespace pto::cli {

// By default CLI11 reads 010 as eight and wraps -1 round.
inline CLI::Validator between(int64_t least, uint64_t most) {
  const auto check = [=](std::string& text) -> std::string {
    const bool negative = text.starts_with('-');
    const auto size = parse_number(text.substr(negative || text.starts_with('+') ? 1 : 0));
    const auto floor = static_cast<uint64_t>(least);
    const bool good = size && (negative ? least < 0 && *size <= -floor
                                        : *size <= most && (least < 0 || *size >= floor));
    if (!good) return fmt::format("'{}' is not a whole number from {} to {}", text, least, most);
    text = fmt::format("{}{}", negative ? "-" : "", *size);
    return {};
  };
  return {check, ""};
}

// The same, with an optional unit: 64K, 16MiB.
inline CLI::Validator bytes_between(int64_t least, uint64_t most) {
  const auto check = [=](std::string& text) {
    if (!parse_number(text)) {
      text.erase(0, text.find_first_not_of('0'));
      std::string error = CLI::AsSizeValue(false)(text);
      if (!error.empty()) return error;
    }
    return between(least, most)(text);
  };
  return {check, ""};
}

}  // namespace pto::cli
