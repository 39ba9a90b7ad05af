#include "tb/observe/command.hpp"

#include <fmt/format.h>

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

std::string repeat_with_wave(std::span<const std::string> words, sim::Window window) {
  std::string wave = "pto.fst";
  std::string command;
  size_t at = 0;
  for (; at < words.size() && words[at] != "--"; ++at) {
    const std::string& word = words[at];
    const std::string flag = word.substr(0, word.find('='));
    if (flag != "--wave" && flag != "--window") {
      command += shell_word(word) + ' ';
      continue;
    }
    const bool joined = flag != word;
    if (!joined && ++at == words.size()) break;
    if (flag == "--wave") wave = joined ? word.substr(flag.size() + 1) : words[at];
  }
  command += fmt::format("--wave {} --window {}:{}", shell_word(wave), window.first, window.last);
  for (; at < words.size(); ++at) command += ' ' + shell_word(words[at]);
  return command;
}

}  // namespace pto::observe
