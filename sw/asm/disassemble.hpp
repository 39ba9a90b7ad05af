// Bytes to text that assembles to the same bytes.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sw/elf/object.hpp"

namespace pto::as {

// The instruction that `bytes` begin with, for people: a branch shows its target's address. Bytes
// that are no instruction come out as a data directive.
std::string instruction_text(std::string_view bytes, uint64_t pc);

// Bare instructions, one a line. A branch shows its distance.
std::string disassemble_bytes(std::string_view bytes);

// A whole object or executable, with its sections, symbols and relocations.
std::string disassemble(const elf::Object& object);
std::string disassemble(const elf::Image& image);
std::string disassemble_elf(std::string_view bytes, const std::string& file_name);

}  // namespace pto::as
