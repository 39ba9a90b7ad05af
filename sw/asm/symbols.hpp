// The symbol table, and expressions over symbols that may be evaluated only after layout.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sw/asm/layout.hpp"
#include "sw/asm/problem.hpp"

namespace pto::as {

enum class SymbolId : uint32_t {};

// A number, plus something not yet known if `term` is not zero.
struct Expr {
  int64_t constant = 0;
  uint32_t term = 0;
  bool distance = false;  // `constant` was computed from a difference of labels

  [[nodiscard]] bool known() const { return term == 0; }
  Expr operator+(int64_t addend) const;
};

enum class Operation : uint8_t {
  kSymbol,
  kMultiply,
  kDivide,
  kRemainder,
  kShiftLeft,
  kShiftRight,
  kOr,
  kAnd,
  kXor,
  kAdd,
  kSubtract,
  kEqual,
  kUnequal,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kLogicalAnd,
  kLogicalOr,
};

// A number, or an offset from a label or an undefined symbol.
struct Value {
  std::optional<SymbolId> base;
  int64_t addend = 0;
  bool distance = false;  // `addend` was computed from a difference of labels
};

struct Symbol {
  std::string name;
  std::optional<elf::Symbol::Binding> binding;
  std::optional<elf::Symbol::Type> type;
  Expr size;
  elf::Declaration declared;
  Place declared_at = nullptr;
  std::optional<Position> position;  // of a label
  std::optional<Expr> first;         // of a variable: what uses before its .set see
  Expr current;
  Place place = nullptr;  // of the last directive about it

  [[nodiscard]] bool defined() const { return position || first; }
};

class Symbols {
 public:
  SymbolId named(std::string_view name);
  [[nodiscard]] const Symbol* find(std::string_view name) const;
  SymbolId fresh();  // a private label with a name of its own

  Symbol& operator[](SymbolId id) { return symbols_[static_cast<size_t>(id)]; }
  const Symbol& operator[](SymbolId id) const { return symbols_[static_cast<size_t>(id)]; }
  [[nodiscard]] size_t size() const { return symbols_.size(); }

  Expr combine(Operation operation, Expr left, Expr right, Place place);

  // The number, if what has been assembled so far settles it.
  [[nodiscard]] std::optional<int64_t> number_now(Expr expr, Place place) const;

  // The value when the sections are laid out as they now are.
  [[nodiscard]] Value evaluate(Expr expr, std::span<const OpenSection> sections, Place place) const;

 private:
  struct Term {
    Operation operation = Operation::kSymbol;
    Expr left;  // the symbol's id, for kSymbol
    Expr right;
  };
  class Evaluator;

  std::deque<Symbol> symbols_;  // never moved, since ids_ views their names
  std::unordered_map<std::string_view, SymbolId> ids_;
  std::vector<Term> terms_{Term{}};
};

}  // namespace pto::as
