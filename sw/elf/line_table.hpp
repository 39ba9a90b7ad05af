// .debug_line, in DWARF 4. The nth sequence describes the nth code section, so that an object's
// table needs no relocations, which tools that do not know this machine could not apply.
#pragma once

#include <string>

#include "sw/elf/bytes.hpp"
#include "sw/elf/object.hpp"

namespace pto::elf {

std::string write_line_table(const Object& object);

// Fills in the files, and the lines of the sections. A table with another tool's parameters is
// ignored, since the program runs without it.
void read_line_table(ByteReader table, Object& object);

}  // namespace pto::elf
