// Reads expressions, with the operators and precedence of GNU as.
#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>

#include "sw/asm/builder.hpp"
#include "sw/asm/cursor.hpp"

namespace pto::as {

struct RelocationOperator {
  std::string_view name;
  elf::RelocationType type;
};

inline constexpr std::array<RelocationOperator, 4> kRelocationOperators{{
    {"hi", elf::RelocationType::kHigh},
    {"lo", elf::RelocationType::kLow},
    {"tpcrel_hi", elf::RelocationType::kPcHigh},
    {"tpcrel_lo", elf::RelocationType::kPcLow},
}};

class ExpressionReader {
 public:
  explicit ExpressionReader(Builder& builder) : builder_(builder) {}

  Expr expression(Cursor& cursor) { return binary(cursor, 0, 0); }

  // An expression, alone or inside a relocation operator.
  Operand operand(Cursor& cursor);

  // An expression whose value is needed now, and must be in a range. `what` names it.
  int64_t number(Cursor& cursor, std::string_view what, int64_t least = INT64_MIN,
                 int64_t most = INT64_MAX);

  [[nodiscard]] bool is_defined(std::string_view name) const;

  // A label such as 1:, which 1b and 1f name from after and before.
  void define_numbered(std::string_view digits);

 private:
  Expr binary(Cursor& cursor, int above, size_t depth);
  Expr primary(Cursor& cursor, size_t depth);
  SymbolId numbered(std::string_view digits, uint32_t instance);

  Builder& builder_;
  std::unordered_map<std::string_view, uint32_t> instances_;  // of each numbered label so far
};

}  // namespace pto::as
