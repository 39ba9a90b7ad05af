// Command-line flags as data. One row declares a flag, and the parser, the help, the refusals, the
// check of the files and the command that repeats a run are all derived from the rows.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tb/sim/backend.hpp"

namespace pto::sim {

// Binds a flag to the variable that it sets.
struct FlagValue {
  // kOptionalText is --flag=TEXT, or --flag alone for "-". kBytes is an integer with a unit.
  enum class Syntax { kSwitch, kText, kOptionalText, kList, kInteger, kBytes, kNonNegative };
  using Texts = std::vector<std::string>;

  Syntax syntax;
  std::function<void(const std::string&)> set;  // a number comes checked, and in decimal
  std::function<Texts()> get;                   // a text for each use of the flag
  int64_t least = 0;                            // of an integer
  uint64_t most = 0;

  template <typename T>
  static FlagValue sets(T& variable, T value) {
    return {Syntax::kSwitch, [&variable, value](const std::string&) { variable = value; },
            [&variable, value] { return Texts(variable == value ? 1 : 0); }};
  }

  static FlagValue text(auto& variable, Syntax syntax = Syntax::kText) {
    return {syntax, [&](const std::string& given) { variable = given; },
            [&] { return variable.empty() ? Texts() : Texts{std::string(variable)}; }};
  }

  static FlagValue list(Texts& variable) {
    return {Syntax::kList, [&](const std::string& given) { variable.push_back(given); },
            [&] { return variable; }};
  }

  // A variable below `least` is unset.
  template <typename T>
  static FlagValue integer(T& variable, int64_t least, uint64_t most,
                           Syntax syntax = Syntax::kInteger) {
    return {syntax,
            [&](const std::string& given) { variable = static_cast<T>(std::stoull(given)); },
            [&variable, least] {
              return variable < static_cast<T>(least) ? Texts() : Texts{std::to_string(variable)};
            },
            least, most};
  }
};

// What a flag's value names. A "bound" file follows SYMBOL=, and a kernel may be assembly text.
enum class FileRole { kNone, kInput, kBoundInput, kReport, kArray, kBoundArray, kKernel };

struct Flag {
  std::string_view names;  // "--json", "-o,--output", or a positional argument's name
  std::string_view form;   // of the value, for the help
  FlagValue value;
  std::string_view help;
  FileRole file = FileRole::kNone;
  BackendSet backends = kAnyBackend;      // that take it
  std::vector<std::string_view> needs{};  // at least one of these flags
  std::string_view excludes{};
  bool given = false;  // set by the parser

  [[nodiscard]] std::string_view name() const { return names.substr(names.find(',') + 1); }
  [[nodiscard]] bool is_positional() const { return !names.starts_with('-'); }
};

using Flags = std::vector<Flag>;

// The flags that set `options`, which pto run, matmul and conform share.
Flags option_flags(Options& options);

}  // namespace pto::sim
