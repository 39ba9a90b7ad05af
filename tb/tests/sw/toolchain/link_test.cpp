// Objects, the linker, the loader and the listing of whole files. Linked programs are run on the
// reference model, so that an address is right because the machine finds what is there.

#include <random>

#include "tb/tests/sw/toolchain/identity.hpp"
#include "tb/tests/sw/toolchain/linked.hpp"

namespace pto::test {
namespace {

// Every kind of section, symbol and relocation. It exits with 1 + 20 + 300 + 4000 + 50000.
const std::vector<std::string> kProgram{R"(
        .globl main
main:   FENTRY [ra ~ ra], sp!, 8
        BSTART.CALL first, 1f, ->ra
1:      C.BSTART
.Lhigh: addtpc %tpcrel_hi(twenty), ->t
        lwi.u [t#1, %tpcrel_lo(.Lhigh)], ->t
        add a0, t#1, ->a0
        lui %hi(table + 8), ->t
        addi t#1, %lo(table + 8), ->t
        ldi [t#1, 0], ->t
        lwi [t#1, 0], ->t
        add a0, t#1, ->a0
        lw.pcr [local], ->t
        add a0, t#1, ->a0
        hl.addi a0, constant, ->a0
        hl.addi a0, absent, ->a0
        FRET.STK [ra ~ ra], sp!, 8
        .weak absent, first
first:  ebreak 0
        .section .rodata
local:  .word 4000
        .data
table:  .quad 0, hundreds
        .array table, U64, 2, 1
        .requires pes=1
        .bss
        .zero 100)",
                                        R"(
        .globl first, twenty, hundreds, constant
        constant = 50000
        .section .text.first
first:  C.BSTART.STD RET
        c.movi 1, ->a0
        C.BSTOP
        .data
local:  .byte 9
        .p2align 6
twenty: .word 20
hundreds: .word 300)"};

TEST(Link, JoinsObjectsIntoAProgramThatRuns) { EXPECT_EQ(exit_status(image_of(kProgram)), 54321U); }

TEST(Link, FindsAnAddressFromEveryDistance) {
  for (const uint64_t base : {0x100U, 0x7f6U, 0x7feU, 0x802U, 0xffcU}) {
    for (const int gap : {0, 2047, 2048, 4095}) {
      const elf::Image image = image_of({fmt::format(R"(
main: C.BSTART.STD RET
      addtpc %tpcrel_hi(x), ->a0
      addtpc %tpcrel_hi(x), ->a1
      addtpc %tpcrel_hi(main), ->u
      addi a0, %tpcrel_lo(x), ->a0
      addi a1, %tpcrel_lo(x), ->a1
      addi u#1, %tpcrel_lo(main), ->a2
      add a0, a1, ->a0
      add a0, a2, ->a0
      C.BSTOP
      .data; .zero {}; x: .byte 0)",
                                                     gap)},
                                        {base});
      EXPECT_EQ(exit_status(image), 2 * image.find("x")->address + base) << base << " " << gap;
    }
  }
  EXPECT_THAT(error_of("addi a0, %tpcrel_lo(x), ->a0"), HasSubstr("no addtpc before this"));
}

TEST(Link, CompletesTheAddtpcThatAQueueOperandNames) {
  const elf::Image image = image_of({R"(
main: C.BSTART.STD RET
      addtpc %tpcrel_hi(x), ->t
      addtpc %tpcrel_hi(x), ->t
      addi t#2, %tpcrel_lo(x), ->t
      addi t#2, %tpcrel_lo(x), ->a0
      add a0, t#1, ->a0
      C.BSTOP
      .data; x: .byte 0)"});
  EXPECT_EQ(exit_status(image), 2 * image.find("x")->address);
}

TEST(Link, AsksForLabelsWhereALowPartCouldCompleteEitherAddtpc) {
  constexpr std::string_view kCopied = R"(main: C.BSTART.STD RET
1:    addtpc %tpcrel_hi(x), ->a1
      addtpc %tpcrel_hi(x), ->a2
      c.movr a1, ->a3
      addi a3, %tpcrel_lo({}), ->a0
      C.BSTOP
      .data; x: .byte 0)";
  EXPECT_THAT(error_of(fmt::format(kCopied, "x")),
              AllOf(StartsWith("k.s:2:"), HasSubstr("give each addtpc a label")));
  const elf::Image image = image_of({fmt::format(kCopied, "1b")});
  EXPECT_EQ(exit_status(image), image.find("x")->address);
}

TEST(Link, RunsUpstreamsStartUpFile) {
  const std::string main = ".globl main; main: C.BSTART.STD RET; c.movi 7, ->a0; C.BSTOP\n";
  for (const std::string call_end : {"c.setret 2, ->ra", "c.setret 1, ->ra", "c.setret _end, ->ra",
                                     "c.setret 2, ->ra; c.bstop"}) {
    const std::string start = fmt::format(
        "_start: bstart.std call main; {}; _end: bstart.std fall; addi zero, 0x5e, ->x1; acrc 1; "
        "c.bstop\n",
        call_end);
    EXPECT_EQ(exit_status(image_of({start, main})), 7U) << call_end;
    EXPECT_EQ(exit_status(image_of({main + start})), 7U) << call_end;
  }
}

TEST(Link, KeepsDataOffTheCodesPagesAndTheStackAboveIt) {
  const elf::Image image = image_of({"main: c.bstop; .data; x: .word 1"}, {.stack_bytes = 100});
  EXPECT_EQ(image.find("main")->address, 0x100U);
  EXPECT_EQ(image.find("x")->address, 0x1000U);
  EXPECT_EQ(image.stack_pointer, 0x1010U + 112);
  EXPECT_EQ(image.memory_end, image.stack_pointer);
  EXPECT_EQ(image.symbol_at(0x1003)->name, "x");
  EXPECT_EQ(image.symbol_at(0x1004), nullptr);
}

TEST(Link, KeepsEachInstructionsLine) {
  const elf::Image image = image_of({"main: c.bstop\n.macro two\nc.bstop\nbstop\n.endm\n\ntwo",
                                     std::string(500, '\n') + ".rept 2\n.zero 40\nc.bstop\n.endr"});
  EXPECT_EQ(image.source_of(0x100), "a.s:1");
  EXPECT_EQ(image.source_of(0x104), "a.s:7");
  EXPECT_EQ(image.source_of(0x108 + 40), "b.s:503");
  EXPECT_EQ(image.source_of(0x108 + 42), "b.s:502");
  EXPECT_EQ(image.source_of(0xfe), "");
  EXPECT_EQ(image.source_of(0x1000), "");
}

TEST(Link, NamesWhatIsUndefinedDuplicateOrOutOfReach) {
  EXPECT_THAT(link_error({"main: j one\nj two", "two:"}),
              AllOf(HasSubstr("a.s:1: a.o(.text+0x0): error: undefined symbol 'one'"),
                    HasSubstr("undefined symbol 'two'; another object has it")));
  EXPECT_THAT(link_error({"main: .globl f; f:", ".globl f; f:"}),
              HasSubstr("b.o: error: duplicate symbol 'f', which a.o defines too"));
  EXPECT_THAT(link_error({"main:", "main:"}), HasSubstr("duplicate symbol 'main'"));
  EXPECT_THAT(link_error({"f: c.bstop"}), AllOf(HasSubstr("'_start'"), HasSubstr("'main'")));
  EXPECT_THAT(link_error({"main: ld.pcr [far], ->t; .byte far; .bss; .zero 1 << 20; far:"}),
              AllOf(HasSubstr("'far' fails: LD.PCR does not reach"), HasSubstr("8 bits hold")));
  EXPECT_THAT(link_error({"main: ld.pcr [odd], ->t; .data; .byte 0; odd:"}),
              HasSubstr("a multiple of 4"));
}

TEST(Identity, IsTheNoteThatTheAbiDescribes) {
  const std::string json = identity_text("0.58.2", kAbi, kPinned);
  EXPECT_EQ(json.size(), 165U);
  EXPECT_THAT(small_object(), HasSubstr(note_of(json)));
  EXPECT_THAT(small_executable(), HasSubstr(note_of(json)));
}

TEST(Identity, OfAnyOtherKindIsRefusedWithBothValues) {
  const std::string ours = note_of(identity_text("0.58.2", kAbi, kPinned));
  std::vector<std::pair<std::string, std::vector<std::string_view>>> cases{
      {"", {"missing-identity", ".note.pto.isa", kPinned}},
      {note_of(identity_text("0.58.3", kAbi, kPinned)),
       {"its release is \"0.58.3\"", "\"0.58.2\""}},
      {note_of(identity_text("0.58.2", "v0", kPinned)), {"its encoding_abi is \"v0\"", kAbi}},
      {note_of("{}"), {"its release is absent"}},
      {note_of("{"), {"corrupt"}},
      {ours.substr(0, 100), {"truncated"}},
  };
  for (const std::string_view old : kOldProjections) {
    const std::string note = note_of(identity_text("0.58.2", kAbi, old));
    cases.push_back({note, {"encoding_projection_sha256", old, kPinned}});
    cases.push_back({ours + note, {old, kPinned}});
  }
  for (const auto& each : cases) {
    const std::string object = with_notes(small_object(), each.first);
    const std::string executable = with_notes(small_executable(), each.first);
    for (const std::string& message : {refusal([&] { elf::read_elf(object, "old"); }),
                                       refusal([&] { elf::load(executable, "old"); }),
                                       refusal([&] { as::disassemble_elf(object, "old"); })}) {
      EXPECT_THAT(message, StartsWith("old: "));
      for (const std::string_view word : each.second) EXPECT_THAT(message, HasSubstr(word));
    }
  }
}

TEST(RawImage, RunsOnlyWithItsOwnManifest) {
  const elf::RawImage raw = elf::make_raw(image_of(kProgram));
  EXPECT_EQ(exit_status(elf::load_raw(raw, "m")), 54321U);
  EXPECT_THAT(raw.manifest, HasSubstr(kPinned));

  elf::RawImage old = raw;
  old.manifest.replace(old.manifest.find(kPinned), kPinned.size(), kOldProjections[0]);
  EXPECT_THAT(refusal([&] { elf::load_raw(old, "m"); }),
              AllOf(HasSubstr(kOldProjections[0]), HasSubstr(kPinned)));
  elf::RawImage changed = raw;
  changed.bytes[5] ^= 1;
  EXPECT_THAT(refusal([&] { elf::load_raw(changed, "m"); }), HasSubstr("CRC"));
}

TEST(CorruptElf, IsRefusedWithTheCauseAtEveryLength) {
  const std::string file = executable_of(kProgram);
  for (size_t length = 0; length < file.size(); ++length) {
    ASSERT_THAT(
        refusal([&] { elf::load(file.substr(0, length), "k.elf"); }),
        AllOf(StartsWith("k.elf: offset 0x"), HasSubstr(length < 4 ? "not an ELF" : "truncated")));
  }
  std::string foreign = file;
  foreign[offsetof(Elf64_Ehdr, e_machine)] = EM_X86_64;
  EXPECT_THAT(refusal([&] { elf::load(foreign, "k.elf"); }), HasSubstr("e_machine is 62"));
}

// Any other exception, or a crash, fails the test.
TEST(CorruptElf, IsReadOrRefusedWhateverIsChanged) {
  std::mt19937 random(3);
  int refused = 0;
  for (const std::string& file :
       {elf::write_elf(object_of(kProgram[0])), executable_of(kProgram)}) {
    for (int trial = 0; trial < 1500; ++trial) {
      std::string changed = file;
      char& byte = changed[random() % changed.size()];
      byte = static_cast<char>(byte ^ 1 << random() % 8);
      const auto use = [&] {
        elf::Object object = elf::read_elf(changed, "k");
        if (std::ranges::any_of(object.sections, [](const auto& s) { return s.size > 1 << 20; }))
          return;
        as::disassemble(object);
        if (!object.linked)
          changed = elf::write_elf(as::link_program({object, object_of(kProgram[1])}));
        (void)elf::load(changed, "k").source_of(0x104);
      };
      refused += refusal(use) != "(accepted)";
    }
  }
  EXPECT_GT(refused, 500);
}

std::string memory_of(const elf::Image& image) { return elf::make_raw(image).bytes; }

void expect_listings_round_trip(const std::vector<std::string>& sources) {
  std::vector<std::string> listings;
  listings.reserve(sources.size());
  for (const std::string& source : sources) {
    listings.push_back(as::disassemble_elf(elf::write_elf(object_of(source)), "k.o"));
    ASSERT_TRUE(code_of(listings.back()) == code_of(source)) << listings.back();
  }
  const elf::Image image = image_of(sources);
  EXPECT_TRUE(memory_of(image_of(listings)) == memory_of(image));
  const elf::Image again = image_of({as::disassemble_elf(executable_of(sources), "k.elf")});
  EXPECT_TRUE(memory_of(again) == memory_of(image));
  EXPECT_EQ(again.entry, image.entry);
  EXPECT_EQ(again.stack_pointer, image.stack_pointer);
  const elf::Image raw = image_of({as::disassemble(elf::load_raw(elf::make_raw(image), "m"))});
  EXPECT_TRUE(memory_of(raw) == memory_of(image));
  EXPECT_EQ(raw.entry, image.entry);
}

TEST(Listing, OfAProgramAssemblesToTheSameBytes) {
  expect_listings_round_trip(kProgram);
  expect_listings_round_trip({R"(
main: "odd name": a0: CYCLE:
      BSTART.STD.exact COND, main
      B.DIM zero, outside, ->lb0
      C.BSTART.exact DIRECT, near
      c.setret.exact near, ->ra
      .weak near
near: ssrget "CYCLE", ->t
      addi zero, "a0", ->t
      addtpc %tpcrel_hi(0x1234), ->t
      addi t#1, %tpcrel_lo(0x1234), ->t
      .set inside, . - 1
      .set beyond, . + 5000
      .byte 1, 2, 3
odd:  .zero 99
      .data
      j main
      .4byte odd - 1)",
                              ".globl outside; outside = 3; odd: c.bstop"});
}

TEST(Listing, OfAnyBytesAssemblesToTheSameBytes) {
  std::mt19937 random(4);
  for (int trial = 0; trial < 20; ++trial) {
    std::string source = "main:\n";
    for (int i = 0; i < 3001; ++i) {
      if (random() % 50 == 0) source += fmt::format("label{}:\n", i);
      source += fmt::format(".byte {}\n", random() % 256 & (trial % 2 == 0 ? 255 : random()));
    }
    expect_listings_round_trip({source});
  }
}

TEST(Listing, HasSymbolsLabelsIndentationAndData) {
  const std::string text = as::disassemble_elf(executable_of({R"(
main: C.BSTART; addtpc %tpcrel_hi(x), ->t; addi t#1, %tpcrel_lo(x), ->a0
1:    BSTART.TLOAD FP16; B.IOR [a0, a1]; C.BSTART COND, 1b; .2byte 0xfffc
      .data; x: .word 0)"}),
                                               "k.elf");
  EXPECT_THAT(text,
              AllOf(HasSubstr("\nmain:\n  C.BSTART.STD FALL "), HasSubstr("  x\n.L10a:\n"),
                    HasSubstr("\n  BSTART.TLOAD FP16 "), HasSubstr("\n    B.IOR [a0, a1] "),
                    HasSubstr("\n  C.BSTART COND, .L10a "), HasSubstr("\n  .2byte 0xfffc\n")));
}

}  // namespace
}  // namespace pto::test
