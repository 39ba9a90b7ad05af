// The lexer: a position in one statement. Every method first passes over blanks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sw/asm/problem.hpp"

namespace pto::as {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_word_char(char c) {
  return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z') || c == '_';
}
constexpr bool is_name_char(char c) {
  return is_word_char(c) || c == '.' || c == '$' || static_cast<unsigned char>(c) >= 0x80;
}

// Equal in any letter case.
constexpr bool same(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, to_lower, to_lower);
}

constexpr bool begins(std::string_view text, std::string_view prefix) {
  return same(text.substr(0, prefix.size()), prefix);
}

std::string lower(std::string_view text);

// Nothing unless the whole text is a decimal number.
std::optional<unsigned> decimal(std::string_view text);

// A string literal that reads back as these bytes.
std::string quote(std::string_view bytes);

class Cursor {
 public:
  explicit Cursor(std::string_view text) : at_(text.data()), end_(at_ + text.size()) {}

  Place place() {
    while (at_ != end_ && (*at_ == ' ' || *at_ == '\t')) ++at_;
    return at_;
  }
  bool done() { return place() == end_; }
  char peek() { return done() ? '\0' : *at_; }
  std::string_view rest() { return {place(), end_}; }
  void skip(size_t count) { at_ += count; }

  bool eat(char c) { return eat(std::string_view(&c, 1)); }
  bool eat(std::string_view marks) {
    if (!rest().starts_with(marks)) return false;
    at_ += marks.size();
    return true;
  }
  bool eat_word(std::string_view wanted);  // a whole word, in any letter case
  bool eat_arrow() { return eat("->") || eat("=>"); }
  bool at_arrow() { return Cursor(*this).eat_arrow(); }

  // Each is empty when the text has none here. A name may hold dots; a word may not.
  std::string_view word() { return take_while(is_word_char); }
  std::string_view name() { return take_while(is_name_char); }

  std::string string();       // a literal, with its escapes replaced
  char character();           // a literal
  uint64_t number();          // decimal, 0x, 0b, or octal after a 0
  std::string symbol_name();  // a name, or any text as a string literal

  void expect(char c);
  void expect_arrow();  // with or without a comma before it
  void expect_end();

  // Throws "expected WHAT, but found ...".
  [[noreturn]] void expected(std::string_view what);

 private:
  std::string_view take_while(bool (*wanted)(char)) {
    const char* const start = place();
    while (at_ != end_ && wanted(*at_)) ++at_;
    return {start, at_};
  }
  char literal_char();

  const char* at_;
  const char* end_;
};

}  // namespace pto::as
