// Converts between an immediate's encoded field and its value in assembly text: an offset or a
// frame's size in bytes, a branch's distance in halfwords, the upper bits of lui, or the constant
// of setc unshifted.
#pragma once

#include <cstdint>
#include <optional>

#include "sw/isa/instruction.hpp"

namespace pto::elf {

// Null for a form without one.
const isa::Placement* immediate_of(isa::Form form);

// Whether a label given as the immediate means the distance to it.
bool counts_from_pc(isa::Form form);

int64_t read_immediate(const isa::Instruction& instruction);

// Nothing when the form cannot hold the value.
std::optional<isa::Instruction> try_immediate(isa::Instruction instruction, int64_t value);

// Throws an InputError that gives the range when the form cannot hold the value.
isa::Instruction with_immediate(const isa::Instruction& instruction, int64_t value);

// For a form that counts from the PC: the address that it names, and the form made to name one.
uint64_t read_target(const isa::Instruction& instruction, uint64_t pc);
isa::Instruction with_target(const isa::Instruction& instruction, uint64_t target, uint64_t pc);

}  // namespace pto::elf
