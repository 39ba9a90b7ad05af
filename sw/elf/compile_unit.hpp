// .debug_info and .debug_abbrev, in DWARF 4. addr2line and debuggers reach the line table only
// through a compilation unit that gives the code's range of addresses.
#pragma once

#include <optional>
#include <string>
#include <string_view>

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

}  // namespace pto::elf
