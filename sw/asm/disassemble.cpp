#include "sw/asm/disassemble.hpp"

#include <fmt/ranges.h>

#include <span>

#include "sw/elf/bytes.hpp"
#include "sw/elf/immediate.hpp"

namespace pto::as {

Piece piece_at(std::string_view bytes) {
  if (bytes.size() < kParcelBytes) return {std::nullopt, bytes};
  const uint64_t window = elf::number_in(bytes);
  const std::optional<isa::Instruction> instruction = isa::decode(window);
  if (instruction && instruction->bytes <= bytes.size() && instruction->legal()) {
    return {instruction, bytes.substr(0, instruction->bytes)};
  }
  // Keeping to the length that the first parcel announces keeps in step with later instructions.
  const size_t announced = isa::announced_bytes(static_cast<uint16_t>(window));
  return {std::nullopt, bytes.substr(0, std::min(announced, bytes.size() & ~size_t{1}))};
}

std::string data_text(std::string_view bytes, bool code) {
  const size_t unit = code && bytes.size() % kParcelBytes == 0 ? kParcelBytes : 1;
  std::string text = unit == 1 ? ".byte" : ".2byte";
  for (size_t at = 0; at < bytes.size(); at += unit) {
    text += fmt::format("{} 0x{:0{}x}", at == 0 ? "" : ",", elf::number_in(bytes.substr(at, unit)),
                        2 * unit);
  }
  return text;
}

std::string to_hex(std::string_view bytes) {
  const std::span unsigned_bytes(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
  return fmt::format("{:02x}", fmt::join(unsigned_bytes, ""));
}

uint64_t return_of_call(const isa::Instruction& call, uint64_t pc) {
  return pc + kParcelBytes * static_cast<uint64_t>(1 + call[isa::Field::kReturnOffset]);
}

std::string instruction_text(std::string_view bytes, uint64_t pc) {
  const auto [instruction, own] = piece_at(bytes);
  if (!instruction) return data_text(own);
  Names names;
  if (elf::counts_from_pc(instruction->form)) {
    names.immediate = fmt::format("{:#x}", elf::read_target(*instruction, pc));
    names.return_to = fmt::format("{:#x}", return_of_call(*instruction, pc));
  }
  return to_text(*instruction, names);
}

std::string disassemble_bytes(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const auto [instruction, own] = piece_at(bytes);
    text.append(instruction ? to_text(*instruction) : data_text(own)).push_back('\n');
    bytes.remove_prefix(own.size());
  }
  return text;
}

}  // namespace pto::as
