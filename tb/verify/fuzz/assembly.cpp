// Any text is refused with a place, or gives an object that survives its file and its listing.

#include <set>

#include "sw/asm/assemble.hpp"
#include "sw/asm/disassemble.hpp"
#include "sw/asm/instructions.hpp"
#include "sw/base/file.hpp"
#include "sw/elf/raw.hpp"
#include "tb/verify/fuzz/program.hpp"
#include "tb/verify/fuzz/target.hpp"

namespace pto::fuzz {
namespace {

using Contents = std::vector<std::tuple<std::string, uint64_t, std::string>>;

// A listing leaves out the sections that hold nothing.
Contents contents_of(const elf::Object& object) {
  Contents contents;
  for (const elf::Section& section : object.sections) {
    if (section.size != 0) contents.emplace_back(section.name, section.size, section.bytes);
  }
  return contents;
}

using Start = std::optional<std::tuple<uint64_t, uint64_t, std::string>>;

// The entry, the stack and the memory that an executable begins with, if it links and loads.
Start start_of(const std::optional<std::string>& executable) {
  const auto image = executable ? load_checked(*executable) : std::nullopt;
  if (!image) return std::nullopt;
  return {{image->entry, image->stack_pointer, elf::make_raw(*image).bytes}};
}

void check_listings(const std::string& file, const elf::Object& object) {
  const std::string listing = as::disassemble_elf(file, "input.o");
  const elf::Object again = assemble_confined(listing, false);
  require(contents_of(again) == contents_of(object), "a listing gives the same bytes", listing);

  const std::optional<std::string> executable = link_alone(object);
  const Start start = start_of(executable);
  if (!start) return;
  require(start_of(link_alone(again)) == start, "a listing links to the same image", listing);
  const std::string linked = as::disassemble_elf(*executable, "input.elf");
  require(start_of(link_alone(assemble_confined(linked, false))) == start,
          "an executable's listing links to the same image", linked);
}

bool check_assembly(std::string_view text) {
  elf::Object object;
  try {
    object = assemble_confined(text, true);
  } catch (const InputError& error) {
    require(std::string_view(error.what()).find("input.s:") != std::string_view::npos,
            "a refusal names the place", error.what());
    return false;
  }
  as::hex_listing(object);
  const std::string file = elf::write_elf(object);
  const elf::Object read = elf::read_elf(file, "input.o");
  require(contents_of(read) == contents_of(object) && elf::write_elf(read) == file,
          "an object reads back as it was written");
  if (is_small(object)) check_listings(file, read);
  return true;
}

// What a file has between pairs of marks.
Strings quoted_in(std::string_view file, std::string_view mark) {
  const Strings parts = split(read_file(std::filesystem::path(PTO_ROOT) / file), mark);
  Strings quoted;
  for (size_t i = 1; i < parts.size(); i += 2) quoted.push_back(parts[i]);
  return quoted;
}

// The strings of the toolchain's tests, many of which are assembly.
void add_test_sources(std::set<std::string>& seeds) {
  for (const auto& file : files_in("tb/tests/sw/toolchain", ".cpp")) {
    const std::string text = read_file(file);
    for (const std::string& part : split(text, "R\"(")) seeds.insert(split(part, ")\"").front());
    for (const std::string& part : split(text, "_of(\"")) {
      std::string lines;
      for (const std::string& line : split(split(part, "\")").front(), "\\n")) lines += line + '\n';
      seeds.insert("main: " + lines);
    }
  }
}

Strings assembly_seeds() {
  std::set<std::string> seeds;
  add_test_sources(seeds);
  for (const auto& file : files_in("sw/kernels", ".s")) seeds.insert(read_file(file));
  for (const std::string& example : quoted_in("docs/assembler.md", "`")) seeds.insert(example);
  for (const isa::FormInfo& row : isa::rows<isa::Form>()) {
    const isa::Instruction instruction = as::make(row.id);
    if (instruction.legal()) seeds.insert("main: " + as::to_text(instruction) + '\n');
  }
  std::erase_if(seeds, [](const std::string& seed) { return seed.size() > kMaxInputBytes; });
  return {seeds.begin(), seeds.end()};
}

Strings assembly_words() {
  Strings words = quoted_in("docs/assembler.md", "`");
  words.insert(words.end(), {"\n", "\nmain:", "\n_start:", "\nx:", " x", " x, ", "\n1:", " . + ",
                             "1 << 63", "1 << 48", "4096", "\\000", " \"common.inc\"",
                             " \"tiles.inc\"", " \"self.s\"", " \"w.bin\"", ", @nobits"});
  for (const std::string& word : Strings(words)) {
    if (word.starts_with('.')) words.push_back('\n' + word + ' ');
  }
  for (const auto& row : isa::rows<isa::TileOp>()) words.emplace_back(row.name);
  for (const auto& row : isa::rows<isa::DataType>()) words.emplace_back(row.name);
  return words;
}

}  // namespace

Target assembly_target() { return {"assembly", check_assembly, assembly_seeds, assembly_words}; }

}  // namespace pto::fuzz
