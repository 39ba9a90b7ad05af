// Parses the directives for sections, symbols and data. The preprocessor handles the others.
#pragma once

#include <string_view>
#include <vector>

#include "sw/asm/expression.hpp"
#include "sw/asm/preprocessor.hpp"

namespace pto::as {

struct Directives {
  // The cursor is at the operands.
  void handle(std::string_view name, Cursor& cursor);

  Builder& builder;
  ExpressionReader& expressions;
  Preprocessor& preprocessor;
  std::string previous_section = ".text";
  std::vector<std::string> pushed_sections{};
};

}  // namespace pto::as
