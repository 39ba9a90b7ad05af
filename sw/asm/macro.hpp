// Macros as GNU as has them: \name, \() and \@, with defaults, keywords, :req and :vararg.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sw/asm/cursor.hpp"

namespace pto::as {

struct Macro {
  struct Parameter {
    std::string_view name;
    std::string_view fallback;
    bool required = false;
    bool variadic = false;
  };

  std::vector<Parameter> parameters;
  std::string_view body;

  void read_parameters(Cursor& cursor);
  [[nodiscard]] std::vector<std::string_view> read_arguments(Cursor& cursor) const;

  // `serial` is the value of \@.
  [[nodiscard]] std::string expand(const std::vector<std::string_view>& arguments, uint64_t serial,
                                   Place caller) const;
};

// One argument and the comma after it. Outside brackets, a blank between two operands ends it too.
std::string_view read_argument(Cursor& cursor);

}  // namespace pto::as
