// The framing of ELF notes.
#pragma once

#include <elf.h>

#include <string>
#include <string_view>
#include <vector>

#include "sw/elf/bytes.hpp"

namespace pto::elf {

inline constexpr uint64_t kNoteAlignment = 4;

struct NoteKind {
  std::string_view owner;  // without its terminator
  uint32_t type = 0;
};

inline std::string write_note(const NoteKind& kind, std::string_view description) {
  std::string note;
  append(note, Elf64_Nhdr{static_cast<uint32_t>(kind.owner.size() + 1),
                          static_cast<uint32_t>(description.size()), kind.type});
  note.append(kind.owner).resize(align_up(note.size() + 1, kNoteAlignment));
  note.append(description).resize(align_up(note.size(), kNoteAlignment));
  return note;
}

// The descriptions of the notes of one kind.
inline std::vector<ByteReader> read_notes(ByteReader notes, const NoteKind& kind) {
  std::vector<ByteReader> found;
  while (!notes.empty()) {
    const auto header = notes.read<Elf64_Nhdr>("a note's header");
    const auto padded = [&](uint32_t size) {
      return notes.take(align_up(size, kNoteAlignment), "a note").part(0, size, "a note");
    };
    const bool owned = padded(header.n_namesz).rest() == std::string(kind.owner) + '\0';
    const ByteReader description = padded(header.n_descsz);
    if (owned && header.n_type == kind.type) found.push_back(description);
  }
  return found;
}

}  // namespace pto::elf
