// Inputs that once broke a property of the targets in tb/verify/fuzz, and the limits that those
// rely on.

#include "tb/tests/sw/toolchain/identity.hpp"
#include "tb/verify/fuzz/target.hpp"

namespace pto::test {
namespace {

// Whether the text assembles. It throws if its object, listing or image is unsound.
bool is_sound(std::string_view text) { return fuzz::assembly_target().check(text); }

std::string error_with(const as::Options& options, const std::string& text) {
  return refusal([&] { as::assemble(text, "root/k.s", options); });
}

using Confined = InFolder;

TEST_F(Confined, TextReadsOnlyTheFilesBelowItsRoot) {
  namespace fs = std::filesystem;
  fs::create_directories("root/inner");
  fs::create_directories("root2");
  for (const char* file : {"root/inner/in.s", "root2/out.s", "out.s"}) write_file(file, "c.bstop");
  fs::create_symlink("../out.s", "root/file");
  fs::create_directory_symlink("../root2", "root/folder");
  const as::Options confined{.include_folders = {}, .symbols = {}, .root = "root"};
  for (const std::string_view directive : {".include", ".incbin"}) {
    const auto text = [&](const std::string& name) {
      return fmt::format("{} \"{}\"", directive, name);
    };
    EXPECT_EQ(error_with(confined, text("inner/../inner/in.s")), "(accepted)");
    for (const std::string& name :
         fuzz::Strings{"out.s", "../out.s", "inner/../../out.s", "../root2/out.s", "file",
                       "folder/out.s", "folder/../out.s", fs::absolute("out.s")}) {
      EXPECT_EQ(error_with({}, text(name)), "(accepted)");
      EXPECT_THAT(error_with(confined, text(name)), HasSubstr("there is no file")) << name;
    }
  }
}

TEST_F(Confined, AFilesNameDoesNotEndAtAZeroByte) {
  write_file("a.s", "c.bstop");
  EXPECT_THAT(error_of(".include \"a.s\\000b\""), HasSubstr("zero byte"));
}

TEST(LoweredLimit, HoldsForSectionsAndForExpansions) {
  const as::Options small{.include_folders = {}, .symbols = {}, .max_bytes = 1 << 20};
  EXPECT_EQ(error_with(small, ".zero 1 << 20"), "(accepted)");
  EXPECT_THAT(error_with(small, ".zero 1 << 20; .byte 0"), HasSubstr("limit of 1 MiB"));
  EXPECT_THAT(error_with(small, ".rept 1 << 20; x = 1; .endr"), HasSubstr("limit of 1 MiB"));
}

TEST(LoweredLimit, CountsABodyThatExpandsToNothing) {
  const as::Options small{.include_folders = {}, .symbols = {}, .max_bytes = 1 << 20};
  std::string body;
  while (body.size() < 1 << 16) body += "\\()";
  EXPECT_THAT(error_with(small, ".macro m;" + body + ";.endm; .rept 17; m; .endr"),
              HasSubstr("limit"));
  EXPECT_THAT(error_with(small, ".irpc c, 0123456789abcdefg;" + body + ";.endr"),
              HasSubstr("limit"));
}

TEST(FarSymbols, SurviveInObjectsAndDoNotSpoilARawImage) {
  EXPECT_TRUE(is_sound("main: c.bstop; far = . + (1 << 60)"));
  EXPECT_TRUE(is_sound("main: c.bstop; below = . - 4096"));
}

TEST(PaddingThatMayBeLeftOut, PutsNoInstructionAtAnOddAddress) {
  const std::string branch = "main: C.BSTART COND, main; ";
  for (const char* text :
       {".byte 1; .balign 8,,1; j main", ".byte 1; .balign 4,,1; .byte 1; j main"}) {
    EXPECT_THAT(error_of(branch + text), HasSubstr("odd address")) << text;
  }
  EXPECT_TRUE(is_sound(branch + ".byte 1; .balign 8,,1; .p2align 1; j main"));
  EXPECT_TRUE(is_sound(branch + ".balign 8,,1; j main"));
}

// The file, with each symbol's name made that of its first.
std::string with_one_name(std::string file) {
  const auto header = elf::ByteReader(file, "").read<Elf64_Ehdr>("");
  elf::ByteReader headers(std::string_view(file).substr(header.e_shoff), "");
  Elf64_Shdr table{};
  while (table.sh_type != SHT_SYMTAB) table = headers.read<Elf64_Shdr>("");
  for (size_t at = 0; at < table.sh_size; at += sizeof(Elf64_Sym)) {
    file.replace(table.sh_offset + at, 4, bytes_of(1));
  }
  return file;
}

TEST(SharedNames, AreReadUnlessTheyMultiplyTheFile) {
  const auto file = [](size_t length) {
    return with_one_name(elf::write_elf(
        object_of(std::string(length, 'x') + ": .macro m; s\\@:; .endm; .rept 1000; m; .endr")));
  };
  EXPECT_EQ(elf::read_elf(file(100), "k.o").symbols.back().name, std::string(100, 'x'));
  EXPECT_THAT(refusal([&] { elf::read_elf(file(10000), "k.o"); }), HasSubstr("its parts overlap"));
}

}  // namespace
}  // namespace pto::test
