// A SystemVerilog lexer, with edits that insert text at tokens and keep every line number.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pto::instrument {

struct Token {
  enum Kind { kName, kNumber, kSymbol, kString, kEnd };

  Kind kind = kEnd;
  std::string text;
  size_t offset = 0;
  unsigned line = 0;
  size_t partner = 0;   // of an opening bracket: the token that closes it
  bool waived = false;  // its line has, or follows, a comment "// Not covered: REASON"

  [[nodiscard]] bool opens() const { return partner != 0; }
  bool operator==(std::string_view other) const { return text == other; }
};

// The tokens from `first` up to, but without, `last`.
struct Range {
  size_t first = 0;
  size_t last = 0;
};

class Source {
 public:
  // Comments, attributes, macros and all that is conditionally compiled give no tokens. Brackets
  // that do not pair are an InputError.
  Source(std::string path, std::string text);

  [[nodiscard]] const std::string& path() const { return path_; }

  // Past the last token, each is a kEnd.
  const Token& operator[](size_t index) const;

  // The token after this one, or after its closing bracket.
  [[nodiscard]] size_t after(size_t index) const;

  // The first such token from `index` on that is in no bracket opened since. None is an InputError.
  [[nodiscard]] size_t find(size_t index, std::string_view text) const;

  // On one line, with a space wherever the file has white space.
  [[nodiscard]] std::string spell(Range range) const;

  [[noreturn]] void refuse(size_t index, std::string_view why) const;

  // Texts for one place appear in the order of the calls.
  void put_before(size_t index, std::string text);
  void put_after(size_t index, std::string text);
  void replace(size_t index, std::string text);
  [[nodiscard]] std::string edited() const;

 private:
  struct Edit {
    size_t offset;
    size_t erased;
    std::string text;
  };

  void split();
  void pair_brackets();

  std::string path_;
  std::string text_;
  std::vector<Token> tokens_;
  std::vector<Edit> edits_;
};

}  // namespace pto::instrument
