#include "sw/elf/program_note.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "sw/elf/note.hpp"

namespace pto::elf {
namespace {

constexpr NoteKind kProgramNote{"PTO.program", 1};
constexpr NoteKind kReferenceNote{kProgramNote.owner, 2};
constexpr std::string_view kWhat = "the program's note";

enum Flag : uint8_t { kInput = 1, kHasShape = 2 };

// A symbol is identified by its name, value and size, because strip renumbers the symbol table.
using Key = std::tuple<std::string_view, uint64_t, uint64_t>;

Key key_of(const Object& object, const Symbol& symbol) {
  return {symbol.name, object.sections[symbol.section].address + symbol.value, symbol.size};
}

void append_declaration(std::string& out, const Declaration& declared) {
  if (declared.type) out += info(*declared.type).name;
  out += '\0';
  out += static_cast<char>((declared.input ? kInput : 0) | (declared.shape ? kHasShape : 0));
  if (!declared.shape) return;
  append(out, static_cast<uint8_t>(declared.shape->size()));
  for (const uint64_t extent : *declared.shape) append(out, extent);
}

Declaration read_declaration(ByteReader& in, std::string_view symbol) {
  Declaration declared;
  if (const std::string_view type = in.read_string(kWhat); !type.empty()) {
    declared.type = isa::from_name<isa::DataType>(type);
    if (!declared.type) in.fail(fmt::format("corrupt: '{}' has an unknown type", symbol));
  }
  const auto flags = in.read<uint8_t>(kWhat);
  if ((flags & ~(kInput | kHasShape)) != 0) {
    in.fail(fmt::format("corrupt: '{}' has the flags {:#x}", symbol, flags));
  }
  declared.input = (flags & kInput) != 0;
  if ((flags & kHasShape) == 0) return declared;
  for (uint64_t& extent : declared.shape.emplace(in.read<uint8_t>(kWhat))) {
    extent = in.read<uint64_t>(kWhat);
  }
  return declared;
}

// Gives the place in the file to an error from `check`.
template <typename Check>
void check_at(const ByteReader& place, const Check& check) {
  try {
    check();
  } catch (const InputError& error) {
    place.fail(fmt::format("corrupt: {}", error.what()));
  }
}

void read_requirements(ByteReader& in, Object& object) {
  const ByteReader start = in;
  const auto numbers = in.read<std::array<uint64_t, 5>>(kWhat);
  check_at(start, [&] {
    object.requirements =
        make_requirements(numbers[0], numbers[1], numbers[2], numbers[3], numbers[4]);
  });
}

void read_declarations(ByteReader& in, Object& object) {
  std::multimap<Key, Symbol*> undeclared;
  for (Symbol& symbol : object.symbols) {
    if (symbol.in_section()) undeclared.emplace(key_of(object, symbol), &symbol);
  }
  while (!in.empty()) {
    const ByteReader start = in;
    const std::string_view name = in.read_string(kWhat);
    const auto [value, size] = in.read<std::array<uint64_t, 2>>(kWhat);
    const Key key{name, value, size};
    const Declaration declared = read_declaration(in, name);
    const auto found = undeclared.lower_bound(key);
    if (found == undeclared.end() || found->first != key) {
      // A stripped symbol needs no type, but without an input the program would run on zeros.
      if (!declared.input) continue;
      start.fail(fmt::format("stripped or corrupt: the input '{}' has no symbol", name));
    }
    Symbol& symbol = *found->second;
    undeclared.erase(found);
    check_at(start, [&] {
      check_declaration(declared, name, symbol.size);
      check_within(symbol, object.sections[symbol.section]);
    });
    symbol.declared = declared;
  }
}

// An object names each target, because strip renumbers the symbol table.
std::string write_references(const Object& object) {
  std::string out;
  for (const Reference& reference : object.references) {
    append(out, reference.kind);
    append(out, reference.address);
    if (object.linked) {
      append(out, reference.target);
      continue;
    }
    append(out, reference.section);
    if (reference.kind != Reference::Kind::kDistance) out += object.symbols[reference.target].name;
    out += '\0';
  }
  return out.empty() ? out : write_note(kReferenceNote, out);
}

void read_references(ByteReader& in, Object& object) {
  std::map<std::string_view, size_t> indices;
  for (const Symbol& symbol : object.symbols) {
    indices.emplace(symbol.name, &symbol - object.symbols.data());
  }
  while (!in.empty()) {
    Reference reference{in.read<Reference::Kind>(kWhat), in.read<uint64_t>(kWhat)};
    if (reference.kind > Reference::Kind::kAccess) in.fail("corrupt: an unknown kind of reference");
    if (object.linked) {
      reference.target = in.read<uint64_t>(kWhat);
      if (std::max(reference.address, reference.target) > kMaxAddress) {
        in.fail("corrupt: a reference is beyond the last address");
      }
    } else {
      reference.section = in.read<uint32_t>(kWhat);
      if (reference.section >= object.sections.size() ||
          reference.address > object.sections[reference.section].size) {
        in.fail("corrupt: a reference is outside its section");
      }
      const auto target = indices.find(in.read_string(kWhat));
      if (reference.kind != Reference::Kind::kDistance) {
        if (target == indices.end()) continue;  // stripped
        reference.target = target->second;
      }
    }
    object.references.push_back(reference);
  }
}

}  // namespace

std::string write_program_note(const Object& object) {
  std::multimap<Key, const Declaration*> sorted;
  for (const Symbol& symbol : object.symbols) {
    if (!symbol.in_section() || symbol.declared == Declaration{}) continue;
    sorted.emplace(key_of(object, symbol), &symbol.declared);
  }
  std::string declarations;
  for (const auto& [key, declared] : sorted) {
    const auto& [name, value, size] = key;
    declarations.append(name).push_back('\0');
    append(declarations, std::array{value, size});
    append_declaration(declarations, *declared);
  }
  const Requirements& required = object.requirements;
  const std::string references = write_references(object);
  if (declarations.empty() && references.empty() && required == Requirements{}) return {};
  std::string description;
  append(description,
         std::array<uint64_t, 5>{required.pes, required.hand_bytes, required.shared_bytes,
                                 required.max_cycles, required.nv_clear});
  return write_note(kProgramNote, description + declarations) + references;
}

void read_program_note(ByteReader notes, Object& object) {
  std::vector<ByteReader> found = read_notes(notes, kProgramNote);
  if (found.size() != 1) {
    notes.fail(fmt::format("corrupt: {} should hold one note of type {} from {}", kProgramSection,
                           kProgramNote.type, kProgramNote.owner));
  }
  read_requirements(found.front(), object);
  read_declarations(found.front(), object);
  for (ByteReader& note : read_notes(notes, kReferenceNote)) read_references(note, object);
}

void check_within(const Symbol& symbol, const Section& section) {
  if (symbol.value <= section.size && symbol.size <= section.size - symbol.value) return;
  throw InputError(fmt::format("the {} bytes of '{}' do not all lie in {}", symbol.size,
                               symbol.name, section.name));
}

}  // namespace pto::elf
