// Parses the directives for sections, symbols and data. The preprocessor handles the others.
#pragma once

#include <string_view>
#include <vector>

#include "sw/asm/expression.hpp"
#include "sw/asm/preprocessor.hpp"

namespace pto::as {

class Directives {
 public:
  Directives(Builder& builder, ExpressionReader& expressions, Preprocessor& preprocessor)
      : builder_(builder), expressions_(expressions), preprocessor_(preprocessor) {}

  // The cursor is at the operands.
  void handle(std::string_view name, Cursor& cursor);

 private:
  using Handler = void (*)(Directives&, Cursor&);
  static Handler handler_of(const std::string& name);

  void select(const SectionKind& kind);
  void section(Cursor& cursor);
  void pop_section(Cursor& cursor);
  void bind(Cursor& cursor, std::optional<elf::Symbol::Binding> binding);
  void type(Cursor& cursor);
  void size(Cursor& cursor);
  void array(Cursor& cursor, bool scalar);
  void input(Cursor& cursor);
  void require(Cursor& cursor);
  void set(Cursor& cursor, bool again);
  void common(Cursor& cursor, bool local);
  void align(Cursor& cursor, bool in_bytes);
  void integers(Cursor& cursor, unsigned bytes);
  template <typename Float>
  void floats(Cursor& cursor);
  void strings(Cursor& cursor, bool terminated);
  void space(Cursor& cursor);
  void fill(Cursor& cursor);
  void include_bytes(Cursor& cursor);
  uint64_t count(Cursor& cursor, std::string_view what);
  char byte(Cursor& cursor);

  Builder& builder_;
  ExpressionReader& expressions_;
  Preprocessor& preprocessor_;
  std::string previous_ = ".text";
  std::vector<std::string> pushed_;
};

}  // namespace pto::as
