#include "sw/asm/builder.hpp"

#include <fmt/format.h>

#include <bit>
#include <utility>

#include "sw/elf/bytes.hpp"
#include "sw/elf/identity.hpp"
#include "sw/elf/immediate.hpp"
#include "sw/elf/program_note.hpp"
#include "sw/elf/relocation.hpp"

namespace pto::as {
namespace {

using elf::RelocationType;
using isa::Field;
using isa::Form;
using isa::Instruction;

constexpr unsigned kWideBytes = 4;

// The encodings of one instruction: the 16-bit one, and the wider ones as in Relaxable.
struct Widths {
  Instruction shortest;
  std::array<Instruction, 2> wider;
};

std::optional<Widths> widths_of(const Instruction& given) {
  const auto start = [&](Form shortest, Form longest) {
    return Widths{make(shortest),
                  {given.bytes == kWideBytes ? given : make(longest), make(longest)}};
  };
  switch (given.form) {
    case Form::kC_BSTART_COND:
    case Form::kBSTART_STD_COND:
    case Form::kBSTART_COND:
      return start(Form::kC_BSTART_COND, Form::kBSTART_COND);
    case Form::kC_BSTART_DIRECT:
    case Form::kBSTART_STD_DIRECT:
    case Form::kBSTART_DIRECT:
      return start(Form::kC_BSTART_DIRECT, Form::kBSTART_DIRECT);
    case Form::kC_SETRET:
      return start(Form::kC_SETRET, Form::kSETRET);
    case Form::kB_DIM_LB0:
    case Form::kB_DIM_LB1:
    case Form::kB_DIM_LB2:
      if (given[Field::kLeft] != 0) return std::nullopt;
      return Widths{make(Form::kC_B_DIMI, {{Field::kDim, given[Field::kDim]}}), {given, given}};
    default:
      return std::nullopt;
  }
}

std::string_view usage_hint(RelocationType type) {
  if (type == RelocationType::kHigh) return "%hi is for lui";
  if (type == RelocationType::kPcHigh) return "%tpcrel_hi is for addtpc";
  if (type == RelocationType::kImmediate) return "it has no immediate";
  return "a low part is for addi, jr, and the offset of a load or store";
}

// A field that `make` left at zero may be one in which zero is reserved.
void check_legal(const Instruction& instruction) {
  if (instruction.legal()) return;
  for (const isa::Placement& field : encoding(instruction.form).placements) {
    with(instruction, field.field, instruction[field.field]);
  }
}

bool is_within(std::string_view name, std::string_view family) {
  return name.starts_with(family) && (name.size() == family.size() || name[family.size()] == '.');
}

bool is_reserved(std::string_view name) {
  return name == elf::kIdentitySection || name == elf::kProgramSection || name == ".debug_line" ||
         name == ".symtab" || name == ".strtab" || name == ".shstrtab" || is_within(name, ".rela");
}

}  // namespace

bool has_other_widths(const Instruction& instruction) { return widths_of(instruction).has_value(); }

Builder::Builder(std::string name, uint64_t max_bytes)
    : max_bytes_(std::min(max_bytes, elf::kMaxProgramBytes)) {
  draft_.name = std::move(name);
  select({".text"});
}

uint32_t Builder::file(const std::string& name) {
  const auto [found, fresh] = file_index_.emplace(name, draft_.files.size());
  if (fresh) draft_.files.push_back(name);
  return found->second;
}

void Builder::locate(uint32_t file, uint32_t line, Place place) {
  pending_line_ = {{}, file, line};
  place_ = place;
}

void Builder::select(const SectionKind& kind) {
  const std::string& name = kind.name;
  if (!section_index_.contains(name)) {
    if (is_reserved(name))
      throw Problem(place_, fmt::format("the assembler writes {} itself", name));
    if (draft_.sections.size() == elf::kMaxSections) {
      throw Fatal(place_, fmt::format("the limit is {} sections", elf::kMaxSections));
    }
    section_index_.emplace(name, draft_.sections.size());
    elf::Section& added = draft_.sections.emplace_back().fixed;
    added.name = name;
    added.zeroed = kind.zeroed.value_or(is_within(name, ".bss") || is_within(name, ".sbss"));
    added.executable = !added.zeroed && kind.executable.value_or(is_within(name, ".text") ||
                                                                 is_within(name, ".init"));
    added.writable = kind.writable.value_or(!added.executable && !is_within(name, ".rodata"));
    added.alignment = added.executable ? 2 : 1;
  }
  current_ = section_index_.at(name);
  // .text exists before the source has said anything about it.
  elf::Section& chosen = section().fixed;
  chosen.writable = chosen.writable || kind.writable.value_or(false);
  if (kind.executable.value_or(false) && !chosen.executable) {
    throw Problem(place_, fmt::format("{} is not a section of code", name));
  }
}

const std::string& Builder::section_name() const { return draft_.sections[current_].fixed.name; }

Position Builder::position() {
  return {current_, static_cast<uint32_t>(section().gaps.size()),
          static_cast<uint32_t>(section().fixed.size)};
}

void Builder::check_new(SymbolId symbol, bool may_be_variable) {
  Symbol& known = symbols()[symbol];
  if (known.position || (known.first && !may_be_variable)) {
    throw Problem(place_, fmt::format("'{}' is defined already", known.name));
  }
  known.place = place_;
}

SymbolId Builder::label() {
  const SymbolId symbol = new_label();
  define(symbol);
  return symbol;
}

void Builder::define(SymbolId label) {
  check_new(label, false);
  symbols()[label].position = position();
}

void Builder::assign(SymbolId variable, Expr value) {
  check_new(variable, true);
  if (const std::optional<int64_t> number = symbols().number_now(value, place_)) {
    value = {*number, 0, value.distance || !value.known()};
  }
  Symbol& symbol = symbols()[variable];
  symbol.current = value;
  if (!symbol.first) symbol.first = value;
}

void Builder::bind(SymbolId symbol, elf::Symbol::Binding binding) {
  Symbol& bound = symbols()[symbol];
  // Compilers write .globl beside .weak.
  const bool stays_weak =
      bound.binding == elf::Symbol::Binding::kWeak && binding == elf::Symbol::Binding::kGlobal;
  if (!stays_weak) bound.binding = binding;
  bound.place = place_;
}

void Builder::set_type(SymbolId symbol, elf::Symbol::Type type) { symbols()[symbol].type = type; }

void Builder::set_size(SymbolId symbol, Expr size) {
  symbols()[symbol].size = size;
  symbols()[symbol].place = place_;
}

void Builder::declare(SymbolId symbol, elf::Declaration declared) {
  Symbol& known = symbols()[symbol];
  const auto add = [&](auto& earlier, auto& added, std::string_view what) {
    if (!added) return;
    if (earlier && earlier != added) {
      throw Problem(place_, fmt::format("'{}' has another {} already", known.name, what));
    }
    earlier = std::move(added);
    known.declared_at = place_;
  };
  add(known.declared.type, declared.type, "type");
  add(known.declared.shape, declared.shape, "shape");
  known.declared.input = known.declared.input || declared.input;
  if (known.declared_at == nullptr) known.declared_at = place_;
}

void Builder::require(elf::Requirements required) {
  draft_.requirements = at(place_, [&] { return elf::merged(draft_.requirements, required); });
}

Position Builder::allocate(uint64_t bytes, uint64_t times) {
  if (bytes != 0 && times > (max_bytes_ - total_bytes_) / bytes) {
    throw Fatal(place_, fmt::format("this takes the sections past the limit of {} MiB",
                                    in_mib(max_bytes_)));
  }
  total_bytes_ += bytes * times;
  if (pending_line_ && section().fixed.executable) {
    section().lines.push_back({position(), pending_line_->file, pending_line_->line});
    pending_line_.reset();
  }
  return position();
}

Position Builder::allocate_instruction(unsigned bytes) {
  if (section().fixed.zeroed) {
    throw Problem(place_, fmt::format("{} holds only zeros; code goes in .text", section_name()));
  }
  if (std::exchange(section().odd, false)) {
    throw Problem(place_, "this instruction is at an odd address; put .p2align 1 before it");
  }
  if (std::exchange(section().maybe_odd, false)) {
    throw Problem(place_, "this instruction may be at an odd address; put .p2align 1 before it");
  }
  return allocate(bytes);
}

void Builder::put(uint64_t word, unsigned bytes) {
  elf::append_number(section().fixed.bytes, word, bytes);
  section().fixed.size += bytes;
  section().odd = section().odd != (bytes % 2 != 0);
}

void Builder::add_gap(Gap gap) {
  gap.offset = position().offset;
  section().gaps.push_back(gap);
}

void Builder::emit(const Instruction& instruction) {
  check_legal(instruction);
  allocate_instruction(instruction.bytes);
  put(instruction.word, instruction.bytes);
}

void Builder::emit(const Instruction& instruction, Operand operand, Width width) {
  const Form form = instruction.form;
  const Place place = operand.place != nullptr ? operand.place : place_;
  if (!elf::applies_to(operand.type, form)) {
    throw Problem(place, fmt::format("{} does not take this operand: {}", info(form).mnemonic,
                                     usage_hint(operand.type)));
  }
  const std::optional<Widths> widths =
      width == Width::kShortest ? widths_of(instruction) : std::nullopt;
  if (operand.value.known() && operand.type < RelocationType::kPcHigh) {
    // A distance given as a number was counted for the forms as they are written.
    const int64_t number = operand.value.constant;
    const bool shrinks = widths && !elf::counts_from_pc(form) &&
                         elf::try_immediate(widths->shortest, number).has_value();
    const Instruction& chosen = shrinks ? widths->shortest : instruction;
    if (operand.value.distance) mark_distance();
    return emit(at(place, [&] { return with_number(chosen, operand.type, number); }));
  }
  check_legal(instruction);
  const Position start = allocate_instruction(widths ? kWideBytes : instruction.bytes);
  draft_.fixups.push_back(
      {start, operand.type, operand.value, place, widths ? widths->shortest : instruction});
  if (widths) {
    draft_.relaxables.push_back({draft_.fixups.size() - 1, widths->wider});
    add_gap({0, widths->shortest.bytes, 0, std::nullopt});
  } else {
    put(instruction.word, instruction.bytes);
  }
  if (info(form).base == isa::Base::kAlignedPC) {
    section().fixed.alignment = std::max<uint64_t>(section().fixed.alignment, kWideBytes);
  }
}

void Builder::call(const Operand& target, const Operand& return_to, Width width) {
  emit(make(Form::kC_BSTART_DIRECT), target, width);
  emit(make(Form::kC_SETRET), return_to, width);
}

void Builder::leave_gap() {
  if (!section().lines.empty()) pending_line_ = section().lines.back();
  allocate_instruction(sizeof(Gap::word));
  add_gap({});
  after_gap_ = position();
}

void Builder::fill_gap(const Instruction& instruction) {
  if (after_gap_ != position()) return;
  section().gaps.back().size = instruction.bytes;
  section().gaps.back().word = instruction.word;
}

void Builder::integer(Expr value, unsigned bytes, Place place) {
  if (place == nullptr) place = place_;
  const auto type = static_cast<RelocationType>(static_cast<int>(RelocationType::kData8) +
                                                std::countr_zero(bytes));
  if (elf::data_bytes(type) != bytes) throw Problem(place, "an integer has 1, 2, 4 or 8 bytes");
  std::string datum(bytes, '\0');
  if (value.known()) {
    at(place, [&] { elf::apply(type, datum, static_cast<uint64_t>(value.constant), 0); });
    if (value.distance) mark_distance();
    return this->bytes(datum);
  }
  if (section().fixed.zeroed) throw Problem(place, section_name() + " holds only zeros");
  draft_.fixups.push_back({allocate(bytes), type, value, place});
  put(0, bytes);
}

void Builder::bytes(std::string_view bytes, uint64_t times) {
  elf::Section& fixed = section().fixed;
  if (fixed.zeroed && bytes.find_first_not_of('\0') != std::string_view::npos) {
    throw Problem(place_, section_name() + " holds only zeros");
  }
  allocate(bytes.size(), times);
  const uint64_t count = bytes.size() * times;
  fixed.size += count;
  section().odd = section().odd != (count % 2 != 0);
  if (fixed.zeroed) return;
  if (bytes.size() == 1) fixed.bytes.append(count, bytes.front());
  while (fixed.bytes.size() < fixed.size) fixed.bytes += bytes;
}

void Builder::align(uint64_t alignment, std::optional<char> filler, uint64_t limit) {
  if (!std::has_single_bit(alignment) || alignment > elf::kMaxAlignment) {
    throw Problem(place_, fmt::format("the alignment {} is not a power of two up to {}", alignment,
                                      elf::kMaxAlignment));
  }
  const Padding padding{static_cast<uint32_t>(alignment),
                        static_cast<uint32_t>(std::min(limit, alignment)), filler};
  elf::Section& fixed = section().fixed;
  fixed.alignment = std::max(fixed.alignment, alignment);
  if (section().gaps.empty()) {
    const uint32_t start = position().offset;
    bytes(padding.bytes(padding.size_at(start), fixed.executable));
    if (position().offset != start) section().padded.emplace(position().offset, start);
    return;
  }
  allocate(alignment);
  add_gap({0, 0, 0, padding});
  if (alignment == 1) return;
  const bool was_odd = std::exchange(section().odd, false) || section().maybe_odd;
  section().maybe_odd = was_odd && limit < alignment - 1;
}

void Builder::reserve(SymbolId symbol, uint64_t bytes, uint64_t alignment) {
  check_new(symbol, false);
  const std::string outer = section_name();
  select({".bss"});
  align(alignment);
  define(symbol);
  set_type(symbol, elf::Symbol::Type::kObject);
  set_size(symbol, {static_cast<int64_t>(bytes)});
  this->bytes(std::string(1, '\0'), bytes);
  select({outer});
}

elf::Object Builder::finish(std::vector<Problem>& problems) {
  relax(draft_);
  return resolve(draft_, problems);
}

elf::Object Builder::finish() {
  std::vector<Problem> problems;
  elf::Object object = finish(problems);
  if (!problems.empty()) throw Problem(problems.front());
  return object;
}

}  // namespace pto::as
