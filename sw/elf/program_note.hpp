// .note.pto.program: an object's requirements and its symbols' declarations. docs/assembler.md
// gives the format.
#pragma once

#include <string>
#include <string_view>

#include "sw/elf/bytes.hpp"
#include "sw/elf/object.hpp"

namespace pto::elf {

inline constexpr std::string_view kProgramSection = ".note.pto.program";

// The contents of the section. Empty if the object declares nothing.
std::string write_program_note(const Object& object);

// Fills in the requirements, and the declarations of the symbols that the object has.
void read_program_note(ByteReader notes, Object& object);

// An InputError unless all of a symbol lies in its section, as a declared one must.
void check_within(const Symbol& symbol, const Section& section);

}  // namespace pto::elf
