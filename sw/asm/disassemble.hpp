// Bytes to text that assembles to the same bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sw/elf/object.hpp"
#include "sw/isa/instruction.hpp"

namespace pto::as {

inline constexpr size_t kParcelBytes = 2;

// One instruction, or bytes of code that do not decode.
struct Piece {
  std::optional<isa::Instruction> instruction;  // legal, and wholly within the bytes
  std::string_view bytes;
};

// What the bytes begin with.
Piece piece_at(std::string_view bytes);

// A directive that gives the bytes, as parcels if they are among instructions.
std::string data_text(std::string_view bytes, bool code = true);

// Two digits a byte, in memory order.
std::string to_hex(std::string_view bytes);

// Where a BSTART.CALL returns to.
uint64_t return_of_call(const isa::Instruction& call, uint64_t pc);

// Text to print in place of numbers.
struct Names {
  std::string immediate{};
  std::string return_to{};  // of BSTART.CALL
  bool exact = false;       // the assembler might choose another form for them
};

// The canonical syntax of a legal instruction.
std::string to_text(const isa::Instruction& instruction, const Names& names = {});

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
