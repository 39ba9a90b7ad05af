// Puts places in a program, and halts, into words.
#pragma once

#include <string>

#include "sw/isa/fault.hpp"
#include "tb/sim/program.hpp"

namespace pto::sim {

// "0x14e (BSTOP) at kernel.s:12"
std::string describe_instruction(const Program& program, uint64_t pc);

// "0x2010 (D+16)"
std::string describe_address(const Program& program, uint64_t address);

// The fault's class, or "Exit" for the exit request, which has none.
std::string_view fault_name(const isa::Fault& fault);

// "TileLegality at 0x14e (TMATMUL): A is ..."
std::string summarise_fault(const Program& program, const isa::Fault& fault);

// That line, and then the rule's name, the instruction and its source line.
std::string describe_fault(const Program& program, const isa::Fault& fault);

}  // namespace pto::sim
