#include "sw/asm/symbols.hpp"

#include <fmt/format.h>

namespace pto::as {
namespace {

// Arithmetic wraps at 64 bits and a true comparison is -1, as in GNU as.
int64_t compute(Operation operation, int64_t a, int64_t b, Place place) {
  const auto x = static_cast<uint64_t>(a);
  const auto y = static_cast<uint64_t>(b);
  const auto wrap = [](uint64_t value) { return static_cast<int64_t>(value); };
  const auto truth = [](bool holds) -> int64_t { return holds ? -1 : 0; };
  const bool divides = operation == Operation::kDivide || operation == Operation::kRemainder;
  const bool shifts = operation == Operation::kShiftLeft || operation == Operation::kShiftRight;
  if (divides && b == 0) throw Problem(place, "division by zero");
  if (shifts && y > 63) throw Problem(place, fmt::format("a shift by {} is not in 0..63", b));
  // clang-format off
  switch (operation) {
    case Operation::kMultiply:       return wrap(x * y);
    case Operation::kDivide:         return b == -1 ? wrap(-x) : a / b;
    case Operation::kRemainder:      return b == -1 ? 0 : a % b;
    case Operation::kShiftLeft:      return wrap(x << y);
    case Operation::kShiftRight:     return wrap(x >> y);
    case Operation::kOr:             return a | b;
    case Operation::kAnd:            return a & b;
    case Operation::kXor:            return a ^ b;
    case Operation::kAdd:            return wrap(x + y);
    case Operation::kSubtract:       return wrap(x - y);
    case Operation::kEqual:          return truth(a == b);
    case Operation::kUnequal:        return truth(a != b);
    case Operation::kLess:           return truth(a < b);
    case Operation::kLessOrEqual:    return truth(a <= b);
    case Operation::kGreater:        return truth(a > b);
    case Operation::kGreaterOrEqual: return truth(a >= b);
    case Operation::kLogicalAnd:           return a != 0 && b != 0;
    case Operation::kLogicalOr:         return a != 0 || b != 0;
    case Operation::kSymbol:         break;
  }
  // clang-format on
  throw std::logic_error("a symbol is not an operation");
}

}  // namespace

Expr Expr::operator+(int64_t addend) const {
  return {compute(Operation::kAdd, constant, addend, nullptr), term, distance};
}

// Without sections, it gives nothing for what only the layout can settle.
class Symbols::Evaluator {
 public:
  Evaluator(const Symbols& symbols, std::span<const OpenSection> sections, Place place)
      : symbols_(symbols), sections_(sections), place_(place) {}

  std::optional<Value> evaluate(Expr expr, size_t depth = 0) {
    if (expr.known()) return Value{{}, expr.constant, expr.distance};
    if (depth > kMaxNesting || ++steps_ > kMaxSteps) {
      throw Problem(place_, "this value depends on itself, or on too long a chain of symbols");
    }
    std::optional<Value> value = evaluate(symbols_.terms_[expr.term], depth + 1);
    if (!value) return value;
    value->addend = (expr + value->addend).constant;
    value->distance = value->distance || expr.distance;
    return value;
  }

 private:
  static constexpr size_t kMaxSteps = 16 * kMaxNesting;

  std::optional<Value> evaluate(const Term& term, size_t depth) {
    if (term.operation == Operation::kSymbol) {
      const auto id = static_cast<SymbolId>(term.left.constant);
      const std::optional<Expr>& variable = symbols_[id].first;
      return variable ? evaluate(*variable, depth) : Value{id, 0};
    }
    const std::optional<Value> left = evaluate(term.left, depth);
    const std::optional<Value> right = evaluate(term.right, depth);
    if (!left || !right) return std::nullopt;
    const auto result = [&](std::optional<SymbolId> base, int64_t apart) {
      const int64_t a = compute(Operation::kAdd, left->addend, apart, place_);
      return Value{base, compute(term.operation, a, right->addend, place_),
                   left->distance || right->distance || (left->base && right->base)};
    };
    const bool adds = term.operation == Operation::kAdd;
    const bool subtracts = term.operation == Operation::kSubtract;
    const bool compares =
        term.operation >= Operation::kEqual && term.operation < Operation::kLogicalAnd;
    if (!left->base && !right->base) return result({}, 0);
    if (!right->base && (adds || subtracts)) return result(left->base, 0);
    if (!left->base && adds) return result(right->base, 0);
    if (left->base && right->base && (subtracts || compares)) {
      if (const auto apart = distance(*left->base, *right->base)) return result({}, *apart);
    }
    if (sections_.empty()) return std::nullopt;
    for (const std::optional<SymbolId> base : {left->base, right->base}) {
      if (!base || symbols_[*base].defined()) continue;
      throw Problem(place_, fmt::format("'{}' is not defined in this file, so only a number can be "
                                        "added to it",
                                        symbols_[*base].name));
    }
    throw Problem(place_,
                  "an address can only have a number added to it, or an address in the "
                  "same section taken from it");
  }

  [[nodiscard]] std::optional<int64_t> distance(SymbolId to, SymbolId from) const {
    const std::optional<Position>& a = symbols_[to].position;
    const std::optional<Position>& b = symbols_[from].position;
    if (!a || !b || a->section != b->section) return std::nullopt;
    if (a->gaps == b->gaps) return int64_t{a->offset} - b->offset;
    if (sections_.empty()) return std::nullopt;
    const OpenSection& section = sections_[a->section];
    return static_cast<int64_t>(section.address_of(*a) - section.address_of(*b));
  }

  const Symbols& symbols_;
  std::span<const OpenSection> sections_;
  Place place_;
  size_t steps_ = 0;
};

SymbolId Symbols::named(std::string_view name) {
  if (const auto found = ids_.find(name); found != ids_.end()) return found->second;
  const auto id = static_cast<SymbolId>(symbols_.size());
  Symbol& symbol = symbols_.emplace_back();
  symbol.name = name;
  symbol.current = {0, static_cast<uint32_t>(terms_.size())};
  terms_.push_back({Operation::kSymbol, {static_cast<int64_t>(id)}, {}});
  ids_.emplace(symbol.name, id);
  return id;
}

const Symbol* Symbols::find(std::string_view name) const {
  const auto found = ids_.find(name);
  return found == ids_.end() ? nullptr : &(*this)[found->second];
}

SymbolId Symbols::fresh() {
  std::string name = fmt::format("{}${}", elf::kPrivatePrefix, symbols_.size());
  while (ids_.contains(name)) name += '$';
  return named(name);
}

Expr Symbols::combine(Operation operation, Expr left, Expr right, Place place) {
  const bool adds = operation == Operation::kAdd;
  const bool distance = left.distance || right.distance;
  if (right.known() && (left.known() || adds || operation == Operation::kSubtract)) {
    return {compute(operation, left.constant, right.constant, place), left.term, distance};
  }
  if (left.known() && adds) return {(right + left.constant).constant, right.term, distance};
  terms_.push_back({operation, left, right});
  return {0, static_cast<uint32_t>(terms_.size() - 1)};
}

std::optional<int64_t> Symbols::number_now(Expr expr, Place place) const {
  const std::optional<Value> value = Evaluator(*this, {}, place).evaluate(expr);
  if (!value || value->base) return std::nullopt;
  return value->addend;
}

Value Symbols::evaluate(Expr expr, std::span<const OpenSection> sections, Place place) const {
  return Evaluator(*this, sections, place).evaluate(expr).value_or(Value{});
}

}  // namespace pto::as
