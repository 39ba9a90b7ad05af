#include "sw/asm/cursor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace pto::as {
namespace {

constexpr std::string_view kEscapes = "abfnrtv\\\"'";
constexpr std::string_view kEscaped = "\a\b\f\n\r\t\v\\\"'";

}  // namespace

std::string lower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), to_lower);
  return result;
}

std::optional<unsigned> decimal(std::string_view text) {
  unsigned value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::string quote(std::string_view bytes) {
  std::string text = "\"";
  for (const char c : bytes) {
    if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
      text += c;
    } else {
      text += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
  }
  return text += '"';
}

bool Cursor::eat_word(std::string_view wanted) {
  Cursor ahead = *this;
  if (!same(ahead.word(), wanted)) return false;
  *this = ahead;
  return true;
}

char Cursor::literal_char() {
  const Place start = at_;
  if (*at_++ != '\\' || at_ == end_) return *start;
  if (const size_t index = kEscapes.find(*at_); index != std::string_view::npos) {
    ++at_;
    return kEscaped[index];
  }
  const bool hex = to_lower(*at_) == 'x';
  const char* const digits = at_ + (hex ? 1 : 0);
  const char* const last = digits + std::min<ptrdiff_t>(end_ - digits, hex ? 2 : 3);
  uint8_t value = 0;
  const auto [end, error] = std::from_chars(digits, last, value, hex ? 16 : 8);
  if (error != std::errc()) throw Problem(start, "this escape is unknown, or is not one byte");
  at_ = end;
  return static_cast<char>(value);
}

std::string Cursor::string() {
  const Place start = place();
  if (!eat('"')) expected("a string in double quotes");
  std::string bytes;
  while (at_ != end_ && *at_ != '"') bytes += literal_char();
  if (!eat('"')) throw Problem(start, "this string has no closing quote");
  return bytes;
}

char Cursor::character() {
  const Place start = place();
  expect('\'');
  const char value = at_ == end_ ? '\0' : literal_char();
  if (!eat('\'')) throw Problem(start, "a character literal is one character between two '");
  return value;
}

uint64_t Cursor::number() {
  if (!is_digit(peek())) expected("a number");
  const std::string_view text = name();
  // The C preprocessor leaves suffixes such as UL on constants.
  std::string_view digits = text.substr(0, text.find_last_not_of("uUlL") + 1);
  int base = digits.starts_with('0') ? 8 : 10;
  if (begins(digits, "0x") || begins(digits, "0b")) {
    base = begins(digits, "0x") ? 16 : 2;
    digits.remove_prefix(2);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error == std::errc::result_out_of_range) {
    throw Problem(text.data(), "this number does not fit in 64 bits");
  }
  if (error != std::errc() || end != digits.end()) {
    throw Problem(text.data(), fmt::format("'{}' is not an integer{}", text,
                                           base == 8 ? " (a leading 0 means octal)" : ""));
  }
  return value;
}

std::string Cursor::symbol_name() {
  const Place start = place();
  if (is_digit(peek()) || (peek() != '"' && !is_name_char(peek()))) expected("a symbol's name");
  std::string text = peek() == '"' ? string() : std::string(name());
  if (text.empty() || text.find('\0') != std::string::npos) {
    throw Problem(start, "a name can neither be empty nor hold a zero byte");
  }
  return text;
}

void Cursor::expect(char c) {
  if (!eat(c)) expected(fmt::format("'{}'", c));
}

void Cursor::expect_arrow() {
  eat(',');
  if (!eat_arrow()) expected("'->' and a destination");
}

void Cursor::expect_end() {
  if (!done()) expected("the end of the statement");
}

void Cursor::expected(std::string_view what) {
  constexpr size_t kMaxQuoted = 40;
  if (done()) throw Problem(place(), fmt::format("expected {}", what));
  std::string_view found = Cursor(*this).name();
  if (found.empty()) found = rest().substr(0, at_arrow() ? 2 : 1);
  throw Problem(place(),
                fmt::format("expected {}, but found '{}'", what, found.substr(0, kMaxQuoted)));
}

}  // namespace pto::as
