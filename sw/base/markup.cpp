#include "sw/base/markup.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstdint>

namespace pto {
namespace {

// The length of the first character, or 0 unless it is well-formed UTF-8 and allowed in XML 1.0.
size_t character_bytes(std::string_view text) {
  constexpr std::array<uint32_t, 5> kLeastOfLength{0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<uint8_t>(text.front());
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length == 0) return lead >= ' ' ? 1 : 0;
  if (length == 1 || length >= kLeastOfLength.size() || length > text.size()) return 0;
  uint32_t code = lead & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  const bool allowed =
      code < 0xd800 || (code >= 0xe000 && code < 0xfffe) || (code >= 0x10000 && code < 0x110000);
  return allowed && code >= kLeastOfLength[length] ? length : 0;
}

}  // namespace

std::string xml_text(std::string_view text) {
  // A parser would turn a tab or a line end in an attribute into a space.
  constexpr std::string_view kSpecial = "&<>\"'\t\n\r";
  std::string escaped;
  while (!text.empty()) {
    const size_t length = character_bytes(text);
    if (kSpecial.find(text.front()) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(text.front()));
    } else {
      escaped += length == 0 ? "\xEF\xBF\xBD" : text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return escaped;
}

}  // namespace pto
