// The check on a number that a command line gives.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>

namespace pto::cli {

// Decimal only: left to itself, CLI11 reads 010 as eight and wraps -1 round.
inline CLI::Validator between(uint64_t least, uint64_t most) {
  const auto check = [=](std::string& text) -> std::string {
    uint64_t value = 0;
    const char* const end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, value);
    if (result.ec != std::errc() || result.ptr != end || value < least || value > most) {
      return fmt::format("'{}' is not a whole number from {} to {}", text, least, most);
    }
    text = std::to_string(value);
    return {};
  };
  return {check, ""};
}

}  // namespace pto::cli
