#include "sw/elf/link.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <unordered_map>

#include "sw/elf/bytes.hpp"
#include "sw/elf/relocation.hpp"

namespace pto::elf {
namespace {

// A store to a page that holds cached code makes the core fetch that code again.
constexpr uint64_t kPageBytes = 4096;
constexpr uint64_t kCodeAlignment = 2;
constexpr uint64_t kDataAlignment = 8;

enum Output : uint32_t { kText, kReadOnly, kData, kZeroed, kStack };
constexpr std::array<std::string_view, 5> kOutputNames{".text", ".rodata", ".data", ".bss",
                                                       kStackSection};

Output output_of(const Section& section) {
  if (section.executable) return kText;
  if (section.zeroed) return kZeroed;
  return section.writable ? kData : kReadOnly;
}

class Linker {
 public:
  Linker(std::span<const Object> objects, const LinkOptions& options) : options_(options) {
    for (const Object& object : objects) {
      if (object.linked) fail(object.name, "it is an executable already; link objects");
      inputs_.push_back({&object, {}});
    }
  }

  Object link() {
    result_.linked = true;
    make_sections();
    for (Input& input : inputs_) place(input);
    assign_addresses();
    for (const Input& input : inputs_) define_symbols(input);
    check_input_names();
    merge_requirements();
    find_entry();
    for (const Input& input : inputs_) {
      for (uint32_t i = 0; i < input.offsets.size(); ++i) relocate(input, i);
      place_references(input);
    }
    if (!errors_.empty()) throw InputError(errors_);
    return std::move(result_);
  }

 private:
  struct Input {
    const Object* object;
    std::vector<uint64_t> offsets;  // of each section in its output section
  };

  struct Global {
    size_t index;  // in the result
    std::string_view owner;
  };

  [[noreturn]] static void fail(std::string_view place, std::string_view cause) {
    throw InputError(fmt::format("{}: error: {}", place, cause));
  }

  void report(std::string_view place, std::string_view cause) {
    errors_ += fmt::format("{}{}: error: {}", errors_.empty() ? "" : "\n", place, cause);
  }

  void make_sections() {
    for (uint32_t output = kText; output <= kStack; ++output) {
      Section& section = result_.sections.emplace_back();
      section.name = kOutputNames[output];
      section.executable = output == kText;
      section.writable = output >= kData;
      section.zeroed = output >= kZeroed;
      section.alignment = output == kText ? kCodeAlignment : kDataAlignment;
    }
    if (options_.base > kMaxAddress / 2) {
      fail("--base", fmt::format("the limit is {:#x}", kMaxAddress / 2));
    }
    Section& stack = result_.sections[kStack];
    stack.alignment = kStackAlignment;
    grow(stack, options_.stack_bytes, "--stack");
    stack.size = align_up(stack.size, kStackAlignment);
    globals_[kStackSymbol] = {0, "the linker"};
    result_.symbols.push_back(
        {std::string(kStackSymbol), kStack, stack.size, 0, Symbol::Binding::kGlobal});
  }

  void grow(Section& section, uint64_t bytes, std::string_view owner) {
    if (bytes > kMaxProgramBytes - total_bytes_) {
      fail(owner, fmt::format("the program grows past the limit of {} bytes", kMaxProgramBytes));
    }
    total_bytes_ += bytes;
    section.size += bytes;
  }

  void place(Input& input) {
    const Object& object = *input.object;
    const auto first_file = static_cast<uint32_t>(result_.files.size());
    result_.files.insert(result_.files.end(), object.files.begin(), object.files.end());
    result_.sources.insert(result_.sources.end(), object.sources.begin(), object.sources.end());
    for (const Section& section : object.sections) {
      Section& output = result_.sections[output_of(section)];
      const uint64_t least = section.executable ? kCodeAlignment : kDataAlignment;
      const uint64_t alignment = section.size == 0 ? 1 : std::max(section.alignment, least);
      const uint64_t offset = align_up(output.size, alignment);
      grow(output, offset - output.size + section.size, object.name);
      output.alignment = std::max(output.alignment, alignment);
      input.offsets.push_back(offset);
      if (output.zeroed) continue;
      output.bytes.resize(offset);
      output.bytes += section.bytes;
      if (section.lines.empty() && !output.lines.empty()) output.lines.push_back({offset, 0, 0});
      for (const Image::Line& row : section.lines) {
        output.lines.push_back({offset + row.address, first_file + row.file, row.line});
      }
    }
  }

  void assign_addresses() {
    uint64_t next = options_.base;
    for (Section& section : result_.sections) {
      section.address = align_up(next, section.alignment);
      next = align_up(section.address + section.size, section.executable ? kPageBytes : 1);
    }
  }

  [[nodiscard]] static Symbol placed(const Input& input, Symbol symbol) {
    if (!symbol.in_section()) return symbol;
    symbol.value += input.offsets[symbol.section];
    symbol.section = output_of(input.object->sections[symbol.section]);
    return symbol;
  }

  [[nodiscard]] uint64_t address_of(const Symbol& symbol) const {
    return symbol.value + (symbol.in_section() ? result_.sections[symbol.section].address : 0);
  }

  void define_symbols(const Input& input) {
    const std::string& owner = input.object->name;
    for (const Symbol& symbol : input.object->symbols) {
      if (symbol.section == Symbol::kUndefined) continue;
      if (symbol.binding == Symbol::Binding::kLocal) {
        if (symbol.name.empty() || symbol.name.starts_with(kPrivatePrefix)) continue;
        result_.symbols.push_back(placed(input, symbol));
        continue;
      }
      const auto [found, fresh] =
          globals_.try_emplace(symbol.name, Global{result_.symbols.size(), owner});
      Global& global = found->second;
      if (fresh) {
        result_.symbols.push_back(placed(input, symbol));
      } else if (symbol.binding == Symbol::Binding::kWeak) {
        continue;
      } else if (result_.symbols[global.index].binding == Symbol::Binding::kWeak) {
        result_.symbols[global.index] = placed(input, symbol);
        global.owner = owner;
      } else {
        report(owner, fmt::format("duplicate symbol '{}', which {} defines too", symbol.name,
                                  global.owner));
      }
    }
  }

  // The host fills an input by name, and a name means the global symbol if there is one.
  void check_input_names() {
    std::unordered_map<std::string_view, size_t> uses;
    for (const Symbol& symbol : result_.symbols) uses[symbol.name] += symbol.in_section() ? 1 : 0;
    for (const Input& input : inputs_) {
      for (const Symbol& symbol : input.object->symbols) {
        const bool local = symbol.binding == Symbol::Binding::kLocal;
        if (!local || !symbol.declared.input || uses[symbol.name] < 2) continue;
        report(input.object->name,
               fmt::format("the input '{}' has the name of a symbol in another object, so the host "
                           "could not fill it; rename one of them",
                           symbol.name));
      }
    }
  }

  void merge_requirements() {
    std::string_view pes_owner;
    for (const Input& input : inputs_) {
      const Object& object = *input.object;
      if (result_.requirements.pes == 0) pes_owner = object.name;
      try {
        result_.requirements = merged(result_.requirements, object.requirements);
      } catch (const InputError& error) {
        report(object.name, fmt::format("its {} of {}", error.what(), pes_owner));
      }
    }
  }

  void find_entry() {
    const auto found = globals_.find(kEntrySymbol);
    if (found == globals_.end()) {
      return report(inputs_.empty() ? "ld" : inputs_.front().object->name,
                    "undefined symbol '_start'; define it, or a 'main' for it to call");
    }
    const Symbol& entry = result_.symbols[found->second.index];
    if (entry.section != kText) report(found->second.owner, "'_start' is not in a section of code");
    result_.entry = address_of(entry);
  }

  // A weak symbol that nothing defines is zero.
  [[nodiscard]] std::optional<Symbol> definition_of(const Input& input, uint64_t index) const {
    const Symbol& symbol = input.object->symbols[index];
    if (symbol.binding == Symbol::Binding::kLocal && symbol.section != Symbol::kUndefined) {
      return placed(input, symbol);
    }
    const auto found = globals_.find(symbol.name);
    if (found != globals_.end()) return result_.symbols[found->second.index];
    if (symbol.binding == Symbol::Binding::kWeak) return Symbol{};
    return std::nullopt;
  }

  // A private or empty label may mark the end of one buffer at the start of the next, so it names
  // neither.
  void add_reference(Reference::Kind kind, uint64_t address, const Symbol& target) {
    if (target.section == kText) return;
    const bool names_data = target.in_section() && target.size != 0 &&
                            !target.name.starts_with(kPrivatePrefix) &&
                            address_of(target) <= kMaxAddress;
    result_.references.push_back(names_data ? Reference{kind, address, address_of(target)}
                                            : Reference{Reference::Kind::kDistance, address});
  }

  void place_references(const Input& input) {
    const Object& object = *input.object;
    for (const Reference& reference : object.references) {
      const Section& section = object.sections[reference.section];
      const uint64_t address = result_.sections[output_of(section)].address +
                               input.offsets[reference.section] + reference.address;
      if (reference.kind == Reference::Kind::kDistance) {
        result_.references.push_back({reference.kind, address});
      } else if (const std::optional<Symbol> target = definition_of(input, reference.target)) {
        add_reference(reference.kind, address, *target);
      } else if (const std::string& name = object.symbols[reference.target].name;
                 undefined_.emplace(&object, name).second) {
        report(place_of(object, section, reference.address),
               fmt::format("undefined symbol '{}'", name));
      }
    }
  }

  [[nodiscard]] static std::string place_of(const Object& object, const Section& section,
                                            uint64_t offset) {
    std::string exact = fmt::format("{}({}+{:#x})", object.name, section.name, offset);
    const auto after = std::ranges::upper_bound(section.lines, offset, {}, &Image::Line::address);
    if (after == section.lines.begin() || after[-1].line == 0) return exact;
    return fmt::format("{}:{}: {}", object.files[after[-1].file], after[-1].line, exact);
  }

  [[nodiscard]] std::string advice_for(std::string_view name) const {
    const bool local =
        std::ranges::find(result_.symbols, name, &Symbol::name) != result_.symbols.end();
    return local ? fmt::format("; another object has it, but without .globl {}", name) : "";
  }

  void relocate(const Input& input, uint32_t index) {
    const Object& object = *input.object;
    const Section& section = object.sections[index];
    Section& output = result_.sections[output_of(section)];
    const uint64_t start = input.offsets[index];
    for (const Relocation& relocation : section.relocations) {
      const auto place = [&] { return place_of(object, section, relocation.offset); };
      // The low part is that of the distance which its high part's instruction began.
      const Relocation* origin = &relocation;
      if (relocation.type == RelocationType::kPcLow) origin = high_part(object, index, relocation);
      if (origin == nullptr) {
        report(place(), "this %tpcrel_lo has no %tpcrel_hi");
        continue;
      }
      const std::string& name = object.symbols[origin->symbol].name;
      const std::optional<Symbol> target = definition_of(input, origin->symbol);
      if (!target) {
        if (!undefined_.emplace(&object, name).second) continue;
        const bool first = undefined_.size() <= kMaxAdvice;
        report(place(),
               fmt::format("undefined symbol '{}'{}", name, first ? advice_for(name) : ""));
        continue;
      }
      if (relocation.type != RelocationType::kHigh && relocation.type != RelocationType::kPcHigh) {
        add_reference(Reference::Kind::kAddress, output.address + start + relocation.offset,
                      *target);
      }
      const auto bytes = std::span(output.bytes).subspan(start, section.size);
      try {
        apply(relocation.type, bytes.subspan(relocation.offset),
              address_of(*target) + static_cast<uint64_t>(origin->addend),
              output.address + start + origin->offset);
      } catch (const InputError& error) {
        report(place(), fmt::format("the relocation to '{}' fails: {}", name, error.what()));
      }
    }
  }

  static constexpr size_t kMaxAdvice = 100;  // each costs a search of all symbols

  LinkOptions options_;
  std::vector<Input> inputs_;
  std::unordered_map<std::string_view, Global> globals_;
  std::set<std::pair<const Object*, std::string_view>> undefined_;
  uint64_t total_bytes_ = 0;
  std::string errors_;
  Object result_;
};

}  // namespace

Object link(std::span<const Object> objects, const LinkOptions& options) {
  return Linker(objects, options).link();
}

}  // namespace pto::elf
