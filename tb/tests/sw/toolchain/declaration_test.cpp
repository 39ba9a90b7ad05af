// What a program declares about its symbols and its core, through every kind of file.

#include <nlohmann/json.hpp>

#include "sw/elf/raw.hpp"
#include "tb/tests/sw/toolchain/linked.hpp"

namespace pto::test {
namespace {

using isa::DataType;
using Shape = std::vector<uint64_t>;

const std::string kDeclaring = R"(
        .requires nv_clear=1, pes=4, hand_bytes=8 * 1024
        .requires nv_clear=1, shared_bytes=512, hand_bytes=16
        .array A, fp16, 4, 2 + 1
        .input A, count, bytes
        .scalar count, U32
        .array nibbles, S4X2, 3, 5
        .array empty, FP32, 0, 7
        .array typed, BF16
        .array shaped, , 2, 2
        .scalar untyped
        .array row, FP16, 3
        .array table, U16, 2
main:   c.bstop
table:  .short 1, 2
        .data
empty:
typed:  .zero 6
shaped: .zero 4
nibbles: .zero 3 * 3
        .balign 8
untyped: .zero 8
        .bss
        .globl A
A:      .zero 24
        .set row, A + 6
count:  .zero 4
bytes:  .zero 5)";

void expect_declarations(const elf::Image& image) {
  const std::vector<std::tuple<std::string, uint64_t, elf::Declaration>> expected{
      {"A", 24, {DataType::kFP16, Shape{4, 3}, true}},
      {"count", 4, {DataType::kU32, Shape{}, true}},
      {"bytes", 5, {std::nullopt, std::nullopt, true}},
      {"nibbles", 9, {DataType::kS4X2, Shape{3, 5}}},
      {"empty", 0, {DataType::kFP32, Shape{0, 7}}},
      {"typed", 6, {DataType::kBF16, std::nullopt}},
      {"shaped", 4, {std::nullopt, Shape{2, 2}}},
      {"untyped", 8, {std::nullopt, Shape{}}},
      {"row", 6, {DataType::kFP16, Shape{3}}},
      {"table", 4, {DataType::kU16, Shape{2}}},
      {"main", 2, {}}};
  for (const auto& [name, size, declared] : expected) {
    const elf::Image::Symbol* symbol = image.find(name);
    ASSERT_NE(symbol, nullptr) << name;
    EXPECT_EQ(symbol->size, size) << name;
    EXPECT_EQ(symbol->declared, declared) << name;
  }
  EXPECT_EQ(image.requirements, (elf::Requirements{4, 8192, 512, 0, true}));
}

TEST(Declarations, ReachTheImageThroughObjectsExecutablesAndManifests) {
  expect_declarations(image_of({kDeclaring}));
  expect_declarations(elf::load_raw(elf::make_raw(image_of({kDeclaring})), "m"));
}

TEST(Declarations, AreInTheListingOfEachKindOfFile) {
  const elf::Image raw = elf::load_raw(elf::make_raw(image_of({kDeclaring})), "m");
  for (const std::string& listing :
       {as::disassemble_elf(elf::write_elf(object_of(kDeclaring)), "k.o"),
        as::disassemble_elf(executable_of({kDeclaring}), "k.elf"), as::disassemble(raw)}) {
    SCOPED_TRACE(listing);
    expect_declarations(image_of({listing}));
  }
}

TEST(Declarations, ThatCannotHoldAreErrorsAtTheirLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {".array x, FP16, 2, 2", "'x' has 6 bytes, but is declared as FP16 [2, 2], which takes 8"},
      {".array x, U4X2, 4, 3", "which takes 8"},
      {".scalar x, U32", "which takes 4"},
      {".array x, FP32", "not a whole number of FP32 elements"},
      {".array x, U8, 1 << 32, 1 << 32", "past the limit"},
      {".array x, U8, 0, 1 << 62, 1 << 62", "past the limit"},
      {".array x, U8, -6", "negative"},
      {".array x, float16, 3", "expected a type"},
      {".array x, None, 3", "expected a type"},
      {".array x, U8, 6; .array x, S8, 6", "another type"},
      {".array x, U8, 2, 3; .array x, U8, 3, 2", "another shape"},
      {".set y, x + 4; .array y, U8, 3", "do not all lie in .data"},
      {".input y", "'y' is declared, but is not a label in this file"},
      {".globl y; .input y", "not a label in this file"},
      {"y = 3; .input y", "not a label in this file"},
      {".Ly: .input .Ly", "no executable keeps"},
      {".requires pes=5", "the number of PEs"},
      {".requires pes=1, pes=4", "pes=4 conflicts with the earlier pes=1"},
      {".requires lanes=4", "expected pes, hand_bytes, shared_bytes, max_cycles or nv_clear"}};
  for (const auto& [line, cause] : cases) {
    EXPECT_THAT(error_of(".data; x: .zero 6\n" + line),
                AllOf(StartsWith("k.s:2:"), HasSubstr(cause)));
  }
}

TEST(Declarations, TheLinkerKeepsTheLargerStorageAndRefusesOtherPes) {
  const std::string main = "main: c.bstop; .requires hand_bytes=100, shared_bytes=7";
  const std::string four = ".requires pes=4, hand_bytes=50, shared_bytes=9";
  EXPECT_EQ(image_of({main, four, four}).requirements, (elf::Requirements{4, 100, 9}));
  EXPECT_EQ(link_error({main, four, ".requires pes=1"}),
            "c.o: error: its pes=1 conflicts with the earlier pes=4 of b.o");
}

TEST(Declarations, GoWithTheDefinitionThatTheLinkerKeeps) {
  const std::string main = "main: c.bstop";
  const std::string weak = ".data; .weak x; x: .zero 4; .scalar x, FP32; .input x";
  const std::string strong = ".data; .globl x; x: .zero 2; .array x, S8, 2";
  const elf::Declaration kept{DataType::kS8, Shape{2}};
  EXPECT_EQ(image_of({main, weak, strong}).find("x")->declared, kept);
  EXPECT_EQ(image_of({main, strong, weak}).find("x")->declared, kept);
  EXPECT_TRUE(image_of({main, weak}).find("x")->declared.input);
}

TEST(Declarations, OfLocalSymbolsWithOneNameStayApart) {
  const std::string main = "main: c.bstop; .data; x: .zero 4; .scalar x, FP32";
  const std::string other = ".data; x: .zero 4; .scalar x, S32";
  const elf::Image image = image_of({main, other});
  EXPECT_EQ(image.symbol_at(0x1000)->declared.type, DataType::kFP32);
  EXPECT_EQ(image.symbol_at(0x1008)->declared.type, DataType::kS32);
  const elf::Image same_address = image_of({"main: c.bstop; .data; x:", other});
  EXPECT_EQ(same_address.symbol_at(0x1000)->declared.type, DataType::kS32);
  EXPECT_THAT(link_error({main, other + "; .input x"}),
              StartsWith("b.o: error: the input 'x' has the name of a symbol in another object"));
  EXPECT_TRUE(image_of({main, other + "; .input x; .globl x"}).find("x")->declared.input);
}

const std::string kOneArray = "main: c.bstop; .requires pes=4; .data; x: .zero 6; .array x, S16, 3";

TEST(Declarations, TheNoteHasTheDocumentedFormatAndIsRefusedIfCorrupt) {
  const auto description = [](uint64_t pes, const std::string& type, char flags, uint64_t extent) {
    return bytes_of(pes, 8) + std::string(32, '\0') + 'x' + '\0' + bytes_of(0x1000, 8) +
           bytes_of(6, 8) + type + '\0' + flags + '\1' + bytes_of(extent, 8);
  };
  const std::string file = executable_of({kOneArray});
  const std::string good = description(4, "S16", 2, 3);
  const size_t at = file.find(good);
  ASSERT_NE(at, std::string::npos);
  const std::vector<std::pair<std::string, std::string>> cases{
      {description(9, "S16", 2, 3), "9 PEs"},
      {description(4, "S17", 2, 3), "unknown type"},
      {description(4, "S16", 6, 3), "the flags 0x6"},
      {description(4, "S16", 2, 4), "which takes 8"},
      {description(4, "S16", 2, (uint64_t{1} << 63) + 3), "past the limit"}};
  for (const auto& each : cases) {
    const std::string changed = std::string(file).replace(at, good.size(), each.first);
    EXPECT_THAT(
        refusal([&] { elf::load(changed, "k.elf"); }),
        AllOf(StartsWith("k.elf: offset 0x"), HasSubstr("corrupt"), HasSubstr(each.second)));
  }
}

TEST(Declarations, ThatAreCorruptInAManifestAreRefused) {
  const elf::RawImage raw = elf::make_raw(image_of({kOneArray}));
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"symbols": {"x": {"type": "S17"}}})", "unknown type"},
      {R"({"symbols": {"x": {"type": 4}}})", "unknown type"},
      {R"({"symbols": {"x": {"shape": [4]}}})", "which takes 8"},
      {R"({"symbols": {"x": {"shape": [-3]}}})", "not a list of whole numbers"},
      {R"({"symbols": {"x": {"shape": 3}}})", "not a list of whole numbers"},
      {R"({"symbols": {"x": {"input": "yes"}}})", "not true or false"},
      {R"({"symbols": {"x": {"address": 1000000}}})", "outside the program"},
      {R"({"requires": {"pes": 4294967297}})", "at most 4"},
      {R"({"requires": {"hand_bytes": "16K"}})", "not a whole number"},
      {R"({"requires": 4})", "not a JSON object"}};
  for (const auto& [patch, cause] : cases) {
    nlohmann::json manifest = nlohmann::json::parse(raw.manifest);
    manifest.merge_patch(nlohmann::json::parse(patch));
    EXPECT_THAT(refusal([&] {
                  elf::load_raw({raw.bytes, manifest.dump()}, "m");
                }),
                AllOf(StartsWith("m: "), HasSubstr(cause)));
  }
}

TEST(Declarations, CoverAllDataOfTheShippedKernels) {
  for (const std::string name : {"first", "matmul", "quantise", "shared", "cooperative"}) {
    const elf::Image image = as::load_program(PTO_ROOT "/sw/kernels/" + name + ".s");
    EXPECT_EQ(image.requirements.pes, name == "cooperative" ? 4U : 0U) << name;
    for (const elf::Image::Symbol& symbol : image.symbols) {
      if (symbol.executable || symbol.address == image.stack_pointer) continue;
      EXPECT_TRUE(symbol.declared.type && symbol.declared.shape) << name << ": " << symbol.name;
    }
  }
}

using SourceFiles = InFolder;

TEST_F(SourceFiles, AreAllThatWasReadToMakeAProgram) {
  using testing::UnorderedElementsAre;
  write_file("k.s", "main: c.bstop\n.include \"data.inc\"");
  write_file("data.inc", ".data\n.incbin \"weights\"");
  write_file("weights", "1234");
  const elf::Image image = as::load_program("k.s");
  EXPECT_THAT(image.sources, UnorderedElementsAre("k.s", "./data.inc", "./weights"));
  write_file("k.o", elf::write_elf(object_of("main: c.bstop")));
  EXPECT_THAT(as::load_program("k.o").sources, UnorderedElementsAre("k.o"));
  const elf::RawImage raw = elf::make_raw(image);
  write_file("k.bin", raw.bytes);
  write_file("k.bin.json", raw.manifest);
  EXPECT_THAT(as::load_program("k.bin").sources, UnorderedElementsAre("k.bin", "k.bin.json"));
}

}  // namespace
}  // namespace pto::test
