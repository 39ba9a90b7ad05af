#include "tb/verify/instrument/mutants.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>

namespace pto::instrument {
namespace {

using Swap = std::pair<std::string_view, std::string_view>;

constexpr std::array<Swap, 17> kBinary{{{"==", "!="},
                                        {"!=", "=="},
                                        {"<", "<="},
                                        {"<=", "<"},
                                        {">", ">="},
                                        {">=", ">"},
                                        {"+", "-"},
                                        {"-", "+"},
                                        {"*", "+"},
                                        {"&&", "||"},
                                        {"||", "&&"},
                                        {"&", "|"},
                                        {"|", "&"},
                                        {"^", "|"},
                                        {"<<", ">>"},
                                        {">>", "<<"},
                                        {">>>", ">>"}}};
constexpr std::array<Swap, 3> kUnary{{{"!", ""}, {"~", ""}, {"-", ""}}};
constexpr std::array<Swap, 5> kUpdates{
    {{"+=", "-="}, {"-=", "+="}, {"|=", "="}, {"&=", "="}, {"^=", "|="}}};

// FNV-1a, and then a mix so that the high bits depend on the last characters too.
uint64_t hash_of(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<uint8_t>(c)) * 0x100000001b3;
  hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 32;
}

// Another value of the same width.
std::string other_number(std::string number) {
  const size_t last = number.size() - 1;
  if (number.find('\'') == std::string::npos) {
    std::erase(number, '_');
    return std::to_string(std::stoull(number) + 1);
  }
  constexpr std::string_view kDigits = "0123456789abcdef";
  const size_t digit = kDigits.find(number[last]);
  number[last] = digit == std::string_view::npos ? '0' : kDigits[digit ^ 1];
  return number;
}

class Finder {
 public:
  Finder(File& file, std::vector<Mutant>& found)
      : file_(file), source_(file.source), found_(found) {}

  void find() {
    for (const Range assign : file_.assigns) {
      enter(Mutant::kAssign, {assign.first + 1, assign.last});
      expression({source_.find(assign.first, "=") + 1, assign.last - 1});
    }
    for (const Procedure& procedure : file_.procedures) {
      if (!procedure.elaborated) statement(procedure.body);
    }
  }

 private:
  void enter(Mutant::Context context, Range whole) {
    context_ = context;
    whole_ = whole;
  }

  void add(Range part, std::string_view replacement) {
    Mutant mutant{&file_, context_, whole_, part, std::string(replacement), ""};
    const std::string change = source_.spell(whole_) + " to " + mutant.changed_text();
    std::string tokens = change;
    std::erase(tokens, ' ');
    const uint64_t hash = hash_of(tokens + std::to_string(seen_[tokens]++));
    const std::string& path = source_.path();
    mutant.key = fmt::format("{}:{:08x}", path.substr(path.rfind('/') + 1), hash >> 32);
    found_.push_back(std::move(mutant));
  }

  void swap(size_t index, std::span<const Swap> swaps) {
    for (const auto& [from, to] : swaps) {
      if (source_[index] == from) add({index, index + 1}, to);
    }
  }

  // Parameters have capitals. To force a test of those alone would only make another configuration.
  [[nodiscard]] bool varies(Range range) const {
    for (size_t index = range.first; index < range.last; ++index) {
      const Token& token = source_[index];
      if (token.kind == Token::kName && std::islower(static_cast<unsigned char>(token.text[0]))) {
        return true;
      }
    }
    return false;
  }

  void statement(const Statement& each) {
    if (each.kind == Statement::kSimple) simple(each.tokens);
    if (each.kind == Statement::kDeclaration) initialisers(each.tokens);
    if (each.kind == Statement::kIf && varies(each.condition)) {
      enter(Mutant::kExpression, each.condition);
      add(each.condition, "1'b0");
      add(each.condition, "1'b1");
      expression(each.condition);
    }
    for (const Statement& part : each.parts) statement(part);
  }

  // To drop a plain blocking assignment would make a latch.
  void simple(Range range) {
    enter(Mutant::kStatement, range);
    size_t index = range.first;
    for (; source_[index] != ";"; index = source_.after(index)) {
      const Token& token = source_[index];
      if (token != "return" && !(token.kind == Token::kSymbol && token.text.ends_with('=')))
        continue;
      if (token != "return" && token != "=") add(range, ";");
      swap(index, kUpdates);
      return expression({index + 1, range.last - 1});
    }
  }

  // An assignment pattern cannot be an arm of ?:.
  void initialisers(Range range) {
    if (source_[range.first] == "localparam") return;
    for (size_t index = range.first; index < range.last; index = source_.after(index)) {
      if (source_[index] != "=" || source_[index + 1] == "'") continue;
      Range value{index + 1, index + 1};
      while (source_[value.last] != "," && source_[value.last] != ";") {
        value.last = source_.after(value.last);
      }
      enter(Mutant::kExpression, value);
      expression(value);
    }
  }

  // Whether the token, or what its bracket holds, sets a width.
  [[nodiscard]] bool sizes(size_t index) const {
    const Token& token = source_[index];
    const Token& next = source_[source_.after(index)];
    if (next == "'" || (next == "{" && source_[index - 1] == "{")) return true;
    if (token == "(") return source_[index - 1] == "$bits" || source_[index - 1] == "$size";
    for (size_t inner = index + 1; inner < token.partner; inner = source_.after(inner)) {
      if (token == "[" && source_[inner].text.ends_with(':') && source_[inner] != "::") return true;
    }
    return false;
  }

  [[nodiscard]] bool ends_operand(size_t index) const {
    const Token& token = source_[index];
    return token.kind != Token::kSymbol || token == ")" || token == "]" || token == "}";
  }

  void expression(Range range) {
    for (size_t index = range.first; index < range.last; index = source_.after(index)) {
      const Token& token = source_[index];
      if (sizes(index)) continue;
      if (token.opens()) {
        expression({index + 1, token.partner});
      } else if (token.kind == Token::kNumber) {
        add({index, index + 1}, other_number(token.text));
      } else if (index > range.first && ends_operand(index - 1)) {
        swap(index, kBinary);
        if (token == "&&" || token == "||") drop_terms(index, range);
      } else {
        swap(index, kUnary);
      }
    }
  }

  // The term after the operator, and the one before it if that is the first of its chain.
  void drop_terms(size_t middle, Range range) {
    const auto parts = [&](size_t index) {
      const Token& token = source_[index];
      return token == "||" || token == source_[middle].text || token == "?" || token == ":" ||
             token == ",";
    };
    size_t first = range.first;
    for (size_t index = first; index < middle; index = source_.after(index)) {
      if (parts(index)) first = index + 1;
    }
    size_t last = middle + 1;
    while (last < range.last && !parts(last)) last = source_.after(last);
    if (source_[first - 1] != source_[middle].text && varies({first, middle})) {
      add({first, middle + 1}, "");
    }
    if (varies({middle, last})) add({middle, last}, "");
  }

  File& file_;
  const Source& source_;
  std::vector<Mutant>& found_;
  Mutant::Context context_ = Mutant::kStatement;
  Range whole_;
  std::map<std::string, unsigned> seen_;
};

}  // namespace

std::string Mutant::changed_text() const {
  return fmt::format("{} {} {}", file->source.spell({whole.first, part.first}), replacement,
                     file->source.spell({part.last, whole.last}));
}

std::string Mutant::description() const {
  constexpr size_t kContext = 6;
  const Source& source = file->source;
  const size_t first = part.first - std::min(part.first - whole.first, kContext);
  const size_t last = std::min(whole.last, part.last + kContext);
  return fmt::format("{}[-{}-]{}{}", source.spell({first, part.first}), source.spell(part),
                     replacement.empty() ? "" : "{+" + replacement + "+}",
                     source.spell({part.last, last}));
}

std::vector<Mutant> possible_mutants(std::span<File> files) {
  std::vector<Mutant> found;
  for (File& file : files) Finder(file, found).find();
  return found;
}

std::vector<Mutant> choose(std::vector<Mutant> mutants, uint64_t seed, size_t count) {
  std::ranges::sort(mutants, {},
                    [&](const Mutant& each) { return hash_of(std::to_string(seed) + each.key); });
  mutants.resize(std::min(count, mutants.size()));
  return mutants;
}

void insert_mutants(std::span<const Mutant> mutants) {
  std::set<std::pair<File*, size_t>> rewritten;
  for (size_t index = 0; index < mutants.size(); ++index) {
    const Mutant& mutant = mutants[index];
    Source& source = mutant.file->source;
    const size_t first = mutant.whole.first;
    const std::string on = fmt::format("pto_mutant_pkg::selected == {}", index + 1);
    if (mutant.context == Mutant::kExpression) {
      source.put_before(first, fmt::format("{} ? ({}) :", on, mutant.changed_text()));
      continue;
    }
    if (mutant.context == Mutant::kAssign && rewritten.emplace(mutant.file, first).second) {
      source.replace(first - 1, "always_comb");
    }
    source.put_before(first, fmt::format("begin if ({}) {} else", on, mutant.changed_text()));
    source.put_after(mutant.whole.last - 1, "end");
  }
}

void declare_selector(File& file) {
  file.source.put_before(
      0,
      R"sv(package pto_mutant_pkg; int unsigned selected = $c32("(std::getenv(\"PTO_MUTANT\") )sv"
      R"sv(? std::atoi(std::getenv(\"PTO_MUTANT\")) : 0)"); endpackage)sv");
}

}  // namespace pto::instrument
