// Prints an instruction in its canonical syntax.
#pragma once

#include <string>

#include "sw/isa/instruction.hpp"

namespace pto::as {

// Text to print in place of numbers.
struct Names {
  std::string immediate{};
  std::string return_to{};  // of BSTART.CALL
  bool exact = false;       // the assembler might choose another form for them
};

// The instruction must be legal.
std::string to_text(const isa::Instruction& instruction, const Names& names = {});

}  // namespace pto::as
