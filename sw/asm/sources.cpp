#include "sw/asm/sources.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "sw/asm/cursor.hpp"
#include "sw/base/file.hpp"
#include "sw/base/file_kind.hpp"

namespace pto::as {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr char kDosEndOfFile = '\x1A';

// The # of t#1 starts no comment, nor that of t#\n or \hand#1 in a macro.
bool is_rank(std::string_view text, size_t at) {
  if (at + 1 == text.size() || !(is_digit(text[at + 1]) || text[at + 1] == '\\')) return false;
  size_t start = at;
  while (start > 0 && is_word_char(text[start - 1])) --start;
  const std::string_view before = text.substr(0, start);
  if (start == at) return before.ends_with("\\()");
  return before.ends_with('\\') ||
         (at - start == 1 && std::string_view("tumn").find(to_lower(text[start])) != kNowhere);
}

// The length of the string or character literal that the text begins with, or 1.
size_t literal_length(std::string_view text) {
  if (text.front() == '\'') {
    const size_t close = text.substr(1).starts_with('\\') ? 3 : 2;
    return close < text.size() && text[close] == '\'' ? close + 1 : 1;
  }
  size_t at = 1;
  for (; at < text.size() && text[at] != '\n' && text[at] != '\r'; ++at) {
    if (text[at] == '"') return at + 1;
    if (text[at] == '\\' && text.find_first_of("\"\\", at + 1) == at + 1) ++at;
  }
  return at;
}

void unify_line_ends(std::string& text) {
  for (size_t at = 0; (at = text.find('\r', at)) != kNowhere; ++at) {
    text[at] = text[at + 1] == '\n' ? ' ' : '\n';
  }
}

// Returns the start of a comment that never ends, or null.
Place blank_comments(std::string& text) {
  Place open_comment = nullptr;
  for (size_t at = 0; at < text.size();) {
    const char c = text[at];
    if (is_word_char(c) || c == ' ' || c == ',') {
      ++at;
      continue;
    }
    const std::string_view rest = std::string_view(text).substr(at);
    size_t blanks = 0;
    if (c == '"' || c == '\'') {
      at += literal_length(rest) - 1;
    } else if ((c == '#' && !is_rank(text, at)) || rest.starts_with("//")) {
      blanks = std::min(rest.find('\n'), rest.size());
    } else if (rest.starts_with("/*")) {
      const size_t close = rest.find("*/", 2);
      if (close == kNowhere) open_comment = rest.data();
      blanks = close == kNowhere ? rest.size() : close + 2;
    } else if (c == ';') {
      text[at] = kStatementBreak;
    } else if (c == '\f' || c == '\v' || c == kDosEndOfFile) {
      blanks = 1;
    } else if (rest.starts_with(kNoBreakSpace)) {
      blanks = kNoBreakSpace.size();
    } else if (rest.starts_with(kByteOrderMark)) {
      blanks = kByteOrderMark.size();
    }
    for (const size_t end = at + std::max<size_t>(blanks, 1); at < end; ++at) {
      if (blanks != 0 && text[at] != '\n') text[at] = ' ';
    }
  }
  return open_comment;
}

bool continues_character(char c) { return (c & 0xC0) == 0x80; }

// Finds places. Its indexes are built only when there is an error to report.
class Locator {
 public:
  explicit Locator(const std::deque<Sources::Text>& texts) {
    for (const Sources::Text& text : texts) by_address_[text.clean.data()] = &text;
  }

  [[nodiscard]] const Sources::Text& text_of(Place place) const {
    return *std::prev(by_address_.upper_bound(place))->second;
  }

  // The statement of the first file that led to a place.
  [[nodiscard]] Place outermost(Place place) const {
    while (text_of(place).caller != nullptr) place = text_of(place).caller;
    return place;
  }

  std::string message(Place place, std::string_view kind, std::string_view cause) {
    constexpr size_t kContext = 120;  // characters shown on either side
    const Sources::Text& text = text_of(place);
    const std::string_view shown = text.body == nullptr ? text.written : text.clean;
    const auto offset = static_cast<size_t>(place - text.clean.data());
    const size_t start = starts_of(text)[line_in(text, place)];
    const std::string_view before = shown.substr(start, offset - start);
    const size_t first = offset - std::min(before.size(), kContext);
    std::string line(shown.substr(first, offset - first + kContext));
    line.resize(std::min(line.find('\n'), line.size()));
    std::ranges::replace(line, kStatementBreak, ';');
    line.resize(line.find_last_not_of(' ') + 1);
    std::string caret;
    for (const char c : shown.substr(first, offset - first)) {
      if (!continues_character(c)) caret += c == '\t' ? '\t' : ' ';
    }
    const auto column = std::ssize(before) - std::ranges::count_if(before, continues_character);
    const auto [file_name, number] = line_of(place);
    return fmt::format("{}:{}:{}: {}: {}\n{}\n{}^\n", file_name, number, column + 1, kind, cause,
                       line, caret);
  }

 private:
  const std::vector<size_t>& starts_of(const Sources::Text& text) {
    std::vector<size_t>& starts = line_starts_[&text];
    if (starts.empty()) {
      for (size_t at = 0; starts.empty() || at != 0; at = text.clean.find('\n', at) + 1) {
        starts.push_back(at);
      }
    }
    return starts;
  }

  size_t line_in(const Sources::Text& text, Place place) {
    const std::vector<size_t>& starts = starts_of(text);
    const auto offset = static_cast<size_t>(place - text.clean.data());
    return static_cast<size_t>(std::ranges::upper_bound(starts, offset) - starts.begin()) - 1;
  }

  std::pair<std::string_view, size_t> line_of(Place place) {
    const Sources::Text& text = text_of(place);
    if (text.body == nullptr) return {text.file_name, line_in(text, place) + 1};
    const auto [file_name, first] = line_of(text.body);
    return {file_name, first + line_in(text, place)};
  }

  std::map<Place, const Sources::Text*> by_address_;
  std::map<const Sources::Text*, std::vector<size_t>> line_starts_;
};

}  // namespace

const Sources::Text& Sources::add_file(std::string text, const std::string& file_name,
                                       Place caller) {
  if (const std::optional<std::string> kind = recognise_file(text)) {
    throw InputError(fmt::format("{}: this is {}, not assembly text{}", file_name, *kind,
                                 kind->starts_with("UTF-") ? "; save it as UTF-8" : ""));
  }
  if (const size_t zero = text.find('\0'); zero != kNowhere) {
    throw InputError(fmt::format(
        "{}: offset {:#x}: a zero byte, so this is not assembly text; if it is UTF-16, save it as "
        "UTF-8",
        file_name, zero));
  }
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  unify_line_ends(text);
  Text& added = texts_.emplace_back(Text{text, {}, file_name, nullptr, caller});
  added.written = std::move(text);
  added.open_comment = blank_comments(added.clean);
  return added;
}

std::string_view Sources::add_expansion(std::string text, Place body, Place caller) {
  return texts_.emplace_back(Text{std::move(text), {}, {}, body, caller}).clean;
}

std::string Sources::describe(std::span<const Problem> problems) const {
  Locator locator(texts_);
  std::vector<Problem> ordered(problems.begin(), problems.end());
  std::ranges::stable_sort(
      ordered, {}, [&](const Problem& problem) { return locator.outermost(problem.place); });
  std::string report;
  std::set<std::string> printed;  // a repeat meets the same error many times
  for (const Problem& problem : ordered) {
    std::string message = locator.message(problem.place, "error", problem.what());
    if (const Place caller = locator.outermost(problem.place); caller != problem.place) {
      message += locator.message(caller, "note", "reached from here");
    }
    if (printed.insert(message).second) report += message;
  }
  if (problems.size() >= kMaxProblems) {
    return report += fmt::format("stopped at the limit of {} errors", kMaxProblems);
  }
  report.pop_back();
  return report;
}

}  // namespace pto::as
