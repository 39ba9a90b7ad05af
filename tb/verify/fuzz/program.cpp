#include "tb/verify/fuzz/program.hpp"

#include "sw/asm/assemble.hpp"
#include "sw/asm/program.hpp"
#include "sw/base/file.hpp"
#include "sw/base/output.hpp"
#include "sw/elf/raw.hpp"
#include "tb/verify/fuzz/target.hpp"

namespace pto::fuzz {
namespace {

struct IncludeFolder : ScratchFolder {
  IncludeFolder() : ScratchFolder(std::filesystem::temp_directory_path(), "the fuzzer's folder") {
    for (const std::string_view folder : {"sw/kernels", "tb/tests/rtl/rules/cases"}) {
      for (const auto& file : files_in(folder, ".inc")) std::filesystem::copy(file, path());
    }
    write_file(path() / "self.s", ".include \"self.s\"");
    write_file(path() / "w.bin", {"\1\0\3\4", 4});
  }
};

// What the simulator and the debugging tools rely on.
void check_image(const elf::Image& image) {
  uint64_t end = 0;
  for (const elf::Image::Segment& segment : image.segments) {
    require(segment.address >= end, "segments are in order and apart");
    require(segment.bytes.size() <= segment.size, "a segment holds its bytes");
    end = segment.address + segment.size;
  }
  require(end <= image.memory_end && image.stack_pointer <= image.memory_end,
          "the program and its stack lie below memory_end");
  for (const elf::Image::Symbol& symbol : image.symbols) {
    require(image.find(symbol.name) != nullptr, "a symbol is found by its name");
    require(symbol.size == 0 || image.symbol_at(symbol.address) != nullptr,
            "a symbol is found by its address");
  }
  for (const elf::Image::Line& row : image.lines) {
    require(row.line == 0 || row.file < image.files.size(), "a line's file is listed");
  }
}

}  // namespace

bool is_small(const elf::Object& object) {
  uint64_t bytes = 0;
  for (const elf::Section& section : object.sections) bytes += section.size + section.alignment;
  return bytes <= kSmallBytes;
}

bool is_small(const elf::Image& image) {
  const elf::Image::Segment& last = image.segments.back();
  return last.address + last.size - image.segments.front().address <= 2 * kSmallBytes;
}

elf::Object assemble_confined(std::string_view text, bool small) {
  static const IncludeFolder kIncludes;
  as::Options options{{kIncludes.path()}, {}, kIncludes.path()};
  if (small) options.max_bytes = kSmallBytes;
  return as::assemble(std::string(text), "input.s", options);
}

std::optional<std::string> link_alone(const elf::Object& object) {
  const auto linked = unless_refused([&] { return as::link_program({object}); });
  if (!linked) return std::nullopt;
  std::string file = elf::write_elf(*linked);
  require(elf::write_elf(elf::read_elf(file, "linked")) == file,
          "an executable reads back as it was written");
  return file;
}

std::optional<elf::Image> load_checked(std::string_view file) {
  auto image = unless_refused([&] { return elf::load(file, "input"); });
  if (!image) return std::nullopt;
  check_image(*image);
  if (!is_small(*image)) return image;
  if (const auto raw = unless_refused([&] { return elf::make_raw(*image); })) {
    const elf::Image again = elf::load_raw(*raw, "manifest");
    check_image(again);
    require(again.entry == image->entry && again.stack_pointer == image->stack_pointer,
            "a raw image starts as its executable does");
  }
  return image;
}

}  // namespace pto::fuzz
