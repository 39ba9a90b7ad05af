// Writes and reads .debug_line.
#include <array>
#include <utility>

#include "sw/elf/dwarf.hpp"

namespace pto::elf {
namespace {

constexpr uint16_t kVersion = 4;

enum Opcode : uint8_t { kExtended, kCopy, kAdvancePc, kAdvanceLine, kSetFile, kFirstSpecial = 13 };
enum ExtendedOpcode : uint8_t { kEndSequence = 1, kSetAddress };

// A special opcode advances the line by less than kLineRange, and the address too.
constexpr uint8_t kLineRange = 16;
constexpr uint64_t kAddressRange = (256 - kFirstSpecial) / kLineRange;

// The instruction length, operations per instruction, is_stmt and line base; the operands of each
// standard opcode; and the end of an empty list of folders.
constexpr std::array<uint8_t, 19> kParameters{
    1, 1, 1, 0, kLineRange, kFirstSpecial, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0};
constexpr size_t kFileAttributes = 3;  // folder, date and length, all zero

// LEB128. With room left for a sign, one encoding serves signed and unsigned numbers.
void append_leb128(std::string& out, int64_t value) {
  for (; value < -64 || value > 63; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value & 0x7f);
}

uint64_t read_leb128(ByteReader& in) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 57; shift += 7) {
    const uint64_t byte = in.read<uint8_t>("the line table");
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return byte < 0x40 ? value : value - (uint64_t{0x80} << shift);
  }
  in.fail("corrupt: a number in the line table has no end");
}

void append_sequence(std::string& out, const Section& section) {
  const auto step = [&](Opcode opcode, auto operand) {
    append(out, opcode);
    append_leb128(out, static_cast<int64_t>(operand));
  };
  step(kExtended, 1 + sizeof section.address);
  append(out, kSetAddress);
  append(out, section.address);
  Image::Line state{0, 0, 1};
  for (const Image::Line& row : section.lines) {
    if (row.file != state.file) step(kSetFile, row.file + 1);
    int64_t lines = int64_t{row.line} - state.line;
    uint64_t bytes = row.address - state.address;
    if (lines < 0 || lines >= kLineRange) step(kAdvanceLine, std::exchange(lines, 0));
    if (bytes >= kAddressRange) step(kAdvancePc, std::exchange(bytes, 0));
    out += static_cast<char>(kFirstSpecial + static_cast<uint64_t>(lines) + kLineRange * bytes);
    state = row;
  }
  step(kAdvancePc, section.size - state.address);
  step(kExtended, 1);
  append(out, kEndSequence);
}

void read_sequence(ByteReader& in, Section& section, size_t files) {
  Image::Line state{0, 0, 1};
  for (;;) {
    const auto opcode = in.read<uint8_t>("the line table");
    if (opcode >= kFirstSpecial) {
      state.address += unsigned{opcode - 0U - kFirstSpecial} / kLineRange;
      state.line += unsigned{opcode - 0U - kFirstSpecial} % kLineRange;
      const uint64_t before = section.lines.empty() ? 0 : section.lines.back().address;
      if (state.file >= files || state.address < before || state.address > section.size) {
        in.fail("corrupt: a row of the line table is out of range");
      }
      section.lines.push_back(state);
    } else if (opcode == kAdvancePc) {
      state.address += read_leb128(in);
    } else if (opcode == kAdvanceLine) {
      state.line += static_cast<uint32_t>(read_leb128(in));
    } else if (opcode == kSetFile) {
      state.file = static_cast<uint32_t>(read_leb128(in) - 1);
    } else if (opcode == kExtended) {
      ByteReader operation = in.take(read_leb128(in), "the line table");
      if (operation.read<uint8_t>("the line table") == kEndSequence) return;
    } else {
      in.fail(fmt::format("corrupt: the line table has the opcode {}", opcode));
    }
  }
}

}  // namespace

std::string write_line_table(const Object& object) {
  std::string header;
  append(header, kParameters);
  for (const std::string& file : object.files) {
    header.append(file.empty() ? "-" : file).append(1 + kFileAttributes, '\0');
  }
  header += '\0';

  std::string unit;
  append(unit, kVersion);
  append(unit, static_cast<uint32_t>(header.size()));
  unit += header;
  for (const Section& section : object.sections) {
    if (section.executable) append_sequence(unit, section);
  }
  std::string table;
  append(table, static_cast<uint32_t>(unit.size()));
  return table += unit;
}

void read_line_table(ByteReader table, Object& object) {
  constexpr std::string_view kWhat = "the line table";
  if (table.empty()) return;
  ByteReader unit = table.take(table.read<uint32_t>(kWhat), kWhat);
  if (unit.read<uint16_t>(kWhat) != kVersion) return;
  ByteReader header = unit.take(unit.read<uint32_t>(kWhat), kWhat);
  if (header.read<std::array<uint8_t, kParameters.size()>>(kWhat) != kParameters) return;
  for (std::string_view file; !(file = header.read_string("a file's name")).empty();) {
    object.files.emplace_back(file);
    header.take(kFileAttributes, kWhat);
  }
  for (Section& section : object.sections) {
    if (section.executable) read_sequence(unit, section, object.files.size());
  }
}

}  // namespace pto::elf
