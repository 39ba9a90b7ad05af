#include "tb/verify/instrument/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "sw/base/error.hpp"

namespace pto::instrument {
namespace {

constexpr std::string_view kWaiver = "// Not covered: ";

// Each comes before those that it starts with.
constexpr std::array<std::string_view, 28> kLongSymbols{
    "<<<=", ">>>=", "<<<", ">>>", "<<=", ">>=", "==?", "!=?", "===", "!==", "<<", ">>", "<=", ">=",
    "==",   "!=",   "&&",  "||",  "+=",  "-=",  "|=",  "&=",  "^=",  "++",  "--", "**", "::", "+:"};

bool in_word(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$';
}

size_t word_end(std::string_view text, size_t from) {
  while (from < text.size() && (in_word(text[from]))) ++from;
  return from;
}

size_t length_through(std::string_view text, std::string_view end, size_t from = 0) {
  return std::min(text.find(end, from), text.size() - end.size()) + end.size();
}

size_t directive_length(std::string_view text) {
  if (!text.starts_with("`if")) return length_through(text, "\n");
  size_t at = 0;
  for (int depth = 1; depth > 0 && (at = text.find('`', at + 1)) != std::string_view::npos;) {
    if (text.substr(at).starts_with("`if")) ++depth;
    if (text.substr(at).starts_with("`endif")) --depth;
  }
  return at == std::string_view::npos ? text.size() : word_end(text, at + 1);
}

// Of what gives no token.
size_t skipped_length(std::string_view text) {
  if (std::isspace(static_cast<unsigned char>(text[0])) != 0) return 1;
  if (text.starts_with("//")) return std::min(text.find('\n'), text.size());
  if (text.starts_with("/*")) return length_through(text, "*/");
  if (text.starts_with("(* ")) return length_through(text, "*)");
  return text[0] == '`' ? directive_length(text) : 0;
}

std::pair<Token::Kind, size_t> next_token(std::string_view text) {
  const auto based_at = [&](size_t at) {
    return at + 1 < text.size() && text[at] == '\'' && in_word(text[at + 1]);
  };
  if (std::isdigit(static_cast<unsigned char>(text[0])) != 0 || based_at(0)) {
    size_t end = word_end(text, 0);
    if (based_at(end)) end = word_end(text, end + 1);
    while (end < text.size() && text[end] == '?') end = word_end(text, end + 1);
    return {Token::kNumber, end};
  }
  if (in_word(text[0])) return {Token::kName, word_end(text, 0)};
  if (text[0] == '"') return {Token::kString, length_through(text, "\"", 1)};
  if (text.starts_with("-:")) return {Token::kSymbol, 2};
  for (const std::string_view symbol : kLongSymbols) {
    if (text.starts_with(symbol)) return {Token::kSymbol, symbol.size()};
  }
  return {Token::kSymbol, 1};
}

}  // namespace

Source::Source(std::string path, std::string text)
    : path_(std::move(path)), text_(std::move(text)) {
  split();
  pair_brackets();
}

void Source::split() {
  unsigned line = 1;
  bool waiver_pending = false;
  for (size_t at = 0; at < text_.size();) {
    const std::string_view rest = std::string_view(text_).substr(at);
    const bool line_begun = !tokens_.empty() && tokens_.back().line == line;
    size_t length = skipped_length(rest);
    if (length == 0) {
      Token token{.text = "", .offset = at, .line = line};
      std::tie(token.kind, length) = next_token(rest);
      token.text = rest.substr(0, length);
      token.waived = line_begun ? tokens_.back().waived : waiver_pending;
      waiver_pending = false;
      tokens_.push_back(std::move(token));
    } else if (rest.starts_with(kWaiver) && length > kWaiver.size()) {
      waiver_pending = !line_begun;
      for (auto it = tokens_.rbegin(); it != tokens_.rend() && it->line == line; ++it) {
        it->waived = true;
      }
    }
    line += static_cast<unsigned>(std::ranges::count(rest.substr(0, length), '\n'));
    at += length;
  }
  tokens_.push_back({.text = "", .offset = text_.size(), .line = line});
}

void Source::pair_brackets() {
  std::vector<size_t> open;
  for (size_t index = 0; index < tokens_.size(); ++index) {
    const Token& token = tokens_[index];
    if (token == "(" || token == "[" || token == "{") open.push_back(index);
    if (token != ")" && token != "]" && token != "}") continue;
    if (open.empty()) refuse(index, "this bracket closes none");
    tokens_[open.back()].partner = index;
    open.pop_back();
  }
  if (!open.empty()) refuse(open.back(), "this bracket is not closed");
}

const Token& Source::operator[](size_t index) const {
  return tokens_[std::min(index, tokens_.size() - 1)];
}

size_t Source::after(size_t index) const { return std::max((*this)[index].partner, index) + 1; }

size_t Source::find(size_t index, std::string_view text) const {
  for (size_t at = index; at < tokens_.size(); at = after(at)) {
    if (tokens_[at] == text) return at;
  }
  refuse(index, fmt::format("no '{}' follows", text));
}

std::string Source::spell(Range range) const {
  std::string text;
  for (size_t index = range.first; index < range.last; ++index) {
    const Token& before = (*this)[index - 1];
    if (index != range.first && before.offset + before.text.size() != (*this)[index].offset) {
      text += ' ';
    }
    text += (*this)[index].text;
  }
  return text;
}

void Source::refuse(size_t index, std::string_view why) const {
  throw InputError(fmt::format("{}:{}: {}", path_, (*this)[index].line, why));
}

void Source::put_before(size_t index, std::string text) {
  edits_.push_back({tokens_[index].offset, 0, std::move(text) + ' '});
}

void Source::put_after(size_t index, std::string text) {
  edits_.push_back({tokens_[index].offset + tokens_[index].text.size(), 0, ' ' + std::move(text)});
}

void Source::replace(size_t index, std::string text) {
  edits_.push_back({tokens_[index].offset, tokens_[index].text.size(), std::move(text)});
}

std::string Source::edited() const {
  std::vector<Edit> edits = edits_;
  std::ranges::stable_sort(edits, {}, &Edit::offset);
  std::string text;
  size_t copied = 0;
  for (const Edit& edit : edits) {
    text += text_.substr(copied, edit.offset - copied) + edit.text;
    copied = edit.offset + edit.erased;
  }
  return text + text_.substr(copied);
}

}  // namespace pto::instrument
