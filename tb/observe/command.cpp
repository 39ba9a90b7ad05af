#include "tb/observe/command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace pto::observe {

std::string shell_word(std::string_view text) {
  const auto plain = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("_-+=/.,:@").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, plain)) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string(R"('\'')") : std::string(1, c);
  return word + '\'';
}

std::string shell_arguments(const sim::Flags& flags, const sim::Flags& defaults,
                            sim::BackendKind backend) {
  using Syntax = sim::FlagValue::Syntax;
  std::vector<std::string> words;
  for (size_t row = 0; row < flags.size(); ++row) {
    const sim::Flag& flag = flags[row];
    const std::vector<std::string> texts = flag.value.get();
    if ((flag.backends & backend) == 0 || texts == defaults.at(row).value.get()) continue;
    for (const std::string& text : texts) {
      const bool like_a_flag = text.starts_with('-') && text != "-";
      if (flag.is_positional()) {
        words.push_back(shell_word(like_a_flag ? "./" + text : text));
      } else if (flag.value.syntax == Syntax::kSwitch) {
        words.emplace_back(flag.name());
      } else {
        const bool joined = like_a_flag || flag.value.syntax == Syntax::kOptionalText;
        words.push_back(fmt::format("{}{}{}", flag.name(), joined ? '=' : ' ', shell_word(text)));
      }
    }
  }
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace pto::observe
