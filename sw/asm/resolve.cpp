// Builds the symbol table, and turns each fixup into final bytes or a relocation.

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "sw/asm/cursor.hpp"
#include "sw/asm/draft.hpp"
#include "sw/asm/high_parts.hpp"
#include "sw/elf/immediate.hpp"
#include "sw/elf/program_note.hpp"
#include "sw/elf/relocation.hpp"

namespace pto::as {
namespace {

using elf::RelocationType;
using Binding = elf::Symbol::Binding;

bool is_private(const Symbol& symbol) { return symbol.name.starts_with(elf::kPrivatePrefix); }

bool is_empty_array(const Symbol& symbol) {
  const auto& shape = symbol.declared.shape;
  return shape && std::ranges::count(*shape, uint64_t{0}) != 0;
}

class Resolver {
 public:
  Resolver(Draft& draft, std::vector<Problem>& problems) : draft_(draft), problems_(problems) {}

  elf::Object resolve() {
    object_.name = draft_.name;
    object_.files = draft_.files;
    object_.requirements = draft_.requirements;
    for (OpenSection& section : draft_.sections) object_.sections.push_back(section.close());
    for (size_t i = 0; i < draft_.symbols.size(); ++i) {
      const auto id = static_cast<SymbolId>(i);
      const Symbol& symbol = draft_.symbols[id];
      const bool listed = symbol.binding || (symbol.defined() && !is_private(symbol));
      if (listed) attempt(symbol.place, [&] { list(id); });
    }
    size_data_labels();
    for (size_t i = 0; i < draft_.symbols.size(); ++i) {
      const auto id = static_cast<SymbolId>(i);
      attempt(draft_.symbols[id].declared_at, [&] { declare(id); });
    }
    for (const Fixup& fixup : draft_.fixups) {
      if (fixup.type != RelocationType::kPcHigh) continue;
      attempt(fixup.place,
              [&] { high_parts_.add(draft_, fixup, evaluate(fixup.value, fixup.place)); });
    }
    for (const Fixup& fixup : draft_.fixups) attempt(fixup.place, [&] { settle(fixup); });
    for (const OpenReference& reference : draft_.references) {
      attempt(reference.place, [&] { add_reference(reference.position, reference.buffer); });
    }
    if (problems_.empty()) high_parts_.check_all_completed(problems_);
    return std::move(object_);
  }

 private:
  template <typename Step>
  void attempt(Place place, const Step& step) {
    try {
      if (problems_.size() < kMaxProblems) step();
    } catch (const InputError& error) {
      problems_.emplace_back(place, error.what());
    }
  }

  [[nodiscard]] Value evaluate(Expr expr, Place place) const {
    return draft_.symbols.evaluate(expr, draft_.sections, place);
  }

  // Puts a symbol in the object's table, unless it is only another name for an undefined one.
  void list(SymbolId id) {
    const Symbol& symbol = draft_.symbols[id];
    const Value value = evaluate(symbol.current, symbol.place);
    const Value size = evaluate(symbol.size, symbol.place);
    if (size.base || size.addend < 0) {
      throw InputError(fmt::format("the size of '{}' is not a count of bytes", symbol.name));
    }
    elf::Symbol entry{
        symbol.name,
        value.base ? elf::Symbol::kUndefined : elf::Symbol::kAbsolute,
        static_cast<uint64_t>(value.addend),
        static_cast<uint64_t>(size.addend),
        symbol.binding.value_or(symbol.defined() ? Binding::kLocal : Binding::kGlobal),
        symbol.type.value_or(elf::Symbol::Type::kNone)};
    if (value.base) {
      const Symbol& base = draft_.symbols[*value.base];
      if (base.position) {
        entry.section = base.position->section;
        entry.value += draft_.address_of(*base.position);
        // Every data label gets a size in the end, so the type tells which sizes were stated.
        if (!symbol.type && entry.size != 0 && !object_.sections[entry.section].executable) {
          entry.type = elf::Symbol::Type::kObject;
        }
      } else if (*value.base != id && entry.binding == Binding::kLocal) {
        return;
      } else if (*value.base != id || entry.binding == Binding::kLocal) {
        throw InputError(fmt::format("'{}' is not defined in this file", base.name));
      }
    }
    index_.emplace(id, object_.symbols.size());
    object_.symbols.push_back(std::move(entry));
  }

  // A host that fills or reads an array needs its extent. Without .size, that runs to the next
  // label, less any padding before it.
  void size_data_labels() {
    std::multimap<std::pair<uint32_t, uint64_t>, elf::Symbol*> labels;
    for (const auto& [id, index] : index_) {
      elf::Symbol& symbol = object_.symbols[index];
      if (!draft_.symbols[id].position || object_.sections[symbol.section].executable) continue;
      labels.emplace(std::pair(symbol.section, symbol.value), &symbol);
    }
    for (const auto& [where, symbol] : labels) {
      if (symbol->size != 0 || is_empty_array(*draft_.symbols.find(symbol->name))) continue;
      const auto next = labels.upper_bound(where);
      const bool last = next == labels.end() || next->first.first != symbol->section;
      auto end =
          static_cast<uint32_t>(last ? object_.sections[symbol->section].size : next->first.second);
      const auto& padded = draft_.sections[symbol->section].padded;
      while (end > symbol->value && padded.contains(end)) end = padded.at(end);
      symbol->size = end - std::min<uint64_t>(end, symbol->value);
    }
  }

  void declare(SymbolId id) {
    const Symbol& symbol = draft_.symbols[id];
    if (symbol.declared == elf::Declaration{}) return;
    if (is_private(symbol)) {
      throw InputError(
          fmt::format("'{}' cannot be declared: no executable keeps a name that "
                      "begins with {}",
                      symbol.name, elf::kPrivatePrefix));
    }
    const auto index = index_.find(id);
    if (index == index_.end() || !object_.symbols[index->second].in_section()) {
      throw InputError(
          fmt::format("'{}' is declared, but is not a label in this file", symbol.name));
    }
    elf::Symbol& entry = object_.symbols[index->second];
    const elf::Section& section = object_.sections[entry.section];
    // An alias, and a label among code, have no extent of their own.
    if (entry.size == 0 && (!symbol.position || section.executable)) {
      entry.size = elf::bytes_of(symbol.declared, symbol.name).value_or(0);
    }
    elf::check_declaration(symbol.declared, symbol.name, entry.size);
    elf::check_within(entry, section);
    entry.declared = symbol.declared;
  }

  uint32_t index_of(SymbolId id) {
    const Symbol& symbol = draft_.symbols[id];
    if (!symbol.defined() && is_private(symbol) && !symbol.binding) {
      // The label 1: is .L1$n inside.
      const size_t start = elf::kPrivatePrefix.size();
      const size_t mark = symbol.name.find('$');
      const bool numbered = mark != std::string::npos && is_digit(symbol.name[start]);
      throw InputError(numbered ? fmt::format("no label {}: comes after this",
                                              symbol.name.substr(start, mark - start))
                                : fmt::format("the label '{}' is not defined", symbol.name));
    }
    if (!index_.contains(id)) list(id);
    return index_.at(id);
  }

  // A symbol for what has none: the place of a high part, or a bare address.
  uint32_t add_private(uint32_t section, uint64_t value) {
    const SymbolId id = draft_.symbols.fresh();
    object_.symbols.push_back({draft_.symbols[id].name, section, value});
    return static_cast<uint32_t>(object_.symbols.size() - 1);
  }

  void add_reference(Position position, std::optional<SymbolId> buffer) {
    using Kind = elf::Reference::Kind;
    if (buffer && is_private(draft_.symbols[*buffer])) {
      throw InputError(fmt::format("a buffer's name cannot begin with {}", elf::kPrivatePrefix));
    }
    if (buffer && !draft_.symbols[*buffer].position && draft_.symbols[*buffer].defined() &&
        !index_.contains(*buffer)) {
      throw InputError("this is another name for an undefined symbol; give that symbol");
    }
    object_.references.push_back({buffer ? Kind::kAccess : Kind::kDistance,
                                  draft_.address_of(position), buffer ? index_of(*buffer) : 0,
                                  position.section});
  }

  void settle(const Fixup& fixup) {
    const uint32_t section = fixup.position.section;
    const uint64_t address = draft_.address_of(fixup.position);
    const std::span bytes = std::span(object_.sections[section].bytes).subspan(address);
    const auto put = [&](const isa::Instruction& instruction) {
      std::memcpy(bytes.data(), &instruction.word, instruction.bytes);
    };
    const auto defer = [&](uint32_t symbol, int64_t addend) {
      put(fixup.instruction);
      object_.sections[section].relocations.push_back({address, fixup.type, symbol, addend});
    };
    Value value = evaluate(fixup.value, fixup.place);
    uint64_t pc = address;
    if (fixup.type == RelocationType::kPcLow) {
      const HighParts::Part* const high =
          high_parts_.complete(draft_, fixup, value, object_.sections[section].bytes);
      if (high == nullptr) {
        throw InputError("no addtpc before this has a %tpcrel_hi of the same value, or this label");
      }
      value = high->value;
      pc = draft_.address_of(high->fixup->position);
    }
    if (value.distance) add_reference(fixup.position, std::nullopt);
    const bool is_datum = elf::data_bytes(fixup.type) != 0;
    const bool is_part = fixup.type >= RelocationType::kPcHigh;
    const bool relative = is_part || (!is_datum && elf::counts_from_pc(fixup.instruction.form));
    const std::optional<uint64_t> nearby = draft_.address_in(section, value);
    const auto number = static_cast<uint64_t>(value.addend);

    if (relative && nearby) {
      put(elf::relocated(fixup.type, fixup.instruction, *nearby, pc));
    } else if (fixup.type == RelocationType::kPcLow) {
      defer(add_private(section, pc), 0);
    } else if (value.base) {
      defer(index_of(*value.base), value.addend);
    } else if (is_part) {
      defer(add_private(elf::Symbol::kAbsolute, number), 0);
    } else if (is_datum) {
      elf::apply(fixup.type, bytes, number, pc);
    } else {
      put(with_number(fixup.instruction, fixup.type, value.addend));
    }
  }

  Draft& draft_;
  std::vector<Problem>& problems_;
  HighParts high_parts_;
  std::unordered_map<SymbolId, uint32_t> index_;
  elf::Object object_;
};

}  // namespace

isa::Instruction with_number(const isa::Instruction& instruction, RelocationType type,
                             int64_t number) {
  if (type == RelocationType::kImmediate) return elf::with_immediate(instruction, number);
  return elf::relocated(type, instruction, static_cast<uint64_t>(number), 0);
}

elf::Object resolve(Draft& draft, std::vector<Problem>& problems) {
  return Resolver(draft, problems).resolve();
}

}  // namespace pto::as
