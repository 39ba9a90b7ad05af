// Assembly text to an object. docs/assembler.md describes the language.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "sw/elf/object.hpp"

namespace pto::as {

struct Options {
  std::vector<std::filesystem::path> include_folders;  // after the including file's and the current
  std::vector<std::pair<std::string, int64_t>> symbols;

  // For text from elsewhere. With a root, .include and .incbin find only the files below it.
  std::filesystem::path root{};
  uint64_t max_bytes = UINT64_MAX;  // lowers the limits on the sections and on added text
};

// The InputError holds all the errors of the text, each with its line.
elf::Object assemble(std::string text, const std::string& file_name, const Options& options = {});

// The bytes of each statement in the code, as hexadecimal in memory order, one statement a line.
std::string hex_listing(const elf::Object& object);

}  // namespace pto::as
