#include "sw/asm/layout.hpp"

#include "sw/asm/instructions.hpp"
#include "sw/elf/bytes.hpp"

namespace pto::as {

uint32_t Padding::size_at(uint64_t address) const {
  const auto size = static_cast<uint32_t>(elf::align_up(address, alignment) - address);
  return size <= limit ? size : 0;
}

std::string Padding::bytes(uint32_t size, bool code) const {
  std::string result(size, fill.value_or('\0'));
  if (fill || !code) return result;
  // An empty bundle is the one filler that may follow any bundle, and that control can run through.
  const isa::Instruction filler =
      make(isa::Form::kC_BSTART_STD, {{isa::Field::kBranch, isa::code(isa::Branch::kFALL)}});
  result.resize(size % filler.bytes);
  while (result.size() < size) elf::append_number(result, filler.word, filler.bytes);
  return result;
}

void OpenSection::measure() {
  uint64_t total = 0;
  for (Gap& gap : gaps) {
    if (gap.padding) gap.size = gap.padding->size_at(gap.offset + total);
    gap.total = total += gap.size;
  }
}

elf::Section OpenSection::close() {
  elf::Section section = std::move(fixed);
  if (!gaps.empty()) {
    section.size += gaps.back().total;
    const std::string run = std::move(section.bytes);
    section.bytes.clear();
    section.bytes.reserve(section.size);
    size_t copied = 0;
    for (const Gap& gap : gaps) {
      section.bytes.append(run, copied, gap.offset - copied);
      copied = gap.offset;
      if (gap.padding) {
        section.bytes += gap.padding->bytes(gap.size, section.executable);
      } else {
        elf::append_number(section.bytes, gap.word, gap.size);
      }
    }
    section.bytes.append(run, copied);
  }
  section.lines.reserve(lines.size());
  for (size_t row = 0; row < lines.size(); ++row) {
    const uint64_t address = address_of(lines[row].position);
    const uint64_t end =
        row + 1 < lines.size() ? address_of(lines[row + 1].position) : section.size;
    if (end != address) section.lines.push_back({address, lines[row].file, lines[row].line});
  }
  lines = std::vector<Line>();
  return section;
}

}  // namespace pto::as
