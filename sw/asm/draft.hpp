// An object before layout, and the two passes that finish it: branch relaxation and fixup
// resolution.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "sw/asm/layout.hpp"
#include "sw/asm/symbols.hpp"
#include "sw/isa/instruction.hpp"

namespace pto::as {

// A field whose value is known only after layout or linking.
struct Fixup {
  Position position;
  elf::RelocationType type = elf::RelocationType::kImmediate;
  Expr value;
  Place place = nullptr;
  isa::Instruction instruction{};  // with a zero immediate, unless the type is of data
};

// An instruction in a gap. It begins in its 16-bit form. If that does not hold the immediate it
// takes the first of the 32-bit forms that does, or the last while the immediate is unknown.
struct Relaxable {
  size_t fixup = 0;
  std::array<isa::Instruction, 2> wider{};
};

// An elf::Reference whose address waits for the layout.
struct OpenReference {
  Position position;
  std::optional<SymbolId> buffer;  // none for a distance
  Place place = nullptr;
};

struct Draft {
  std::string name;
  std::vector<std::string> files;
  std::vector<OpenSection> sections;
  Symbols symbols;
  std::vector<Fixup> fixups;
  std::vector<Relaxable> relaxables;
  std::vector<OpenReference> references;
  elf::Requirements requirements;

  [[nodiscard]] uint64_t address_of(Position position) const {
    return sections[position.section].address_of(position);
  }

  // The address of a value, if it is one that no linker can move relative to the section.
  [[nodiscard]] std::optional<uint64_t> address_in(uint32_t section, const Value& value) const {
    if (!value.base) return std::nullopt;
    const Symbol& symbol = symbols[*value.base];
    if (!symbol.position || symbol.position->section != section) return std::nullopt;
    if (symbol.binding == elf::Symbol::Binding::kWeak) return std::nullopt;
    return address_of(*symbol.position) + static_cast<uint64_t>(value.addend);
  }
};

// An instruction whose operand is a plain number, alone or in %hi or %lo.
isa::Instruction with_number(const isa::Instruction& instruction, elf::RelocationType type,
                             int64_t number);

// Gives every Relaxable the shortest form that reaches, and sizes the padding.
void relax(Draft& draft);

// Fills in what is known, and makes relocations of the rest.
elf::Object resolve(Draft& draft, std::vector<Problem>& problems);

}  // namespace pto::as
