// Any bytes are refused, or can be listed, linked and loaded. Those that are no ELF file are tried
// as the manifest of a raw image.

#include <algorithm>

#include "sw/asm/disassemble.hpp"
#include "sw/elf/bytes.hpp"
#include "sw/elf/identity.hpp"
#include "sw/elf/raw.hpp"
#include "tb/verify/fuzz/program.hpp"
#include "tb/verify/fuzz/target.hpp"

namespace pto::fuzz {
namespace {

elf::RawImage small_raw_image() {
  const elf::Object object = assemble_confined("main: C.BSTART.STD RET; x: C.BSTOP", true);
  return elf::make_raw(elf::load(link_alone(object).value(), "seed"));
}

bool check_manifest(std::string_view text) {
  static const std::string kBytes = small_raw_image().bytes;
  const auto image = unless_refused([&] {
    return elf::load_raw({kBytes, std::string(text)}, "input");
  });
  if (image) as::disassemble(*image);
  return image.has_value();
}

// What the linker and the listing index without a check of their own.
void check_object(const elf::Object& object) {
  for (const elf::Symbol& symbol : object.symbols) {
    require(!symbol.in_section() || symbol.section < object.sections.size(),
            "a symbol's section exists");
  }
  for (const elf::Section& section : object.sections) {
    require(section.bytes.size() == (section.zeroed ? 0 : section.size), "a section is whole");
    for (const elf::Relocation& relocation : section.relocations) {
      require(relocation.offset < section.bytes.size() && relocation.symbol < object.symbols.size(),
              "a relocation has a place and a symbol");
    }
    if (!section.executable) continue;
    const std::string text = as::disassemble_bytes(section.bytes);
    require(assemble_confined(text, false).sections.front().bytes == section.bytes,
            "any code disassembles to text for the same bytes", text);
  }
}

bool check_elf(std::string_view file) {
  if (file.starts_with('{')) return check_manifest(file);
  const auto object = unless_refused([&] { return elf::read_elf(file, "input"); });
  if (!object) return false;
  check_object(*object);
  const std::optional<elf::Image> image = load_checked(file);
  if (!is_small(*object) || (image && !is_small(*image))) return true;
  unless_refused([&] { return as::disassemble_elf(file, "input"); });
  if (const auto executable = link_alone(*object)) load_checked(*executable);
  return true;
}

// What the assembly target's longer seeds become: objects, executables, and those without sections.
Strings elf_seeds() {
  constexpr size_t kShortestSource = 48;
  constexpr size_t kSectionCountAt = 60;  // e_shnum
  Strings seeds{small_raw_image().manifest};
  for (const std::string& text : assembly_target().seeds()) {
    if (text.size() < kShortestSource) continue;
    auto object = unless_refused([&] { return assemble_confined(text, true); });
    if (!object) continue;
    std::ranges::fill(object->files, "input.s");  // not the scratch folder's random name
    seeds.push_back(elf::write_elf(*object));
    if (std::optional<std::string> executable = link_alone(*object)) {
      seeds.push_back(*executable);
      seeds.push_back(executable->replace(kSectionCountAt, 2, 2, '\0'));
    }
  }
  std::erase_if(seeds, [](const std::string& seed) { return seed.size() > kMaxInputBytes; });
  return seeds;
}

Strings elf_words() {
  Strings words{"_start", "main", "__stack_top", ".stack", ".debug_line", ".L", "\"symbols\""};
  words.emplace_back(elf::kIdentitySection);
  for (const uint64_t limit : {elf::kMaxProgramBytes, elf::kMaxAddress, elf::kMaxAlignment}) {
    for (const uint64_t value : {limit - 1, limit, -limit})
      elf::append(words.emplace_back(), value);
  }
  return words;
}

}  // namespace

Target elf_target() { return {"elf", check_elf, elf_seeds, elf_words}; }

}  // namespace pto::fuzz
