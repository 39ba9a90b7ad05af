#include "sw/asm/expression.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pto::as {
namespace {

struct Infix {
  std::string_view marks;
  Operation operation;
  int precedence;
};

// Where one begins with another, the longer comes first.
constexpr std::array<Infix, 19> kInfixes{{
    {"||", Operation::kLogicalOr, 1},  {"&&", Operation::kLogicalAnd, 2},
    {"==", Operation::kEqual, 3},      {"!=", Operation::kUnequal, 3},
    {"<>", Operation::kUnequal, 3},    {"<<", Operation::kShiftLeft, 6},
    {">>", Operation::kShiftRight, 6}, {"<=", Operation::kLessOrEqual, 3},
    {"<", Operation::kLess, 3},        {">=", Operation::kGreaterOrEqual, 3},
    {">", Operation::kGreater, 3},     {"+", Operation::kAdd, 4},
    {"-", Operation::kSubtract, 4},    {"|", Operation::kOr, 5},
    {"&", Operation::kAnd, 5},         {"^", Operation::kXor, 5},
    {"*", Operation::kMultiply, 6},    {"/", Operation::kDivide, 6},
    {"%", Operation::kRemainder, 6},
}};

const Infix* infix_at(Cursor& cursor) {
  const char c = cursor.peek();
  if (c == ',' || c == ']' || c == '\0' || cursor.at_arrow()) return nullptr;
  const auto* const found =
      std::ranges::find_if(kInfixes, [c, rest = cursor.rest()](const Infix& infix) {
        return infix.marks.front() == c && rest.starts_with(infix.marks);
      });
  return found == kInfixes.end() ? nullptr : found;
}

}  // namespace

Expr ExpressionReader::binary(Cursor& cursor, int above, size_t depth) {
  Expr left = primary(cursor, depth);
  for (const Infix* infix = nullptr; (infix = infix_at(cursor)) && infix->precedence > above;) {
    const Place place = cursor.place();
    cursor.skip(infix->marks.size());
    const Expr right = binary(cursor, infix->precedence, depth + 1);
    left = builder_.symbols().combine(infix->operation, left, right, place);
  }
  return left;
}

Expr ExpressionReader::primary(Cursor& cursor, size_t depth) {
  const Place place = cursor.place();
  if (depth > kMaxNesting) {
    throw Problem(place, fmt::format("this nests deeper than the limit of {}", kMaxNesting));
  }
  const auto prefix = [&](Operation operation, int64_t left) {
    return builder_.symbols().combine(operation, {left}, primary(cursor, depth + 1), place);
  };
  const char c = cursor.peek();
  if (is_digit(c)) {
    const std::string_view name = Cursor(cursor).name();
    const std::string_view digits = name.substr(0, name.size() - 1);
    const bool forward = to_lower(name.back()) == 'f';
    if ((!forward && to_lower(name.back()) != 'b') || !std::ranges::all_of(digits, is_digit)) {
      return {static_cast<int64_t>(cursor.number())};
    }
    cursor.skip(name.size());
    const uint32_t instance = instances_[digits] + (forward ? 1 : 0);
    if (instance == 0) throw Problem(place, fmt::format("no label {}: comes before this", digits));
    return builder_.value(numbered(digits, instance));
  }
  if (is_name_char(c) || c == '"') {
    const std::string name = cursor.symbol_name();
    return name == "." && c != '"' ? builder_.here() : builder_.value(builder_.symbol(name));
  }
  if (c == '\'') return {static_cast<unsigned char>(cursor.character())};
  if (cursor.eat('(')) {
    const Expr inner = binary(cursor, 0, depth + 1);
    cursor.expect(')');
    return inner;
  }
  if (!cursor.at_arrow() && cursor.eat('-')) return prefix(Operation::kSubtract, 0);
  if (cursor.eat('+')) return prefix(Operation::kAdd, 0);
  if (cursor.eat('~')) return prefix(Operation::kXor, -1);
  if (cursor.eat('!')) {
    return builder_.symbols().combine(Operation::kAnd, prefix(Operation::kEqual, 0), {1}, place);
  }
  if (c == '%')
    throw Problem(place, "a relocation operator must be an instruction's whole operand");
  cursor.expected("a number or a symbol");
}

Operand ExpressionReader::operand(Cursor& cursor) {
  const Place place = cursor.place();
  if (!cursor.eat('%')) return {expression(cursor), elf::RelocationType::kImmediate, place};
  const std::string_view name = cursor.word();
  for (const RelocationOperator& known : kRelocationOperators) {
    if (!same(name, known.name)) continue;
    cursor.expect('(');
    const Expr value = expression(cursor);
    cursor.expect(')');
    return {value, known.type, place};
  }
  const bool upstream = begins(name, "got") || begins(name, "tprel") || begins(name, "gprel");
  throw Problem(place, fmt::format("%{} {}; write %tpcrel_hi and %tpcrel_lo, or %hi and %lo", name,
                                   upstream ? "has no equivalent here: programs are linked "
                                              "statically, with no GOT, thread-local storage or "
                                              "global pointer"
                                            : "is not a relocation operator"));
}

int64_t ExpressionReader::number(Cursor& cursor, std::string_view what, int64_t least,
                                 int64_t most) {
  const Place place = cursor.place();
  const std::optional<int64_t> value = builder_.symbols().number_now(expression(cursor), place);
  if (!value) {
    throw Problem(place, fmt::format("{} must be a number that is known by this line", what));
  }
  if (*value < least || *value > most) {
    throw Problem(place,
                  fmt::format("{} is out of range: {} is in {}..{}", *value, what, least, most));
  }
  return *value;
}

bool ExpressionReader::is_defined(std::string_view name) const {
  const Symbol* const symbol = builder_.symbols().find(name);
  return symbol != nullptr && symbol->defined();
}

SymbolId ExpressionReader::numbered(std::string_view digits, uint32_t instance) {
  return builder_.symbol(fmt::format("{}{}${}", elf::kPrivatePrefix, digits, instance));
}

void ExpressionReader::define_numbered(std::string_view digits) {
  builder_.define(numbered(digits, ++instances_[digits]));
}

}  // namespace pto::as
