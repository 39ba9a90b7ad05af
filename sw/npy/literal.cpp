#include "sw/npy/literal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "sw/base/error.hpp"

namespace pto::npy {
namespace {

using namespace std::string_view_literals;
using Kind = Literal::Kind;

// Bounds the recursion and the memory. A shape has at most 64 values.
constexpr size_t kMaxValues = 256;

class Parser {
 public:
  Parser(std::string_view text, size_t offset, const std::string& file_name)
      : text_(text), at_(offset), file_name_(file_name) {}

  Literal whole() {
    Literal literal = value();
    skip_space();
    if (at_ != text_.size()) fail("expected the end of the header");
    return literal;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { fail_at(file_name_, at_, cause); }

  [[nodiscard]] char peek(size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }

  [[nodiscard]] char peek_lower(size_t ahead = 0) const {
    return static_cast<char>(std::tolower(static_cast<uint8_t>(peek(ahead))));
  }

  // Comments and line continuations too, and the zeros with which some writers pad.
  void skip_space() {
    while (true) {
      at_ = std::min(text_.find_first_not_of(" \t\f\r\n\\\0"sv, at_), text_.size());
      if (peek() != '#') return;
      at_ = text_.find_first_of("\r\n", at_);
    }
  }

  bool take(std::string_view word) {
    const bool found = text_.substr(at_).starts_with(word);
    if (found) at_ += word.size();
    return found;
  }

  bool accept(std::string_view word) {
    skip_space();
    return take(word);
  }

  Literal value() {
    skip_space();
    if (++values_ > kMaxValues) fail("the header has too many dimensions or fields");
    Literal literal;
    literal.offset = at_;
    if (take("{")) {
      literal.kind = Kind::kDictionary;
      read_items(literal, "}");
    } else if (take("[")) {
      literal.kind = Kind::kList;
      read_items(literal, "]");
    } else if (take("(")) {
      literal.kind = Kind::kTuple;
      const bool trailing_comma = read_items(literal, ")");
      if (literal.items.size() == 1 && !trailing_comma) return std::move(literal.items[0]);
    } else if (const bool truth = take("True"); truth || take("False")) {
      literal.kind = Kind::kBool;
      literal.number = truth ? 1 : 0;
    } else if (at_string()) {
      literal.kind = Kind::kString;
      for (; at_string(); skip_space()) read_string(literal.text);
    } else {
      literal.number = integer();
    }
    return literal;
  }

  // Returns whether a comma follows the last item.
  bool read_items(Literal& literal, std::string_view closer) {
    bool comma = false;
    while (!accept(closer)) {
      if (!literal.items.empty() && !comma) fail(fmt::format("expected ',' or '{}'", closer));
      literal.items.push_back(value());
      if (literal.kind == Kind::kDictionary) {
        if (!accept(":")) fail("expected ':'");
        literal.items.push_back(value());
      }
      comma = accept(",");
    }
    return comma;
  }

  [[nodiscard]] bool at_string() const {
    const char quote = peek(peek_lower() == 'u' || peek_lower() == 'r' ? 1 : 0);
    return quote == '\'' || quote == '"';
  }

  void read_string(std::string& text) {
    const bool raw = peek_lower() == 'r';
    if (raw || peek_lower() == 'u') ++at_;
    const std::string quote(peek(1) == peek() && peek(2) == peek() ? 3 : 1, peek());
    at_ += quote.size();
    while (!take(quote)) {
      if (at_ == text_.size()) fail("the header ends inside a string");
      if (raw || !take("\\")) {
        text += text_[at_++];
      } else if (!take("\n")) {
        text += escaped();
      }
    }
  }

  // Only numeric escapes can spell a key or a type.
  char escaped() {
    const size_t hex_digits = take("x") ? 2 : take("u") ? 4 : take("U") ? 8 : 0;
    const std::string_view digits = text_.substr(at_, hex_digits != 0 ? hex_digits : 3);
    uint8_t code = 0;
    const auto result =
        std::from_chars(digits.begin(), digits.end(), code, hex_digits != 0 ? 16 : 8);
    if (result.ec != std::errc()) fail("this escape is not part of a key or a type");
    at_ += static_cast<size_t>(result.ptr - digits.begin());
    return static_cast<char>(code);
  }

  uint64_t integer() {
    if (take("+")) skip_space();
    const char prefix = peek() == '0' ? peek_lower(1) : '\0';
    const int base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
    size_t end = base == 10 ? 0 : 2;
    std::string digits;
    for (; std::isxdigit(static_cast<uint8_t>(peek(end))) != 0 || peek(end) == '_'; ++end) {
      if (peek(end) != '_') digits += peek(end);
    }
    uint64_t number = 0;
    const char* const last = digits.data() + digits.size();
    const auto result = std::from_chars(digits.data(), last, number, base);
    if (result.ec != std::errc() || result.ptr != last) {
      fail("expected a string, a whole number, True or False");
    }
    at_ += end;
    accept("L");  // Python 2's long
    return number;
  }

  std::string_view text_;
  size_t at_;
  const std::string& file_name_;
  size_t values_ = 0;
};

}  // namespace

Literal parse_literal(std::string_view text, size_t offset, const std::string& file_name) {
  return Parser(text, offset, file_name).whole();
}

void fail_at(const std::string& file_name, size_t offset, std::string_view cause) {
  throw InputError(fmt::format("{}: offset {}: {}", file_name, offset, cause));
}

}  // namespace pto::npy
