// Formats addresses, instructions, elements and faults for messages.
#pragma once

#include <optional>
#include <string>

#include "sw/isa/fault.hpp"
#include "sw/isa/instruction.hpp"
#include "sw/model/machine.hpp"
#include "tb/sim/run.hpp"

namespace pto::sim {

std::optional<isa::Instruction> instruction_at(const Program& program, uint64_t pc);
std::string disassembly(const Program& program, uint64_t pc);

// An element as the number that it stands for, and as bits: "-1.5" and "0xbe00".
std::string element_number(isa::DataType type, uint64_t bits);
std::string element_bits(isa::DataType type, uint64_t bits);

// "0x14e (BSTOP) at kernel.s:12"
std::string describe_instruction(const Program& program, uint64_t pc);

// "0x2010 (D+16)"
std::string describe_address(const Program& program, uint64_t address);

// The fault's class, or "Exit" for the exit request, which has none.
std::string_view fault_name(const isa::Fault& fault);

// "TileLegality at 0x14e (TMATMUL): A is ...", or "TileLegality on PE 2 at 0x14e ..."
std::string summarise_fault(const Program& program, const isa::Fault& fault);

// "PE 2 has ended at 0x14e (ACRC 1) at kernel.s:12"
std::string describe_pe_state(const Program& program, const isa::Fault& fault);

// That line, and then the rule's name, the instruction and its source line.
std::string describe_fault(const Program& program, const isa::Fault& fault);

// "OutOfBounds at 0x14e: a write runs past the end of Y", and lines with the bytes and the source.
std::string describe_overrun(const Program& program, const Overrun& overrun,
                             const model::ByteRange& buffer);

}  // namespace pto::sim
