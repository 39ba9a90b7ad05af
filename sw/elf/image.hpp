// A program as the loader hands it to a machine.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sw/elf/declaration.hpp"

namespace pto::elf {

// What an instruction or a datum means to the simulator's bounds check. Once linked, the bytes
// alone do not say whether a constant is `Y + 256`, `Z`, `Z - Y` or just a number.
struct Reference {
  // Where one place has several, the later kind counts.
  enum class Kind : uint8_t {
    kAddress,   // its constant is the target plus an offset; the linker adds these
    kDistance,  // its constant may lead from one symbol to another; there is no target
    kAccess,    // this instruction, or the tile bundle that it starts, must stay in the target
  };
  static constexpr std::array<std::string_view, 3> kKindNames{"address", "distance", "access"};

  Kind kind = Kind::kAddress;
  uint64_t address = 0;  // in an object, the offset in `section`
  uint64_t target = 0;   // a symbol's address; in an object, its index
  uint32_t section = 0;  // 0 once linked
};

struct Image {
  struct Segment {
    uint64_t address = 0;
    uint64_t size = 0;  // in memory; what `bytes` leaves of it is zero
    std::string bytes;
    bool executable = false;
  };

  struct Symbol {
    std::string name;
    uint64_t address = 0;
    uint64_t size = 0;  // as the file gives it, or else up to the next symbol
    bool global = false;
    bool executable = false;
    Declaration declared{};
    bool object = false;  // STT_OBJECT: unlike a plain label, it ends where its size says
  };

  // The instructions from `address` up to the next Line come from this one.
  struct Line {
    uint64_t address = 0;
    uint32_t file = 0;  // index in `files`
    uint32_t line = 0;  // 0 where code has no source
  };

  std::vector<Segment> segments;  // these three are in order of address
  std::vector<Symbol> symbols;
  std::vector<Line> lines;
  std::vector<std::string> files;
  std::vector<Reference> references;
  uint64_t entry = 0;
  uint64_t stack_pointer = 0;
  uint64_t memory_end = 0;  // the program and its stack lie below this address
  Requirements requirements;
  std::vector<std::string> sources;  // every file that was read to make it; not stored

  // A global symbol is preferred to a local one. Null if there is none.
  [[nodiscard]] const Symbol* find(std::string_view name) const;

  // The symbol whose bytes include the address, or null.
  [[nodiscard]] const Symbol* symbol_at(uint64_t address) const;

  // "file:line" of the instruction at an address, or empty.
  [[nodiscard]] std::string source_of(uint64_t address) const;
};

// Whether the bytes begin as an ELF file does.
bool is_elf(std::string_view bytes);

// Loads an executable. A corrupt one, or one for another ISA identity, is an InputError that
// begins with `file_name`.
Image load(std::string_view bytes, const std::string& file_name);

}  // namespace pto::elf
