#include "sw/asm/macro.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pto::as {
namespace {

constexpr size_t kMaxArgumentBytes = size_t{4} << 20;  // that one expansion adds to the body

bool is_among(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

size_t index_of(const Macro& macro, std::string_view name) {
  const auto found = std::ranges::find(macro.parameters, name, &Macro::Parameter::name);
  return static_cast<size_t>(found - macro.parameters.begin());
}

}  // namespace

std::string_view read_argument(Cursor& cursor) {
  const Place start = cursor.place();
  if (cursor.peek() == '"') {
    cursor.string();
    const std::string_view quoted(start + 1, cursor.place());
    cursor.eat(',');
    return quoted.substr(0, quoted.rfind('"'));
  }
  Place end = start;
  for (int depth = 0; !cursor.done() && (depth > 0 || cursor.peek() != ',');) {
    const char c = cursor.peek();
    const bool starts_operand = is_name_char(c) || is_among(c, "\"'[(") || cursor.at_arrow();
    const bool after_operand = end != start && (is_name_char(end[-1]) || is_among(end[-1], "')]"));
    if (depth == 0 && cursor.place() != end && starts_operand && after_operand) break;
    if (c == '(' || c == '[') ++depth;
    if (c == ')' || c == ']') --depth;
    end = cursor.place() + 1;
    cursor.skip(1);
  }
  cursor.eat(',');
  return {start, end};
}

void Macro::read_parameters(Cursor& cursor) {
  cursor.eat(',');
  while (!cursor.done()) {
    Parameter parameter{cursor.word(), {}};
    if (parameter.name.empty()) cursor.expected("a parameter's name");
    if (index_of(*this, parameter.name) != parameters.size()) {
      throw Problem(parameter.name.data(), "the macro has this parameter already");
    }
    if (parameters.size() == kMaxNesting) {
      throw Problem(parameter.name.data(), fmt::format("the limit is {} parameters", kMaxNesting));
    }
    if (cursor.eat(':')) {
      parameter.required = cursor.eat_word("req");
      parameter.variadic = !parameter.required && cursor.eat_word("vararg");
      if (!parameter.required && !parameter.variadic) cursor.expected("req or vararg");
    }
    if (cursor.eat('=')) parameter.fallback = read_argument(cursor);
    cursor.eat(',');
    parameters.push_back(parameter);
  }
}

std::vector<std::string_view> Macro::read_arguments(Cursor& cursor) const {
  std::vector<std::string_view> arguments(parameters.size());
  for (size_t position = 0; !cursor.done();) {
    Cursor ahead = cursor;
    size_t index = index_of(*this, ahead.word());
    if (index < parameters.size() && !ahead.eat("==") && ahead.eat('=')) {
      cursor = ahead;
    } else if ((index = position++) >= parameters.size()) {
      throw Problem(cursor.place(),
                    fmt::format("too many arguments: the macro takes {}", parameters.size()));
    }
    if (parameters[index].variadic) {
      arguments[index] = cursor.rest();
      cursor.skip(arguments[index].size());
    } else {
      arguments[index] = read_argument(cursor);
    }
  }
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (!arguments[i].empty()) continue;
    if (parameters[i].required)
      cursor.expected(fmt::format("the argument '{}'", parameters[i].name));
    arguments[i] = parameters[i].fallback;
  }
  return arguments;
}

std::string Macro::expand(const std::vector<std::string_view>& arguments, uint64_t serial,
                          Place caller) const {
  std::string text;
  std::string_view rest = body;
  for (size_t slash = 0; (slash = rest.find('\\')) != std::string_view::npos;) {
    text += rest.substr(0, slash);
    rest.remove_prefix(slash + 1);
    const std::string_view name(rest.begin(), std::ranges::find_if_not(rest, is_word_char));
    if (const size_t index = index_of(*this, name); index < parameters.size()) {
      if (text.size() + arguments[index].size() > body.size() + kMaxArgumentBytes) {
        throw Fatal(caller, fmt::format("the arguments of this expand past the limit of {} MiB",
                                        kMaxArgumentBytes >> 20));
      }
      text += arguments[index];
      rest.remove_prefix(name.size());
    } else if (rest.starts_with("()")) {
      rest.remove_prefix(2);
    } else if (rest.starts_with('@')) {
      text += std::to_string(serial);
      rest.remove_prefix(1);
    } else {
      text += '\\';
    }
  }
  return text += rest;
}

}  // namespace pto::as
