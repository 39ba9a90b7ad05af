// A whole object as text that assembles to the same bytes.

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <unordered_set>
#include <utility>

#include "sw/asm/disassemble.hpp"
#include "sw/asm/expression.hpp"
#include "sw/asm/registers.hpp"
#include "sw/elf/bytes.hpp"
#include "sw/elf/immediate.hpp"
#include "sw/elf/link.hpp"
#include "sw/elf/relocation.hpp"

namespace pto::as {
namespace {

using Binding = elf::Symbol::Binding;
using isa::Form;

constexpr size_t kDataPerLine = 16;
constexpr size_t kLongZeros = 32;  // a run of this many is one .zero
constexpr size_t kCommentColumn = 48;

// A name that the assembler could take for something else goes in quotes.
std::string spelling(const std::string& name) {
  const auto plain_char = [](char c) { return is_name_char(c) && c > 0; };
  const bool plain = !name.empty() && std::ranges::all_of(name, plain_char) && !is_digit(name[0]) &&
                     name != "." && !register_named(name) &&
                     !isa::from_name<isa::ReadableSsr>(name);
  return plain ? name : quote(name);
}

std::string directives_of(const elf::Requirements& required) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view key, uint64_t value) {
    if (value != 0) parts.push_back(fmt::format("{}={}", key, value));
  };
  add("pes", required.pes);
  add("hand_bytes", required.hand_bytes);
  add("shared_bytes", required.shared_bytes);
  add("max_cycles", required.max_cycles);
  add("nv_clear", required.nv_clear);
  return parts.empty() ? "" : fmt::format("  .requires {}\n", fmt::join(parts, ", "));
}

std::string directives_of(const elf::Declaration& declared, const std::string& name) {
  std::string text;
  if (declared.type || declared.shape) {
    const bool scalar = declared.shape && declared.shape->empty();
    text = fmt::format("  .{} {}", scalar ? "scalar" : "array", name);
    if (declared.type || !scalar) text += ", ";
    if (declared.type) text += info(*declared.type).name;
    if (declared.shape && !scalar) text += fmt::format(", {}", fmt::join(*declared.shape, ", "));
    text += '\n';
  }
  return declared.input ? fmt::format("{}  .input {}\n", text, name) : text;
}

class Listing {
 public:
  explicit Listing(const elf::Object& object) : object_(object), members_(object.sections.size()) {
    // Objects that were linked together may each have had a local symbol of one name.
    names_.resize(object.symbols.size());
    for (const bool local : {false, true}) {
      for (size_t i = 0; i < names_.size(); ++i) {
        const elf::Symbol& symbol = object.symbols[i];
        if ((symbol.binding == Binding::kLocal) != local) continue;
        names_[i] = unique(symbol.name.empty() ? std::string(elf::kPrivatePrefix) : symbol.name);
        if (!symbol.in_section() || is_linker_defined(symbol.name)) continue;
        members_[symbol.section].emplace(symbol.value, i);
        addresses_.emplace(object.sections[symbol.section].address + symbol.value, i);
      }
    }
    for (const elf::Reference& reference : object.references) {
      references_[{reference.section, reference.address}] += directive_of(reference);
    }
  }

  std::string text() {
    if (object_.linked) print_link_command();
    text_ += directives_of(object_.requirements);
    for (size_t i = 0; i < names_.size(); ++i) {
      const elf::Symbol& symbol = object_.symbols[i];
      if (symbol.in_section()) continue;
      print_attributes(i);
      if (symbol.section != elf::Symbol::kAbsolute) continue;
      text_ += fmt::format("  .set {}, {:#x}\n", names_[i], symbol.value);
    }
    for (uint32_t i = 0; i < object_.sections.size(); ++i) {
      const elf::Section& section = object_.sections[i];
      const bool empty = section.size == 0 && members_[i].empty();
      if (!empty && !is_linker_defined(section.name)) print_section(i);
    }
    return std::move(text_);
  }

 private:
  struct Item {
    uint64_t offset = 0;
    uint64_t size = 0;
    std::optional<isa::Instruction> instruction{};
    const elf::Relocation* relocation = nullptr;
    bool zeros = false;
  };

  [[nodiscard]] bool is_linker_defined(std::string_view name) const {
    return object_.linked && (name == elf::kStackSection || name == elf::kStackSymbol);
  }

  std::string unique(const std::string& wanted) {
    std::string name = wanted;
    while (!taken_.insert(name).second) name = fmt::format("{}${}", wanted, ++renamed_);
    return spelling(name);
  }

  // The linker derives addresses from relocations, so they have no directive.
  [[nodiscard]] std::string directive_of(const elf::Reference& reference) const {
    if (reference.kind == elf::Reference::Kind::kAddress) return {};
    if (reference.kind == elf::Reference::Kind::kDistance) return "  .distance\n";
    if (!object_.linked) return fmt::format("  .accesses {}\n", names_[reference.target]);
    const auto found = addresses_.find(reference.target);
    return found == addresses_.end() ? "" : fmt::format("  .accesses {}\n", names_[found->second]);
  }

  void print_link_command() {
    if (object_.sections.empty()) return;
    text_ += fmt::format("# Linked as by: pto ld --base {:#x}", object_.sections.front().address);
    const elf::Section& last = object_.sections.back();
    text_ += is_linker_defined(last.name) ? fmt::format(" --stack {}\n", last.size) : "\n";
  }

  void print_attributes(size_t index) {
    const elf::Symbol& symbol = object_.symbols[index];
    const std::string& name = names_[index];
    if (symbol.binding != Binding::kLocal) {
      text_ += fmt::format("  .{} {}\n", symbol.binding == Binding::kWeak ? "weak" : "globl", name);
    }
    if (symbol.type != elf::Symbol::Type::kNone) {
      const bool function = symbol.type == elf::Symbol::Type::kFunction;
      text_ += fmt::format("  .type {}, @{}\n", name, function ? "function" : "object");
    } else if (symbol.size != 0 && symbol.in_section() &&
               !object_.sections[symbol.section].executable) {
      text_ += fmt::format("  .type {}, @notype\n", name);  // .size alone would make it an object
    }
    if (symbol.size != 0) text_ += fmt::format("  .size {}, {}\n", name, symbol.size);
    text_ += directives_of(symbol.declared, name);
  }

  // Nothing spans the start of a relocation, and only what is relocated spans a symbol.
  [[nodiscard]] Item item_at(uint32_t index, uint64_t offset) const {
    const elf::Section& section = object_.sections[index];
    const auto& all = section.relocations;
    auto next = std::ranges::lower_bound(all, offset, {}, &elf::Relocation::offset);
    const elf::Relocation* own = next != all.end() && next->offset == offset ? &*next++ : nullptr;
    uint64_t end = next == all.end() ? section.size : next->offset;
    const auto symbol = members_[index].upper_bound(offset);
    if (own == nullptr && symbol != members_[index].end()) end = std::min(end, symbol->first);
    const uint32_t home = object_.linked ? 0 : index;
    const auto marked = references_.upper_bound({home, section.address + offset});
    if (own == nullptr && !section.executable && marked != references_.end() &&
        marked->first.first == home) {
      end = std::min(end, marked->first.second - section.address);
    }
    if (section.zeroed) return {offset, end - offset, {}, nullptr, true};

    const std::string_view bytes = std::string_view(section.bytes).substr(offset, end - offset);
    if (own != nullptr) {
      const unsigned datum = elf::data_bytes(own->type);
      const auto instruction = datum == 0 ? piece_at(bytes).instruction : std::nullopt;
      if (datum != 0 && datum <= bytes.size()) return {offset, datum, {}, own};
      if (instruction && elf::applies_to(own->type, instruction->form)) {
        return {offset, instruction->bytes, instruction, own};
      }
      throw InputError(fmt::format("{}: corrupt: nothing at {}+{:#x} takes the relocation there",
                                   object_.name, section.name, offset));
    }
    const size_t zeros = std::min(bytes.find_first_not_of('\0'), bytes.size());
    if (zeros >= kLongZeros) {
      return {offset, section.executable ? zeros - (offset + zeros) % 2 : zeros, {}, nullptr, true};
    }
    if (!section.executable) return {offset, std::min(bytes.size(), kDataPerLine)};
    if (offset % kParcelBytes != 0) return {offset, 1};
    const Piece piece = piece_at(bytes);
    return {offset, piece.bytes.size(), piece.instruction};
  }

  // The offsets in its section that an instruction transfers to, or returns to.
  static std::array<std::optional<uint64_t>, 2> targets_of(const Item& item) {
    if (!item.instruction || item.relocation != nullptr) return {};
    const isa::Instruction& instruction = *item.instruction;
    if (!elf::counts_from_pc(instruction.form)) return {};
    if (info(instruction.form).base != isa::Base::kPC) return {};
    const uint64_t target = elf::read_target(instruction, item.offset);
    if (instruction.form != Form::kBSTART_CALL) return {target};
    return {target, return_of_call(instruction, item.offset)};
  }

  // Gives a name to each target that begins an item. A weak symbol could be replaced, so it will
  // not do. Returns which offsets begin an item.
  std::vector<bool> find_labels(uint32_t index) {
    const elf::Section& section = object_.sections[index];
    std::vector<bool> begins(section.size + 1);
    labels_.clear();
    for (uint64_t offset = 0; offset < section.size;) {
      const Item item = item_at(index, offset);
      for (const std::optional<uint64_t> target : targets_of(item)) {
        if (target && *target <= section.size) labels_.emplace(*target, Label{});
      }
      begins[offset] = true;
      offset += item.size;
    }
    begins[section.size] = true;
    std::erase_if(labels_, [&](const auto& label) { return !begins[label.first]; });
    for (auto& [offset, label] : labels_) {
      const auto member = members_[index].lower_bound(offset);
      label.generated = member == members_[index].end() || member->first != offset ||
                        object_.symbols[member->second].binding == Binding::kWeak;
      label.name =
          label.generated
              ? unique(fmt::format("{}{:x}", elf::kPrivatePrefix, section.address + offset))
              : names_[member->second];
    }
    return begins;
  }

  void print_section(uint32_t index) {
    const elf::Section& section = object_.sections[index];
    text_ +=
        fmt::format("\n  .section {}, \"a{}{}\", @{}\n  .p2align {}\n", spelling(section.name),
                    section.writable ? "w" : "", section.executable ? "x" : "",
                    section.zeroed ? "nobits" : "progbits", std::countr_zero(section.alignment));
    const std::vector<bool> begins = find_labels(index);
    for (const auto& [offset, symbol] : members_[index]) {
      if (offset <= section.size && begins[offset]) continue;
      print_attributes(symbol);
      text_ += fmt::format("  .set {}, . + {}\n", names_[symbol], static_cast<int64_t>(offset));
    }
    for (uint64_t offset = 0;;) {
      for (auto [member, end] = members_[index].equal_range(offset); member != end; ++member) {
        print_attributes(member->second);
        text_ += names_[member->second] + ":\n";
      }
      const auto label = labels_.find(offset);
      if (label != labels_.end() && label->second.generated) text_ += label->second.name + ":\n";
      if (offset == section.size) return;
      const Item item = item_at(index, offset);
      const uint32_t home = object_.linked ? 0 : index;
      const auto reference = references_.find({home, section.address + offset});
      if (reference != references_.end()) text_ += reference->second;
      print_item(section, item);
      offset += item.size;
    }
  }

  [[nodiscard]] std::string operand_of(const elf::Relocation& relocation) const {
    std::string text = names_[relocation.symbol];
    if (relocation.addend != 0) text += fmt::format("{:+}", relocation.addend);
    for (const auto& [name, type] : kRelocationOperators) {
      if (type == relocation.type) return fmt::format("%{}({})", name, text);
    }
    return text;
  }

  [[nodiscard]] Names names_for(const Item& item, const isa::Instruction& instruction) const {
    const auto label_at = [&](std::optional<uint64_t> target) {
      const auto found = target ? labels_.find(*target) : labels_.end();
      return found == labels_.end() ? std::string() : found->second.name;
    };
    const Form form = instruction.form;
    if (item.relocation != nullptr) {
      const bool longest = form == Form::kBSTART_DIRECT || form == Form::kBSTART_COND;
      const bool varies = has_other_widths(instruction) || form == Form::kBSTART_CALL;
      return {operand_of(*item.relocation), {}, varies && !longest};
    }
    const auto [target, return_to] = targets_of(item);
    Names names{label_at(target), label_at(return_to)};
    names.exact = !names.immediate.empty() && instruction.bytes > kParcelBytes &&
                  has_other_widths(instruction);
    return names;
  }

  // In an executable, the symbol at an address that the instruction loads or completes.
  std::string annotation_of(const isa::Instruction& instruction, uint64_t pc) {
    const auto high = std::exchange(high_part_, std::nullopt);
    if (!object_.linked || elf::immediate_of(instruction.form) == nullptr) return {};
    const auto immediate = static_cast<uint64_t>(elf::read_immediate(instruction));
    const isa::FormInfo& row = info(instruction.form);
    std::optional<uint64_t> address;
    if (elf::applies_to(elf::RelocationType::kPcHigh, row.id)) {
      high_part_ = {instruction[isa::Field::kDst], pc + (immediate << row.scale)};
    } else if (row.base == isa::Base::kAlignedPC) {
      address = elf::read_target(instruction, pc);
    } else if (high && high->first == destination_read_by(instruction[isa::Field::kLeft])) {
      address = high->second + (row.action == isa::Action::kSub ? -immediate : immediate);
    }
    const auto found = address ? addresses_.find(*address) : addresses_.end();
    return found == addresses_.end() ? "" : "  " + names_[found->second];
  }

  void print_item(const elf::Section& section, const Item& item) {
    if (item.zeros) {
      text_ += fmt::format("  .zero {}\n", item.size);
      return;
    }
    const std::string_view bytes = std::string_view(section.bytes).substr(item.offset, item.size);
    const uint64_t address = section.address + item.offset;
    if (!item.instruction) {
      text_ += item.relocation == nullptr
                   ? fmt::format("  {}\n", data_text(bytes, section.executable))
                   : fmt::format("  .{}byte {}\n", item.size == 1 ? "" : std::to_string(item.size),
                                 operand_of(*item.relocation));
      return;
    }
    const isa::Instruction& instruction = *item.instruction;
    const bool outer = info(info(instruction.form).action).commits;
    const std::string line =
        (outer ? "  " : "    ") + to_text(instruction, names_for(item, instruction));
    text_ += fmt::format("{:{}} # {:04x}: {}{}\n", line, kCommentColumn - 1, address, to_hex(bytes),
                         annotation_of(instruction, address));
  }

  struct Label {
    std::string name;
    bool generated = false;
  };

  const elf::Object& object_;
  std::vector<std::string> names_;                         // of each symbol, as printed
  std::vector<std::multimap<uint64_t, size_t>> members_;   // each section's symbols, by offset
  std::map<uint64_t, size_t> addresses_;                   // symbols by address
  std::map<uint64_t, Label> labels_;                       // in the section being printed
  std::optional<std::pair<int64_t, uint64_t>> high_part_;  // the last addtpc's register and value
  std::map<std::pair<uint32_t, uint64_t>, std::string> references_;  // directives, by place
  std::unordered_set<std::string> taken_;
  size_t renamed_ = 0;
  std::string text_;
};

}  // namespace

std::string disassemble(const elf::Object& object) { return Listing(object).text(); }

std::string disassemble(const elf::Image& image) {
  elf::Object object;
  object.linked = true;
  object.requirements = image.requirements;
  object.references = image.references;
  for (const elf::Image::Segment& segment : image.segments) {
    elf::Section& section = object.sections.emplace_back();
    section.executable = segment.executable;
    section.writable = !segment.executable;
    section.name = fmt::format("{}.{:x}", segment.executable ? ".text" : ".data", segment.address);
    section.address = segment.address;
    section.size = segment.size;
    section.bytes = segment.bytes;
    section.bytes.resize(segment.size);
    const auto add = [&](const elf::Image::Symbol& symbol) {
      const uint64_t offset = symbol.address - segment.address;
      if (offset >= segment.size) return;
      const auto index = static_cast<uint32_t>(object.sections.size() - 1);
      const bool declared = symbol.declared != elf::Declaration{};
      object.symbols.push_back(
          {symbol.name, index, offset, declared || symbol.object ? symbol.size : 0});
      object.symbols.back().declared = symbol.declared;
      if (symbol.object) object.symbols.back().type = elf::Symbol::Type::kObject;
    };
    for (const elf::Image::Symbol& symbol : image.symbols) add(symbol);
    if (image.find(elf::kEntrySymbol) == nullptr)
      add({std::string(elf::kEntrySymbol), image.entry});
  }
  return disassemble(object);
}

std::string disassemble_elf(std::string_view bytes, const std::string& file_name) {
  const elf::Object object = elf::read_elf(bytes, file_name);
  const bool stripped = object.linked && object.sections.empty();
  return stripped ? disassemble(elf::load(bytes, file_name)) : disassemble(object);
}

}  // namespace pto::as
