// Splits code bytes into instructions, and into data where they do not decode.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sw/isa/instruction.hpp"

namespace pto::as {

inline constexpr size_t kParcelBytes = 2;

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

}  // namespace pto::as
