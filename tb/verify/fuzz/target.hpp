// The fuzz targets. libFuzzer (make fuzz) and the seeded tests (make test) run the same ones.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "sw/base/error.hpp"

namespace pto::fuzz {

using Strings = std::vector<std::string>;

inline constexpr size_t kMaxInputBytes = 4096;

struct Target {
  std::string_view name;
  // Returns whether the parser accepted the input. Any exception is a finding.
  bool (*check)(std::string_view input);
  Strings (*seeds)();
  Strings (*words)();  // the fuzzer's dictionary
};

Target assembly_target();
Target elf_target();
Target npy_target();
Target serial_target();
std::span<const Target> targets();

// Throws, and not an InputError, unless the property holds.
void require(bool holds, std::string_view property, std::string_view detail = {});

// The result of a step that may refuse its input, with a message that is not empty.
template <typename Step>
std::optional<std::invoke_result_t<Step>> unless_refused(const Step& step) {
  try {
    return step();
  } catch (const InputError& error) {
    require(*error.what() != '\0', "a refusal gives its cause");
    return std::nullopt;
  }
}

// The files with that extension in a folder of the repository, in order of name.
std::vector<std::filesystem::path> files_in(std::string_view folder, std::string_view extension);

Strings split(std::string_view text, std::string_view separator);

}  // namespace pto::fuzz
