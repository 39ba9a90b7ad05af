// Keeps all the text of one assembly, so that a Place can be turned into file:line:column.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <string_view>

#include "sw/asm/problem.hpp"

namespace pto::as {

// In the text that Sources hands out, comments are blank, a line ends with \n, and this stands
// where a semicolon parted two statements.
inline constexpr char kStatementBreak = '\r';

class Sources {
 public:
  struct Text {
    std::string clean;
    std::string written;           // of a file; every character is at the same offset as in `clean`
    std::string file_name;         // of a file
    Place body = nullptr;          // of an expansion: the text it was made from
    Place caller = nullptr;        // the statement that included or expanded this
    Place open_comment = nullptr;  // the start of a comment that never ends
  };

  const Text& add_file(std::string text, const std::string& file_name, Place caller);
  std::string_view add_expansion(std::string text, Place body, Place caller);

  [[nodiscard]] std::string_view first_text() const { return texts_.front().written; }

  // In order of the source, each with its line and a caret.
  [[nodiscard]] std::string describe(std::span<const Problem> problems) const;

 private:
  std::deque<Text> texts_;
};

}  // namespace pto::as
