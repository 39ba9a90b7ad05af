// Debugging information, in DWARF 4: the line table, and the compilation unit through which
// addr2line and debuggers reach it, which gives the code's range of addresses.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "sw/elf/bytes.hpp"
#include "sw/elf/object.hpp"

namespace pto::elf {

inline constexpr std::string_view kInfoSection = ".debug_info";
inline constexpr std::string_view kAbbreviationSection = ".debug_abbrev";

struct CompileUnit {
  std::string info;
  std::string abbreviations;
};

// Nothing unless exactly one section holds code. An object's sections all begin at address 0, so
// with several the tools would give one section's lines for another's addresses.
std::optional<CompileUnit> write_compile_unit(const Object& object);

// The nth sequence describes the nth code section, so that an object's table needs no relocations,
// which tools that do not know this machine could not apply.
std::string write_line_table(const Object& object);

// Fills in the files, and the lines of the sections. A table with another tool's parameters is
// ignored, since the program runs without it.
void read_line_table(ByteReader table, Object& object);

}  // namespace pto::elf
