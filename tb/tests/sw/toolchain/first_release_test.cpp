// Files that the first release wrote, which have no declarations, still load whole.

#include "sw/elf/raw.hpp"
#include "tb/tests/sw/toolchain/linked.hpp"

namespace pto::test {
namespace {

TEST(FirstRelease, ProgramsLoadWithTheirSymbolsAndBytesAndRun) {
  const std::string memory = read_file(kFirstRelease / "sum.bin");
  for (const char* name : {"sum.o", "sum.elf", "sum.bin"}) {
    SCOPED_TRACE(name);
    const elf::Image image = as::load_program(kFirstRelease / name);
    std::vector<std::string> symbols;
    for (const elf::Image::Symbol& symbol : image.symbols) {
      symbols.push_back(fmt::format("{} {:#x} {}", symbol.name, symbol.address, symbol.size));
      EXPECT_EQ(symbol.declared, elf::Declaration{});
    }
    EXPECT_THAT(symbols, testing::ElementsAre("main 0x100 42", "_start 0x12a 18", "terms 0x1000 12",
                                              "total 0x1010 4", "__stack_top 0x3020 0"));
    EXPECT_EQ(image.requirements, elf::Requirements{});
    EXPECT_TRUE(elf::make_raw(image).bytes == memory);
    EXPECT_EQ(exit_status(image), 100U + 20 + 3);
  }
}

TEST(FirstRelease, ElfFilesKeepTheirLines) {
  for (const char* name : {"sum.o", "sum.elf"}) {
    const elf::Image image = as::load_program(kFirstRelease / name);
    EXPECT_EQ(image.source_of(0x100), "sum.s:4") << name;
    EXPECT_EQ(image.source_of(0x102), "sum.s:5") << name;
    EXPECT_EQ(image.source_of(0x128), "sum.s:14") << name;
  }
}

TEST(FirstRelease, AnObjectLinksWithOneThatHasDeclarations) {
  const elf::Object old = elf::read_elf(read_file(kFirstRelease / "sum.o"), "sum.o");
  const elf::Object added = object_of(".requires pes=1; .data; x: .word 0; .input x");
  const elf::Image image = elf::load(elf::write_elf(as::link_program({old, added})), "k.elf");
  EXPECT_EQ(image.requirements.pes, 1U);
  EXPECT_TRUE(image.find("x")->declared.input);
  EXPECT_EQ(exit_status(image), 123U);
}

}  // namespace
}  // namespace pto::test
