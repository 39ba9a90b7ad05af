// The arithmetic of relocations, for the assembler and the linker alike. A value that does not fit
// is an InputError that gives only the cause.
#pragma once

#include <cstdint>
#include <span>

#include "sw/elf/object.hpp"
#include "sw/isa/instruction.hpp"

namespace pto::elf {

// Zero for a type that applies to an instruction.
unsigned data_bytes(RelocationType type);

bool applies_to(RelocationType type, isa::Form form);

// For kPcLow, `target` and `pc` are those of its high part. A low part is signed and addi is not,
// so addi becomes subi where the part is negative.
isa::Instruction relocated(RelocationType type, const isa::Instruction& instruction,
                           uint64_t target, uint64_t pc);

// The same, on the datum or instruction that the bytes begin with.
void apply(RelocationType type, std::span<char> bytes, uint64_t target, uint64_t pc);

// The kPcHigh that a kPcLow of a section belongs to, or null.
const Relocation* high_part(const Object& object, uint32_t section, const Relocation& low);

}  // namespace pto::elf
