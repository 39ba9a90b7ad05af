// Makes ELF files whose ISA identity note differs from the toolchain's.
#pragma once

#include <elf.h>

#include <array>
#include <cstring>

#include "sw/elf/raw.hpp"
#include "tb/tests/sw/toolchain/support.hpp"

namespace pto::test {

inline constexpr std::string_view kAbi = "pto-isa-0.58.2-mode-function-v1";
inline constexpr std::string_view kPinned =
    "2f94ed85e15f751131306fafbb2dcf2dcf05227ca5a217adb8c8093b5d5a5957";
inline constexpr std::array<std::string_view, 2> kOldProjections{
    "9738fbfb67c90b90dacdae926c6ee206a2d517691ae27e5e5fc019702cc0e447",
    "0cad2272ada8f53fc8354e22568099fe8d6bd4b7832c837260cd370b0fc76ffa"};

inline std::string identity_text(std::string_view release, std::string_view abi,
                                 std::string_view projection) {
  return fmt::format(R"({{"encoding_abi":"{}","encoding_projection_sha256":"{}","release":"{}"}})",
                     abi, projection, release);
}

inline std::string note_of(const std::string& json) {
  std::string note = bytes_of(4) + bytes_of(json.size()) + bytes_of(1) + "PTO" + '\0' + json;
  note.resize(elf::align_up(note.size(), 4));
  return note;
}

// The file with other contents in its note section.
inline std::string with_notes(std::string file, const std::string& notes) {
  Elf64_Ehdr header;
  std::memcpy(&header, file.data(), sizeof header);
  for (size_t i = 0; i < header.e_shnum; ++i) {
    Elf64_Shdr section;
    char* const place = file.data() + header.e_shoff + i * sizeof section;
    std::memcpy(&section, place, sizeof section);
    if (section.sh_type != SHT_NOTE) continue;
    section.sh_offset = file.size();
    section.sh_size = notes.size();
    std::memcpy(place, &section, sizeof section);
  }
  return file + notes;
}

inline std::string small_object(const std::string& label = "main") {
  return elf::write_elf(object_of(fmt::format(".globl {0}\n{0}: C.BSTART.STD RET", label)));
}

inline std::string small_executable() {
  return elf::write_elf(as::link_program({elf::read_elf(small_object(), "k.o")}));
}

}  // namespace pto::test
