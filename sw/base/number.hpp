// Parses the integers of command-line options: decimal, or hexadecimal after 0x. 010 is ten.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pto {

inline std::optional<uint64_t> parse_number(std::string_view text) {
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  text.remove_prefix(hex ? 2 : 0);
  uint64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value, hex ? 16 : 10);
  return result.ec == std::errc() && result.ptr == end ? std::optional(value) : std::nullopt;
}

// With an optional sign. One of 2^63 or more wraps round.
inline std::optional<int64_t> parse_signed(std::string_view text) {
  const bool negative = text.starts_with('-');
  const auto magnitude = parse_number(text.substr(negative || text.starts_with('+') ? 1 : 0));
  if (!magnitude) return std::nullopt;
  return static_cast<int64_t>(negative ? -*magnitude : *magnitude);
}

}  // namespace pto
