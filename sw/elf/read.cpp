// An ELF64 file as an Object. Every offset and index is checked here, so that users of an Object
// can rely on them.

#include <elf.h>

#include <algorithm>

#include "sw/base/file_kind.hpp"
#include "sw/elf/bytes.hpp"
#include "sw/elf/dwarf.hpp"
#include "sw/elf/identity.hpp"
#include "sw/elf/object.hpp"
#include "sw/elf/program_note.hpp"

namespace pto::elf {
namespace {

// Names and tables may share bytes of the file, but not so many that reading it takes the square of
// its size. A file without any sharing is read about twice.
constexpr uint64_t kMaxReadFactor = 16;

std::string_view processor_of(uint16_t machine) {
  if (machine == EM_X86_64) return "x86-64";
  if (machine == EM_AARCH64) return "AArch64";
  return machine == EM_RISCV ? "RISC-V" : "another processor";
}

class Reader {
 public:
  Reader(std::string_view bytes, const std::string& file_name) : file_(bytes, file_name) {
    object_.name = file_name;
    read_header();
    headers_ = read_table<Elf64_Shdr>(header_.e_shoff, header_.e_shnum, header_.e_shentsize,
                                      "the table of sections");
    segments_ = read_table<Elf64_Phdr>(header_.e_phoff, header_.e_phnum, header_.e_phentsize,
                                       "the table of segments");
  }

  Object object() {
    check_notes(note(kIdentitySection, 0).value_or(file_.part(0, 0, "a note")), object_.name);
    object_.sources = {object_.name};
    object_.linked = header_.e_type == ET_EXEC;
    object_.entry = header_.e_entry;
    for (const Elf64_Shdr& header : headers_) read_section(header);
    const auto symbols = std::ranges::find(headers_, uint32_t{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
    if (symbols != headers_.end()) read_symbols(*symbols);
    if (const auto program = note(kProgramSection, 1)) read_program_note(*program, object_);
    for (const Elf64_Shdr& header : headers_) {
      if (header.sh_type == SHT_RELA && !object_.linked) read_relocations(header);
    }
    for (Section& section : object_.sections) {
      std::ranges::stable_sort(section.relocations, {}, &Relocation::offset);
    }
    if (const Elf64_Shdr* lines = find(".debug_line")) read_line_table(contents(*lines), object_);
    return std::move(object_);
  }

  std::vector<Image::Segment> segments() {
    std::vector<Image::Segment> result;
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type != PT_LOAD || segment.p_memsz == 0) continue;
      if (segment.p_filesz > segment.p_memsz) corrupt("a segment is smaller than its contents");
      claim(segment.p_vaddr, segment.p_memsz, "a segment");
      const ByteReader bytes = file_.part(segment.p_offset, segment.p_filesz, "a segment");
      count_bytes_read(segment.p_filesz);
      result.push_back({segment.p_vaddr, segment.p_memsz, std::string(bytes.rest()),
                        (segment.p_flags & PF_X) != 0});
    }
    std::ranges::sort(result, {}, &Image::Segment::address);
    const auto overlap = [](const auto& a, const auto& b) {
      return a.address + a.size > b.address;
    };
    if (std::ranges::adjacent_find(result, overlap) != result.end()) corrupt("segments overlap");
    return result;
  }

 private:
  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", object_.name, cause));
  }
  [[noreturn]] void corrupt(std::string_view cause) const {
    refuse(fmt::format("corrupt: {}", cause));
  }

  void count_bytes_read(uint64_t bytes) const {
    bytes_read_ += bytes;
    if (bytes_read_ <= kMaxReadFactor * file_.rest().size()) return;
    corrupt(fmt::format("its parts overlap, and add up to over {} times its size", kMaxReadFactor));
  }

  [[noreturn]] void refuse_other_kind() const {
    if (const std::optional<std::string> kind = recognise_file(file_.rest())) {
      refuse(fmt::format("this is {}, not an object or an executable", *kind));
    }
    if (object_.name.ends_with(".s") || object_.name.ends_with(".S")) {
      refuse("not an ELF file; assemble it first, with pto as");
    }
    file_.fail("not an ELF file: it does not begin with 7f 45 4c 46");
  }

  void read_header() {
    if (!is_elf(file_.rest())) refuse_other_kind();
    header_ = ByteReader(file_).read<Elf64_Ehdr>("the ELF header");
    if (header_.e_ident[EI_CLASS] != ELFCLASS64 || header_.e_ident[EI_DATA] != ELFDATA2LSB) {
      refuse("not a 64-bit little-endian ELF file");
    }
    if (header_.e_machine != kMachine) {
      refuse(fmt::format("this is an ELF file for {}: e_machine is {}, and PTO's is {}",
                         processor_of(header_.e_machine), header_.e_machine, kMachine));
    }
    if (header_.e_type != ET_REL && header_.e_type != ET_EXEC) {
      refuse(fmt::format("neither an object nor an executable: e_type is {}", header_.e_type));
    }
  }

  template <typename Entry>
  std::vector<Entry> read_table(uint64_t offset, uint64_t count, uint64_t entry_size,
                                std::string_view what) const {
    if (count == 0) return {};
    if (entry_size != sizeof(Entry)) {
      corrupt(fmt::format("{} has entries of {} bytes, not {}", what, entry_size, sizeof(Entry)));
    }
    ByteReader table = file_.part(offset, count * sizeof(Entry), what);
    count_bytes_read(table.rest().size());
    std::vector<Entry> entries(count);
    for (Entry& entry : entries) entry = table.read<Entry>(what);
    return entries;
  }

  template <typename Entry>
  std::vector<Entry> read_table(const Elf64_Shdr& header) const {
    return read_table<Entry>(header.sh_offset, header.sh_size / sizeof(Entry), header.sh_entsize,
                             name_of(header));
  }

  [[nodiscard]] ByteReader contents(const Elf64_Shdr& header) const {
    return file_.part(header.sh_offset, header.sh_size, "a section");
  }

  [[nodiscard]] std::string_view string_at(uint32_t table, uint32_t offset) const {
    if (table >= headers_.size() || headers_[table].sh_type != SHT_STRTAB) {
      corrupt(fmt::format("section {} is not the table of names that it should be", table));
    }
    ByteReader strings = contents(headers_[table]);
    strings.take(offset, "a name");
    const std::string_view name = strings.read_string("a name");
    count_bytes_read(name.size());
    return name;
  }

  [[nodiscard]] std::string_view name_of(const Elf64_Shdr& header) const {
    return string_at(header_.e_shstrndx, header.sh_name);
  }

  [[nodiscard]] const Elf64_Shdr* find(std::string_view name) const {
    const auto found = std::ranges::find(headers_, name, [&](const auto& h) { return name_of(h); });
    return found == headers_.end() ? nullptr : &*found;
  }

  // An executable that was stripped of its sections still has its notes as segments, in order.
  [[nodiscard]] std::optional<ByteReader> note(std::string_view name, size_t position) const {
    const Elf64_Shdr* section = find(name);
    if (section != nullptr && section->sh_type == SHT_NOTE) return contents(*section);
    if (!headers_.empty()) return std::nullopt;
    for (const Elf64_Phdr& segment : segments_) {
      if (segment.p_type != PT_NOTE || position-- != 0) continue;
      return file_.part(segment.p_offset, segment.p_filesz, "a note");
    }
    return std::nullopt;
  }

  void claim(uint64_t address, uint64_t size, std::string_view what) {
    if (address > kMaxAddress) corrupt(fmt::format("{} lies at {:#x}", what, address));
    if (size > kMaxProgramBytes - claimed_) {
      refuse(fmt::format("{} of {} bytes takes the program past the limit of {} bytes", what, size,
                         kMaxProgramBytes));
    }
    claimed_ += size;
  }

  void read_section(const Elf64_Shdr& header) {
    const bool loaded = (header.sh_flags & SHF_ALLOC) != 0 && header.sh_type != SHT_NOTE;
    section_index_.push_back(loaded ? static_cast<uint32_t>(object_.sections.size())
                                    : Symbol::kUndefined);
    if (!loaded) return;
    Section& section = object_.sections.emplace_back();
    section.name = name_of(header);
    section.zeroed = header.sh_type == SHT_NOBITS;
    section.executable = (header.sh_flags & SHF_EXECINSTR) != 0 && !section.zeroed;
    section.writable = (header.sh_flags & SHF_WRITE) != 0;
    section.alignment = std::max<uint64_t>(header.sh_addralign, 1);
    section.address = object_.linked ? header.sh_addr : 0;
    section.size = header.sh_size;
    if (!std::has_single_bit(section.alignment) || section.alignment > kMaxAlignment) {
      corrupt(fmt::format("{} has the alignment {}", section.name, section.alignment));
    }
    if (!section.zeroed) section.bytes = contents(header).rest();
    count_bytes_read(section.bytes.size());
    claim(section.address, section.size, section.name);
  }

  void read_symbols(const Elf64_Shdr& header) {
    const std::vector<Elf64_Sym> entries = read_table<Elf64_Sym>(header);
    for (size_t i = 1; i < entries.size(); ++i) {
      const Elf64_Sym& entry = entries[i];
      Symbol& symbol = object_.symbols.emplace_back();
      symbol.name = string_at(header.sh_link, entry.st_name);
      symbol.value = entry.st_value;
      symbol.size = entry.st_size;
      const auto binding = static_cast<uint8_t>(ELF64_ST_BIND(entry.st_info));
      const auto type = static_cast<uint8_t>(ELF64_ST_TYPE(entry.st_info));
      if (binding > STB_WEAK) corrupt(fmt::format("'{}' has the binding {}", symbol.name, binding));
      symbol.binding = Symbol::Binding{binding};
      if (type <= STT_FUNC) symbol.type = Symbol::Type{type};
      if (entry.st_shndx == SHN_ABS) {
        symbol.section = Symbol::kAbsolute;
      } else if (entry.st_shndx < section_index_.size()) {
        symbol.section = section_index_[entry.st_shndx];
      } else {
        corrupt(fmt::format("'{}' is in section {}, which is absent", symbol.name, entry.st_shndx));
      }
      if (symbol.in_section()) symbol.value -= object_.sections[symbol.section].address;
    }
  }

  void read_relocations(const Elf64_Shdr& header) {
    if (header.sh_info >= headers_.size()) corrupt("relocations are for an absent section");
    if (section_index_[header.sh_info] == Symbol::kUndefined) return;
    Section& section = object_.sections[section_index_[header.sh_info]];
    for (const Elf64_Rela& entry : read_table<Elf64_Rela>(header)) {
      const uint64_t type = ELF64_R_TYPE(entry.r_info);
      const uint64_t symbol = ELF64_R_SYM(entry.r_info) - 1;
      const auto fail = [&](std::string_view cause) {
        corrupt(fmt::format("the relocation at {}+{:#x} {}", section.name, entry.r_offset, cause));
      };
      if (type == 0 || type > static_cast<uint64_t>(RelocationType::kPcLow)) {
        fail(fmt::format("has the unknown type {}", type));
      }
      if (symbol >= object_.symbols.size()) fail("has no symbol");
      if (entry.r_offset >= section.bytes.size()) fail("is outside its section");
      section.relocations.push_back({entry.r_offset, static_cast<RelocationType>(type),
                                     static_cast<uint32_t>(symbol), entry.r_addend});
    }
  }

  ByteReader file_;
  Elf64_Ehdr header_{};
  std::vector<Elf64_Shdr> headers_;
  std::vector<Elf64_Phdr> segments_;
  std::vector<uint32_t> section_index_;  // of each header in the Object
  uint64_t claimed_ = 0;
  mutable uint64_t bytes_read_ = 0;
  Object object_;
};

}  // namespace

bool is_elf(std::string_view bytes) { return bytes.starts_with(ELFMAG); }

Object read_elf(std::string_view bytes, const std::string& file_name) {
  return Reader(bytes, file_name).object();
}

std::vector<Image::Segment> read_segments(std::string_view bytes, const std::string& file_name) {
  return Reader(bytes, file_name).segments();
}

}  // namespace pto::elf
