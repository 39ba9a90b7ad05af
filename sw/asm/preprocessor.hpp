// The directives that decide which statements there are: conditions, macros, repeats and .include.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "sw/asm/assemble.hpp"
#include "sw/asm/expression.hpp"
#include "sw/asm/input.hpp"
#include "sw/asm/macro.hpp"
#include "sw/asm/sources.hpp"

namespace pto::as {

class Preprocessor {
 public:
  Preprocessor(Sources& sources, Builder& builder, ExpressionReader& expressions,
               const Options& options)
      : sources_(sources), builder_(builder), expressions_(expressions), options_(options) {}

  void open(std::string text, const std::string& file_name, Place caller);

  // The next statement, which the builder is told the place of. In text that a condition leaves
  // out, only the conditional directives count.
  std::optional<Cursor> next();

  // Whether `name` was a macro or one of these directives; the cursor is at its operands.
  bool handle(std::string_view name, Cursor& cursor);

  // Reads a file's name and finds the file.
  std::filesystem::path find_file(Cursor& cursor);
  [[nodiscard]] const std::set<std::string>& files_found() const { return files_found_; }

 private:
  struct Condition {
    Place place = nullptr;
    bool holds = false;
    bool taken = false;  // no later branch may hold
    bool after_else = false;
  };

  [[nodiscard]] bool skipping() const { return !conditions_.empty() && !conditions_.back().holds; }
  bool handle_condition(std::string_view name, Cursor& cursor);
  bool test(std::string_view name, Cursor& cursor);
  void define_macro(Place place, Cursor& cursor);
  void iterate(Place place, Cursor& cursor, bool by_character);
  std::string_view expand(const Macro& macro, const std::vector<std::string_view>& arguments,
                          uint64_t serial, Place caller);

  Sources& sources_;
  Builder& builder_;
  ExpressionReader& expressions_;
  const Options& options_;
  Input input_{options_.max_bytes};
  std::vector<Condition> conditions_;
  std::unordered_map<std::string, Macro> macros_;  // by name in lower case
  std::set<std::string> files_found_;
  uint64_t expansions_ = 0;
};

}  // namespace pto::as
