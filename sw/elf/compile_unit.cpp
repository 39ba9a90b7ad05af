// Writes .debug_info and .debug_abbrev.
#include <algorithm>
#include <array>

#include "sw/elf/bytes.hpp"
#include "sw/elf/dwarf.hpp"

namespace pto::elf {
namespace {

constexpr uint16_t kUnitVersion = 4;
constexpr uint8_t kUnitCode = 1;

// clang-format off
constexpr std::array<uint8_t, 14> kAbbreviations{
    kUnitCode, 0x11, 0,  // DW_TAG_compile_unit, without children
    0x03, 0x08,          // DW_AT_name, DW_FORM_string
    0x10, 0x17,          // DW_AT_stmt_list, DW_FORM_sec_offset
    0x11, 0x01,          // DW_AT_low_pc, DW_FORM_addr
    0x12, 0x07,          // DW_AT_high_pc, DW_FORM_data8: the length
    0, 0,                // the end of the attributes
    0};                  // the end of the table
// clang-format on

bool holds_code(const Section& section) { return section.executable && section.size != 0; }

// The source has written debugging information of its own.
bool is_dwarf(const Section& section) {
  return section.name == kInfoSection || section.name == kAbbreviationSection;
}

}  // namespace

std::optional<CompileUnit> write_compile_unit(const Object& object) {
  const std::vector<Section>& sections = object.sections;
  if (object.files.empty() || std::ranges::count_if(sections, holds_code) != 1 ||
      std::ranges::any_of(sections, is_dwarf)) {
    return std::nullopt;
  }
  const Section& code = *std::ranges::find_if(sections, holds_code);
  constexpr uint32_t kOffset = 0;  // the abbreviations and the line table each begin their section
  std::string unit;
  append(unit, kUnitVersion);
  append(unit, kOffset);
  append(unit, uint8_t{sizeof code.address});
  append(unit, kUnitCode);
  unit.append(object.files.front()).push_back('\0');
  append(unit, kOffset);
  append(unit, code.address);
  append(unit, code.size);

  CompileUnit result;
  append(result.info, static_cast<uint32_t>(unit.size()));
  result.info += unit;
  append(result.abbreviations, kAbbreviations);
  return result;
}

}  // namespace pto::elf
