// The note that identifies the ISA release. Code of another release decodes here as different,
// valid instructions, so nothing is linked or loaded without it.
#pragma once

#include <string>
#include <string_view>

#include "sw/elf/bytes.hpp"

namespace pto::elf {

inline constexpr std::string_view kIdentitySection = ".note.pto.isa";

// The three fields as sorted, compact JSON.
std::string identity_json();

// The contents of the section.
std::string identity_note();

// Throws unless the JSON object has the three fields, with our values.
void check_identity(std::string_view json, const std::string& file_name);

// Throws unless the notes hold an identity, and every one is ours.
void check_notes(ByteReader notes, const std::string& file_name);

}  // namespace pto::elf
