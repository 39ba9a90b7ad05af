#include "sw/elf/image.hpp"

#include <algorithm>

#include "sw/elf/bytes.hpp"
#include "sw/elf/link.hpp"

namespace pto::elf {
namespace {

// A label without a size is given one, so that an address can be named by the label before it.
void add_symbols(Image& image, std::vector<Symbol> symbols, const std::vector<Section>& sections) {
  std::erase_if(symbols, [](const Symbol& s) { return !s.in_section() || s.name.empty(); });
  std::ranges::stable_sort(symbols, {},
                           [](const Symbol& s) { return std::pair(s.section, s.value); });
  for (auto symbol = symbols.begin(), next = symbol; symbol != symbols.end(); ++symbol) {
    const Section& section = sections[symbol->section];
    const auto follows = [&] { return next != symbols.end() && next->section == symbol->section; };
    while (follows() && next->value == symbol->value) ++next;
    const uint64_t room = section.size - std::min(symbol->value, section.size);
    const uint64_t implied = follows() ? next->value - symbol->value : room;
    const bool sized = symbol->size != 0 || symbol->declared.shape;
    image.symbols.push_back({symbol->name, section.address + symbol->value,
                             std::min(sized ? symbol->size : implied, room),
                             symbol->binding != Symbol::Binding::kLocal, section.executable,
                             symbol->declared, symbol->type == Symbol::Type::kObject});
  }
  std::ranges::stable_sort(image.symbols, {}, &Image::Symbol::address);
}

void add_lines(Image& image, const std::vector<Section>& sections) {
  for (const Section& section : sections) {
    if (section.lines.empty()) continue;
    for (const Image::Line& row : section.lines) {
      image.lines.push_back({section.address + row.address, row.file, row.line});
    }
    image.lines.push_back({section.address + section.size, 0, 0});
  }
  std::ranges::stable_sort(image.lines, {}, &Image::Line::address);
}

}  // namespace

const Image::Symbol* Image::find(std::string_view name) const {
  const Symbol* found = nullptr;
  for (const Symbol& symbol : symbols) {
    if (symbol.name == name && (found == nullptr || symbol.global)) found = &symbol;
  }
  return found;
}

const Image::Symbol* Image::symbol_at(uint64_t address) const {
  const auto found = std::find_if(symbols.rbegin(), symbols.rend(), [&](const Symbol& symbol) {
    return address >= symbol.address && address - symbol.address < symbol.size;
  });
  return found == symbols.rend() ? nullptr : &*found;
}

std::string Image::source_of(uint64_t address) const {
  const auto after = std::ranges::upper_bound(lines, address, {}, &Line::address);
  if (after == lines.begin() || after[-1].line == 0) return {};
  return fmt::format("{}:{}", files[after[-1].file], after[-1].line);
}

Image load(std::string_view bytes, const std::string& file_name) {
  Object object = read_elf(bytes, file_name);
  if (!object.linked) throw InputError(file_name + ": it is an object; link it with pto ld");
  Image image;
  image.entry = object.entry;
  image.requirements = object.requirements;
  image.references = std::move(object.references);
  image.sources = std::move(object.sources);
  image.segments = read_segments(bytes, file_name);
  const auto holds_entry = [&](const Image::Segment& segment) {
    return segment.executable && image.entry - segment.address < segment.size;
  };
  if (std::ranges::none_of(image.segments, holds_entry)) {
    throw InputError(
        fmt::format("{}: there is no code at its entry, {:#x}", file_name, image.entry));
  }
  add_symbols(image, std::move(object.symbols), object.sections);
  add_lines(image, object.sections);
  image.files = std::move(object.files);

  // An executable that lost its symbols gets a stack of the usual size above everything else.
  const uint64_t end = image.segments.back().address + image.segments.back().size;
  const Image::Symbol* stack = image.find(kStackSymbol);
  image.stack_pointer = stack != nullptr
                            ? stack->address
                            : align_up(end, kStackAlignment) + LinkOptions{}.stack_bytes;
  image.memory_end = std::max(end, image.stack_pointer);
  if (image.memory_end > kMaxAddress) {
    throw InputError(fmt::format("{}: it ends, with its stack, at {:#x}; the limit is {:#x}",
                                 file_name, image.memory_end, kMaxAddress));
  }
  return image;
}

}  // namespace pto::elf
