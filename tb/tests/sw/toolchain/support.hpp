// Assembles text and catches errors, for the tests of the toolchain.
#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <string>

#include "sw/asm/assemble.hpp"
#include "sw/asm/disassemble.hpp"
#include "sw/asm/program.hpp"
#include "sw/base/error.hpp"
#include "sw/base/file.hpp"
#include "sw/elf/bytes.hpp"
#include "tb/tests/support/folder.hpp"

namespace pto::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

inline const std::filesystem::path kFirstRelease = PTO_ROOT "/tb/tests/sw/toolchain/first_release";

inline elf::Object object_of(const std::string& text, const std::string& name = "k.s") {
  return as::assemble(text, name);
}

// The bytes of .text.
inline std::string code_of(const std::string& text) { return object_of(text).sections[0].bytes; }
inline std::string hex_of(const std::string& text) { return as::to_hex(code_of(text)); }

inline std::string bytes_of(uint64_t word, size_t size = 4) {
  std::string bytes;
  elf::append_number(bytes, word, size);
  return bytes;
}

// The canonical text of what some text assembles to, with "; " between instructions.
inline std::string canonical(const std::string& text) {
  std::string lines = as::disassemble_bytes(code_of(text));
  if (!lines.empty()) lines.pop_back();
  for (size_t at = 0; (at = lines.find('\n')) != std::string::npos;) lines.replace(at, 1, "; ");
  return lines;
}

// The message of the InputError that a step throws.
template <typename Step>
std::string refusal(const Step& step) {
  try {
    step();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(accepted)";
}

inline std::string error_of(const std::string& text) {
  return refusal([&] { object_of(text); });
}

}  // namespace pto::test
