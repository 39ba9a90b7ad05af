#include "sw/asm/tools.hpp"

#include <fmt/format.h>

#include <charconv>

#include "sw/asm/assemble.hpp"
#include "sw/asm/cursor.hpp"
#include "sw/asm/disassemble.hpp"
#include "sw/asm/program.hpp"
#include "sw/base/file.hpp"
#include "sw/base/file_plan.hpp"
#include "sw/base/number.hpp"
#include "sw/base/output.hpp"
#include "sw/elf/raw.hpp"

namespace pto::as {
namespace {

using Content = FilePlan::Content;

std::pair<std::string, int64_t> read_definition(const std::string& text) {
  try {
    Cursor cursor(text);
    const std::string name = cursor.symbol_name();
    if (cursor.done()) return {name, 1};
    cursor.expect('=');
    // Unlike assembly text, no option takes a leading 0 to mean octal.
    if (const auto value = parse_signed(text.substr(text.rfind('=') + 1))) return {name, *value};
    const bool negative = cursor.eat('-');
    const uint64_t magnitude = cursor.number();
    cursor.expect_end();
    return {name, static_cast<int64_t>(negative ? -magnitude : magnitude)};
  } catch (const Problem& problem) {
    throw InputError(fmt::format("-D {}: {}", text, problem.what()));
  }
}

// Pairs of digits in memory order, as objdump or llvm-mc print them: 05023106, 05 02, [0x05,0x02].
std::string read_hex(std::string_view text) {
  constexpr std::string_view kSeparators = " \t\r\n,[]";
  std::string bytes;
  for (size_t at = 0; (at = text.find_first_not_of(kSeparators, at)) != std::string_view::npos;
       at += 2) {
    if (begins(text.substr(at), "0x")) at += 2;
    const std::string_view digits = text.substr(at, 2);
    uint8_t byte = 0;
    if (digits.size() != 2 ||
        std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end()) {
      throw InputError(
          fmt::format("--hex: offset {}: {} is not two hexadecimal digits", at, quote(digits)));
    }
    bytes += static_cast<char>(byte);
  }
  if (bytes.empty()) throw InputError("--hex: there are no bytes");
  return bytes;
}

}  // namespace

void AssembleCommand::run() const {
  if (output.empty() && !hex) throw InputError("pto as: give -o FILE.o, or --hex");
  Options options{{include_folders.begin(), include_folders.end()}, {}};
  for (const std::string& text : definitions) options.symbols.push_back(read_definition(text));
  const elf::Object object = assemble(read_file(input), name_of(input), options);
  FilePlan files{object.sources, {{output, Content::kProgram}}};
  files.inputs.push_back(input);
  files.check();
  if (!output.empty()) write_file(output, elf::write_elf(object));
  if (!hex) return;
  write_file("-", hex_listing(object));
  for (const elf::Section& section : object.sections) {
    if (!section.executable || section.relocations.empty()) continue;
    fmt::print(stderr,
               "{}: note: fields that wait for the linker, as for '{}', are shown as zero\n",
               object.name, object.symbols[section.relocations.front().symbol].name);
    return;
  }
}

void LinkCommand::run() const {
  FilePlan{inputs, {{output, Content::kProgram}}}.check();
  std::vector<elf::Object> objects;
  std::string refusals;
  for (const std::string& input : inputs) {
    try {
      objects.push_back(elf::read_elf(read_file(input), name_of(input)));
    } catch (const InputError& error) {
      refusals.append(refusals.empty() ? "" : "\n").append(error.what());
    }
  }
  if (!refusals.empty()) throw InputError(refusals);
  write_file(output, elf::write_elf(link_program(std::move(objects), options)));
}

void RawCommand::run() const {
  if (Destination(output).in_place) {
    throw InputError("pto raw: the manifest goes beside the image, so name a file");
  }
  const elf::Image image = load_program(input);
  FilePlan files{image.sources, {{output, Content::kProgram}, {elf::manifest_path(output)}}};
  files.inputs.push_back(input);
  files.check();
  const elf::RawImage raw = elf::make_raw(image);
  // If only one of the two arrives, the manifest's checksum refuses the pair.
  write_file(elf::manifest_path(output), raw.manifest);
  write_file(output, raw.bytes);
}

void DisassembleCommand::run() const {
  if (hex) {
    FilePlan{inputs, {{output, Content::kAssembly}}}.check();
    std::string digits;
    for (const std::string& input : inputs)
      digits += (input == "-" ? read_text(input) : input) + ' ';
    return write_file(output, disassemble_bytes(read_hex(digits)));
  }
  if (inputs.size() != 1) throw InputError("pto dis: give one file, or --hex and bytes");
  const std::string& input = inputs.front();
  FilePlan{{input, elf::manifest_path(input)}, {{output, Content::kAssembly}}}.check();
  const std::string bytes = read_file(input);
  if (bare) return write_file(output, disassemble_bytes(bytes));
  const std::optional<elf::Image> raw = load_if_raw(input, bytes);
  write_file(output, raw ? disassemble(*raw) : disassemble_elf(bytes, name_of(input)));
}

}  // namespace pto::as
