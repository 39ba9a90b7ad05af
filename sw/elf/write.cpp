// An Object as an ELF64 file: header, program headers, contents, section headers.

#include <elf.h>

#include <algorithm>

#include "sw/elf/bytes.hpp"
#include "sw/elf/dwarf.hpp"
#include "sw/elf/identity.hpp"
#include "sw/elf/note.hpp"
#include "sw/elf/object.hpp"
#include "sw/elf/program_note.hpp"

namespace pto::elf {
namespace {

// The loader copies segments and maps none, so the file need not be padded to their alignment.
constexpr uint64_t kMaxFileAlignment = 16;

uint32_t add_string(std::string& table, std::string_view text) {
  const auto offset = static_cast<uint32_t>(table.size());
  table.append(text).push_back('\0');
  return offset;
}

class Writer {
 public:
  explicit Writer(const Object& object) : object_(object) {}

  std::string write() {
    const auto loaded = std::ranges::count_if(object_.sections, &Section::size);
    const std::string program_note = write_program_note(object_);
    const size_t notes = program_note.empty() ? 1 : 2;
    const size_t segments = object_.linked ? static_cast<size_t>(loaded) + notes : 0;
    file_.resize(sizeof(Elf64_Ehdr) + segments * sizeof(Elf64_Phdr));
    for (const Section& section : object_.sections) add_contents(section);
    add_segment(add(kIdentitySection, SHT_NOTE, kNoteAlignment, identity_note()), PT_NOTE);
    if (!program_note.empty()) {
      add_segment(add(kProgramSection, SHT_NOTE, kNoteAlignment, program_note), PT_NOTE);
    }
    add(".debug_line", SHT_PROGBITS, 1, write_line_table(object_));
    if (const std::optional<CompileUnit> unit = write_compile_unit(object_)) {
      add(kInfoSection, SHT_PROGBITS, 1, unit->info);
      add(kAbbreviationSection, SHT_PROGBITS, 1, unit->abbreviations);
    }
    const auto symbol_table = static_cast<uint32_t>(headers_.size());
    add_symbols();
    for (uint32_t i = 0; i < object_.sections.size(); ++i) add_relocations(i, symbol_table);
    add_names();

    file_.resize(align_up(file_.size(), alignof(Elf64_Shdr)));
    std::string front;
    append(front, file_header());
    for (const Elf64_Phdr& segment : segments_) append(front, segment);
    file_.replace(0, front.size(), front);
    for (const Elf64_Shdr& header : headers_) append(file_, header);
    return std::move(file_);
  }

 private:
  Elf64_Shdr& add(std::string_view name, uint32_t type, uint64_t alignment,
                  std::string_view bytes) {
    file_.resize(align_up(file_.size(), std::min(alignment, kMaxFileAlignment)));
    Elf64_Shdr& header = headers_.emplace_back();
    header.sh_name = add_string(section_names_, name);
    header.sh_type = type;
    header.sh_offset = file_.size();
    header.sh_size = bytes.size();
    header.sh_addralign = alignment;
    file_ += bytes;
    return header;
  }

  void add_contents(const Section& section) {
    Elf64_Shdr& header = add(section.name, section.zeroed ? SHT_NOBITS : SHT_PROGBITS,
                             section.alignment, section.bytes);
    header.sh_flags = SHF_ALLOC;
    if (section.writable) header.sh_flags |= SHF_WRITE;
    if (section.executable) header.sh_flags |= SHF_EXECINSTR;
    header.sh_addr = section.address;
    header.sh_size = section.size;
    add_segment(header, PT_LOAD);
  }

  void add_segment(const Elf64_Shdr& section, uint32_t type) {
    if (!object_.linked || section.sh_size == 0) return;
    Elf64_Phdr& segment = segments_.emplace_back();
    segment.p_type = type;
    segment.p_flags = PF_R;
    if (section.sh_flags & SHF_WRITE) segment.p_flags |= PF_W;
    if (section.sh_flags & SHF_EXECINSTR) segment.p_flags |= PF_X;
    segment.p_offset = section.sh_offset;
    segment.p_vaddr = segment.p_paddr = section.sh_addr;
    segment.p_filesz = section.sh_type == SHT_NOBITS ? 0 : section.sh_size;
    segment.p_memsz = type == PT_LOAD ? section.sh_size : 0;
    segment.p_align = std::min(section.sh_addralign, kMaxFileAlignment);
  }

  [[nodiscard]] Elf64_Sym entry_of(const Symbol& symbol, uint32_t name) const {
    Elf64_Sym entry{};
    entry.st_name = name;
    entry.st_info = static_cast<uint8_t>(
        ELF64_ST_INFO(static_cast<unsigned>(symbol.binding), static_cast<unsigned>(symbol.type)));
    entry.st_value = symbol.value;
    entry.st_size = symbol.size;
    if (symbol.section == Symbol::kAbsolute) entry.st_shndx = SHN_ABS;
    if (symbol.in_section()) {
      entry.st_shndx = static_cast<uint16_t>(symbol.section + 1);
      entry.st_value += object_.sections[symbol.section].address;
    }
    return entry;
  }

  void add_symbols() {
    std::string names{'\0'};
    std::string table(sizeof(Elf64_Sym), '\0');
    uint32_t count = 1;
    symbol_index_.resize(object_.symbols.size());
    const auto add_all = [&](bool local) {
      for (size_t i = 0; i < object_.symbols.size(); ++i) {
        const Symbol& symbol = object_.symbols[i];
        if ((symbol.binding == Symbol::Binding::kLocal) != local) continue;
        append(table, entry_of(symbol, add_string(names, symbol.name)));
        symbol_index_[i] = count++;
      }
    };
    add_all(true);
    const uint32_t first_global = count;
    add_all(false);
    Elf64_Shdr& header = add(".symtab", SHT_SYMTAB, alignof(Elf64_Sym), table);
    header.sh_link = static_cast<uint32_t>(headers_.size());
    header.sh_info = first_global;
    header.sh_entsize = sizeof(Elf64_Sym);
    add(".strtab", SHT_STRTAB, 1, names);
  }

  void add_relocations(uint32_t index, uint32_t symbol_table) {
    const Section& section = object_.sections[index];
    if (section.relocations.empty()) return;
    std::string table;
    for (const Relocation& relocation : section.relocations) {
      const uint64_t info =
          ELF64_R_INFO(symbol_index_[relocation.symbol], static_cast<unsigned>(relocation.type));
      append(table, Elf64_Rela{relocation.offset, info, relocation.addend});
    }
    Elf64_Shdr& header = add(".rela" + section.name, SHT_RELA, alignof(Elf64_Rela), table);
    header.sh_flags = SHF_INFO_LINK;
    header.sh_link = symbol_table;
    header.sh_info = index + 1;
    header.sh_entsize = sizeof(Elf64_Rela);
  }

  // This table holds its own name, so its contents follow its header.
  void add_names() {
    Elf64_Shdr& header = add(".shstrtab", SHT_STRTAB, 1, {});
    header.sh_size = section_names_.size();
    file_ += section_names_;
  }

  [[nodiscard]] Elf64_Ehdr file_header() const {
    Elf64_Ehdr header{};
    std::memcpy(header.e_ident, ELFMAG, SELFMAG);
    header.e_ident[EI_CLASS] = ELFCLASS64;
    header.e_ident[EI_DATA] = ELFDATA2LSB;
    header.e_ident[EI_VERSION] = EV_CURRENT;
    header.e_type = object_.linked ? ET_EXEC : ET_REL;
    header.e_machine = kMachine;
    header.e_version = EV_CURRENT;
    header.e_entry = object_.entry;
    header.e_phoff = object_.linked ? sizeof header : 0;
    header.e_shoff = file_.size();
    header.e_ehsize = sizeof header;
    header.e_phentsize = object_.linked ? sizeof(Elf64_Phdr) : 0;
    header.e_phnum = static_cast<uint16_t>(segments_.size());
    header.e_shentsize = sizeof(Elf64_Shdr);
    header.e_shnum = static_cast<uint16_t>(headers_.size());
    header.e_shstrndx = static_cast<uint16_t>(headers_.size() - 1);
    return header;
  }

  const Object& object_;
  std::string file_;
  std::string section_names_{'\0'};
  std::vector<Elf64_Shdr> headers_{Elf64_Shdr{}};
  std::vector<Elf64_Phdr> segments_;
  std::vector<uint32_t> symbol_index_;  // in the file, where local symbols come first
};

}  // namespace

std::string write_elf(const Object& object) { return Writer(object).write(); }

}  // namespace pto::elf
