// The assembler's structured entry point: C++ code emits instructions and data here, and gets an
// object. The text parser is one such caller, so both ways give the same bytes.
//
//   Builder code("kernel");
//   const SymbolId loop = code.label();
//   code.emit(tile_start(TileOp::kTLOAD, DataType::kFP16));
//   code.emit(dimension(0), {{32}});
//   code.emit(make(Form::kBSTART_COND), {code.value(loop)});
//   const elf::Object object = code.finish();
//
// Whatever is wrong is thrown as an InputError. disassemble(object) gives text for the same bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sw/asm/draft.hpp"
#include "sw/asm/instructions.hpp"

namespace pto::as {

// An instruction's immediate. A number is as it is written in text: an offset in bytes, but a
// branch's distance in halfwords.
struct Operand {
  Expr value;
  elf::RelocationType type = elf::RelocationType::kImmediate;
  Place place = nullptr;
};

enum class Width : uint8_t {
  kShortest,  // a branch to a label, and B.DIM of a constant, take the shortest form that serves
  kAsGiven,
};

// Whether Width makes a difference to this instruction.
bool has_other_widths(const isa::Instruction& instruction);

// What is left open follows from the name: .text*, .rodata*, .bss*, or else data.
struct SectionKind {
  std::string name;
  std::optional<bool> executable{};
  std::optional<bool> writable{};
  std::optional<bool> zeroed{};
};

class Builder {
 public:
  // It begins in .text. `max_bytes` can lower the limit on all sections together.
  explicit Builder(std::string name, uint64_t max_bytes = elf::kMaxProgramBytes);

  // The source of what follows, for the line table and for problems.
  uint32_t file(const std::string& name);
  [[nodiscard]] const std::string& file_name(uint32_t file) const { return draft_.files[file]; }
  void locate(uint32_t file, uint32_t line, Place place = nullptr);

  void select(const SectionKind& kind);
  [[nodiscard]] const std::string& section_name() const;

  SymbolId symbol(std::string_view name) { return symbols().named(name); }
  SymbolId new_label() { return symbols().fresh(); }  // to be defined later
  SymbolId label();                                   // defined here
  Expr value(SymbolId symbol) { return symbols()[symbol].current; }
  Expr here() { return value(label()); }
  void define(SymbolId label);
  void assign(SymbolId variable, Expr value);
  void bind(SymbolId symbol, elf::Symbol::Binding binding);
  void set_type(SymbolId symbol, elf::Symbol::Type type);
  void set_size(SymbolId symbol, Expr size);

  // Adds to what is declared of a symbol, which this object must define. A type or a shape may be
  // given again only if it is the same. `finish` checks them against the symbol's size.
  void declare(SymbolId symbol, elf::Declaration declared);

  // Adds to what the program needs of the core, as the linker does for several objects.
  void require(elf::Requirements required);

  // For the bounds check: the next instruction or tile bundle accesses only this buffer.
  void mark_access(SymbolId buffer) { draft_.references.push_back({position(), buffer, place_}); }
  // Likewise: the constant of the next instruction or datum may lead to another symbol.
  void mark_distance() { draft_.references.push_back({position(), std::nullopt, place_}); }

  Symbols& symbols() { return draft_.symbols; }

  // Exactly this form, with these fields.
  void emit(const isa::Instruction& instruction);

  // With its immediate taken from the operand.
  void emit(const isa::Instruction& instruction, Operand operand, Width width = Width::kShortest);

  // BSTART.CALL, or the two longer instructions that do the same where it does not reach.
  void call(const Operand& target, const Operand& return_to, Width width = Width::kShortest);

  // Room for one instruction, which `fill_gap` puts there unless something was emitted since.
  void leave_gap();
  void fill_gap(const isa::Instruction& instruction);

  void integer(Expr value, unsigned bytes, Place place = nullptr);
  void bytes(std::string_view bytes, uint64_t times = 1);
  void align(uint64_t alignment, std::optional<char> filler = {}, uint64_t limit = UINT64_MAX);

  // An object of zeros in .bss, whatever the current section.
  void reserve(SymbolId symbol, uint64_t bytes, uint64_t alignment);

  // Relaxes and resolves; the builder cannot be used afterwards. The first overload throws the
  // first problem, and the second collects them all.
  elf::Object finish();
  elf::Object finish(std::vector<Problem>& problems);

 private:
  OpenSection& section() { return draft_.sections[current_]; }
  Position position();
  Position allocate(uint64_t bytes, uint64_t times = 1);
  Position allocate_instruction(unsigned bytes);
  void add_gap(Gap gap);
  void put(uint64_t word, unsigned bytes);
  void check_new(SymbolId symbol, bool may_be_variable);

  Draft draft_;
  std::unordered_map<std::string, uint32_t> section_index_;
  std::unordered_map<std::string, uint32_t> file_index_;
  uint32_t current_ = 0;
  uint64_t max_bytes_;
  uint64_t total_bytes_ = 0;  // with every gap at its largest
  std::optional<OpenSection::Line> pending_line_;
  std::optional<Position> after_gap_;
  Place place_ = nullptr;
};

}  // namespace pto::as
