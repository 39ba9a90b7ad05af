// The language around the instructions: expressions, labels, directives, macros and messages.

#include "sw/asm/builder.hpp"
#include "tb/tests/sw/toolchain/support.hpp"

namespace pto::test {
namespace {

using Source = InFolder;

int64_t value_of(const std::string& expression) {
  return static_cast<int64_t>(elf::number_in(code_of(".quad " + expression)));
}

const elf::Symbol& symbol(const elf::Object& object, std::string_view name) {
  const auto found = std::ranges::find(object.symbols, name, &elf::Symbol::name);
  return object.symbols.at(static_cast<size_t>(found - object.symbols.begin()));
}

std::string first_instruction(const std::string& text) {
  const std::string lines = as::disassemble_bytes(code_of(text).substr(0, 6));
  return lines.substr(0, lines.find('\n'));
}

TEST_F(Source, ExpressionsFollowGnuAs) {
  EXPECT_EQ(value_of("1 + 2 * 3 - 8 / 4 % 3"), 5);
  EXPECT_EQ(value_of("1 + 1 << 4"), 17);
  EXPECT_EQ(value_of("4 + 3 & 1"), 5);
  EXPECT_EQ(value_of("-(0x10 | 0b11) ^ ~010"), -19 ^ ~8);
  EXPECT_EQ(value_of("(2 < 3) + (2 == 3) + !0 + (1 && 2) + (0 || 0)"), 1);
  EXPECT_EQ(value_of("'#' + ';' + '\\n' + 1UL"), '#' + ';' + '\n' + 1);
  EXPECT_EQ(value_of("(1 << 63) / -1"), INT64_MIN);
  EXPECT_EQ(value_of("(b - a) / 2; a: .zero 6; b:"), 3);
  EXPECT_THAT(error_of(".quad 1 / 0"), HasSubstr("k.s:1:9: error: division by zero"));
  EXPECT_THAT(error_of("a: .quad a * 2"), HasSubstr("an address can only"));
  EXPECT_THAT(error_of(".set a, b; .set b, a; .quad a"), HasSubstr("depends on itself"));
}

TEST_F(Source, AVariableHasItsLatestValue) {
  EXPECT_EQ(hex_of(".byte n; .set n, 1; .byte n; n = n + 1; .byte n"), "010102");
  EXPECT_THAT(error_of(".equiv n, 1; .equiv n, 2"), HasSubstr("defined already"));
  EXPECT_THAT(error_of("a:\na:"), HasSubstr("k.s:2:1: error: 'a' is defined already"));
}

TEST_F(Source, NumberedLabelsAreFoundBackwardsAndForwards) {
  EXPECT_EQ(canonical("1: j 1f; j 1b; 1: j 1b"), "j 4; j -2; j 0");
  EXPECT_THAT(error_of("j 2f"), HasSubstr("no label 2: comes after"));
  EXPECT_THAT(error_of("j 2b"), HasSubstr("no label 2: comes before"));
  EXPECT_THAT(error_of("j .Lnowhere"), HasSubstr("'.Lnowhere' is not defined"));
}

TEST_F(Source, ABranchTakesTheShortestFormThatReaches) {
  const auto over = [](const std::string& start, int bytes) {
    return first_instruction(fmt::format("{}, far; .zero {}; far:", start, bytes));
  };
  EXPECT_EQ(over("BSTART.STD COND", 4092), "C.BSTART COND, 2047");
  EXPECT_EQ(over("BSTART.STD COND", 4094), "BSTART.STD COND, 2049");
  EXPECT_EQ(over("BSTART.STD COND", 131066), "BSTART.STD COND, 65535");
  EXPECT_EQ(over("BSTART.STD COND", 131068), "BSTART COND, 65536");
  EXPECT_EQ(over("C.BSTART DIRECT", 4094), "BSTART DIRECT, 2049");
  EXPECT_EQ(over("BSTART.STD.exact DIRECT", 0), "BSTART.STD DIRECT, 2");
  EXPECT_EQ(code_of("back: .zero 4096; C.BSTART COND, back").size(), 4098U);
  EXPECT_EQ(code_of("back: .zero 4098; C.BSTART COND, back").size(), 4102U);
  EXPECT_EQ(canonical("BSTART.CALL elsewhere, r, ->ra; r:"), "BSTART DIRECT, 0; c.setret 1, ->ra");
  EXPECT_EQ(first_instruction("c.setret r, ->ra; .zero 62; r:"), "setret 33, ->ra");
  EXPECT_THAT(error_of("BSTART.FP COND, far; .zero 131068; far:"), HasSubstr("does not reach"));
}

TEST_F(Source, ABranchThatGrowsCanPushAnotherOutOfReach) {
  EXPECT_EQ(first_instruction("C.BSTART COND, a; C.BSTART COND, b; .zero 4090; a: .zero 8; b:"),
            "BSTART COND, 2049");
}

TEST_F(Source, PaddingInCodeCanBeRunThrough) {
  EXPECT_EQ(canonical("a: C.BSTART COND, a; .p2align 3; b: .2byte b - a"),
            "C.BSTART COND, 0; C.BSTART.STD FALL; C.BSTART.STD FALL; C.BSTART.STD FALL; "
            "c.add zero, zero, ->t");
  EXPECT_THAT(error_of(".byte 1; c.bstop"), HasSubstr("odd address"));
}

TEST_F(Source, DataDirectivesGiveTheirBytes) {
  EXPECT_EQ(hex_of(".byte -1, 2; .short 3; .word 4; .quad 5"), "ff020300040000000500000000000000");
  EXPECT_EQ(hex_of(R"(.ascii "a#;\"\x41\101"; .asciz "//")"), "61233b2241412f2f00");
  EXPECT_EQ(hex_of(".float 1.5, -0.0; .double 0x1p1"), "0000c03f000000800000000000000040");
  EXPECT_EQ(hex_of(".space 2, 7; .fill 2, 2, 0x102; .balign 8, 9; .zero 1"), "070702010201090900");
  EXPECT_THAT(error_of(".bss; .byte 1"), HasSubstr("only zeros"));
}

TEST_F(Source, SectionsAndSymbolsAreAsACompilerWritesThem) {
  const elf::Object object = object_of(R"(
    .file "k.cpp"
    .section .text.f,"ax",@progbits
    .globl f
    .p2align 2
    .type f,@function
f:  BSTART.STD COND, f
    .pushsection .rodata.str1.1,"aMS",@progbits,1
s:  .asciz "x"
    .popsection
    C.BSTOP
.Lend:
    .size f, .Lend-f
    .weak w
    .extern e
    .comm c, 24, 8
    .ident "clang"
    .section ".note.GNU-stack","",@progbits
    .addrsig)");
  const elf::Symbol& f = symbol(object, "f");
  EXPECT_EQ(object.sections[f.section].name, ".text.f");
  EXPECT_EQ(object.sections[f.section].alignment, 4U);
  EXPECT_EQ(f.size, 4U);
  EXPECT_EQ(f.type, elf::Symbol::Type::kFunction);
  EXPECT_EQ(f.binding, elf::Symbol::Binding::kGlobal);
  EXPECT_FALSE(object.sections[symbol(object, "s").section].writable);
  EXPECT_EQ(symbol(object, "w").binding, elf::Symbol::Binding::kWeak);
  EXPECT_TRUE(object.sections[symbol(object, "c").section].zeroed);
  EXPECT_EQ(object.symbols.size(), 4U);
}

TEST_F(Source, ADataLabelExtendsToItsLastByte) {
  const elf::Object object = object_of(
      ".data; a: alias: .byte 1; .balign 4; .Lin: .byte 2; .balign 8; .balign 64; b: .zero 3");
  EXPECT_EQ(symbol(object, "a").size, 5U);
  EXPECT_EQ(symbol(object, "alias").size, 5U);
  EXPECT_EQ(symbol(object, "b").size, 3U);
}

TEST_F(Source, MacrosTakeDefaultsKeywordsAndOperands) {
  EXPECT_EQ(canonical(R"(
    .macro Bind hand, age=1, rest:vararg
      B.IOT \hand#\age, t#\age, \rest
    .endm
    .macro load to from
.Lhere\@: ldi \from, \to
    .endm
    bind m, , last, ->n<1KB>
    BIND age=2 hand=u rest=mask=0001
    load ->a0 [sp, 4 + 4]
    load ->t, [t#1, 0])"),
            "B.IOT m#1, t#1, mask=1111, last, ->n<1KB>; B.IOT u#2, t#2, mask=0001; "
            "ldi [sp, 8], ->a0; ldi [t#1, 0], ->t");
  EXPECT_EQ(
      hex_of(".macro down n; .if \\n == 0; .exitm; .endif; .byte \\n; down (\\n-1); .endm; down 3"),
      "030201");
  EXPECT_THAT(error_of(".macro m a:req; .endm; m"), HasSubstr("the argument 'a'"));
  EXPECT_THAT(error_of(".macro m a; .endm; m 1, 2"), HasSubstr("too many"));
}

TEST_F(Source, RepeatsAndConditionsNest) {
  EXPECT_EQ(hex_of(R"(
    i = 0
    .rept 3
      .if i == 0
        .rept 2; .byte 1; .endr
      .elseif i == 1
        .irp v, 2, 3; .byte \v; .endr
      .else
        .ifdef nothing
          .if undefined; no such instruction; .endif
        .else
          .irpc d, 45; .byte \d; .endr
        .endif
      .endif
      i = i + 1
    .endr
    .rept 0; .byte 9; .endr)"),
            "010102030405");
  EXPECT_THAT(error_of("\n.if 1"), HasSubstr("k.s:2:1: error: this has no .endif"));
  EXPECT_THAT(error_of(".rept 2"), HasSubstr("no .endr"));
  EXPECT_THAT(error_of(".endif"), HasSubstr("no .if"));
}

TEST_F(Source, FilesAreIncludedFromBesideTheirUser) {
  std::filesystem::create_directories("données/深");
  write_file("données/深/inner.s", "\xEF\xBB\xBF.incbin \"w.bin\", 1, 2\r\n");
  write_file("données/深/w.bin", std::string("\1\0\3\4", 4));
  write_file("données/bad.s", "\n  nonsense");
  EXPECT_EQ(object_of(".include \"深/inner.s\"", "données/k.s").sections[0].bytes,
            std::string("\0\3", 2));
  EXPECT_EQ(as::assemble(".include \"inner.s\"", "k.s", {{"données/深"}, {}}).sections[0].size, 2U);
  EXPECT_THAT(error_of(".include \"données/bad.s\""),
              AllOf(StartsWith("données/bad.s:2:3: error:"), HasSubstr("k.s:1:10: note:")));
  EXPECT_THAT(error_of(".incbin \"absent\""), HasSubstr("no file 'absent'"));
}

TEST_F(Source, UntidyTextReadsLikeCleanText) {
  const std::string clean = code_of("a:\n addi t#1, 1, ->t\n B.IOT u#2\n");
  for (const std::string text : {
           "a:\r\n addi t#1, 1, ->t\r\n B.IOT u#2\r\n",
           "a:\r addi t#1, 1, ->t\r B.IOT u#2",
           "\xEF\xBB\xBF"
           "a:\taddi\tt#1 ,\t1,->\tt\n\n\fB.IOT\xC2\xA0u#2\x1A",
           "a: # größe's \"\n addi t#1, 1, ->t// 注释 /*\n/* two\nlines */ B.IOT /**/ u#2#1",
       }) {
    EXPECT_EQ(code_of(text), clean) << text;
  }
  EXPECT_THAT(error_of(std::string("a\0:\0", 4)), HasSubstr("UTF-16"));
  EXPECT_THAT(error_of("\n/* open"), HasSubstr("k.s:2:1: error: this comment has no */"));
}

TEST_F(Source, AllErrorsComeInOrderWithTheirLineAndACaret) {
  EXPECT_EQ(error_of("j .Lgone # é\r\n\tfrob a0\r\n/* é */ addi a0, 5000, ->t\r\n"),
            "k.s:1:3: error: the label '.Lgone' is not defined\n"
            "j .Lgone # é\n"
            "  ^\n"
            "k.s:2:2: error: unknown instruction 'frob'\n"
            "\tfrob a0\n"
            "\t^\n"
            "k.s:3:18: error: 5000 is out of range: ADDI takes 0..4095\n"
            "/* é */ addi a0, 5000, ->t\n"
            "                 ^");
}

TEST_F(Source, AnErrorInAMacroShowsTheBodyAndTheCallOnce) {
  EXPECT_EQ(error_of(".macro m v\n.byte \\v\n.endm\n.rept 50\nm 300\n.endr"),
            "k.s:2:7: error: 300 is out of range: 8 bits hold -128..255\n"
            ".byte 300\n"
            "      ^\n"
            "k.s:5:1: note: reached from here\n"
            "m 300\n"
            "^");
}

TEST_F(Source, WhatIsPastALimitIsRefused) {
  write_file("self.s", ".include \"self.s\"");
  for (const std::string& text : std::vector<std::string>{
           ".macro m; m; m; .endm; m",
           ".macro m a; m \\a\\a; .endm; m x",
           ".include \"self.s\"",
           ".rept 1000000000000; .endr",
           ".rept 100000; .rept 100000; c.bstop; .endr; .endr",
           ".zero 1 << 40",
           ".bss; .zero 1 << 62",
           ".fill 1 << 61, 8",
           ".quad " + std::string(100000, '('),
           ".quad " + std::string(100000, '-'),
       }) {
    EXPECT_THAT(error_of(text), HasSubstr("limit")) << text.substr(0, 60);
  }
  EXPECT_EQ(code_of(".rept 300; .rept 300; c.bstop; .endr; .endr").size(), 180000U);
}

TEST_F(Source, TheBuilderGivesTheSameObjectAsItsText) {
  using isa::Field;
  using isa::Form;
  as::Builder code("k.s");
  const as::SymbolId data = code.symbol("data");
  const as::SymbolId loop = code.symbol("main");
  code.define(loop);
  code.emit(as::make(Form::kBSTART_STD_COND), {code.value(loop)});
  code.emit(as::make(Form::kADDTPC, {{Field::kDst, 2}}),
            {code.value(data) + 8, elf::RelocationType::kPcHigh});
  code.emit(as::make(Form::kADDI, {{Field::kLeft, 2}, {Field::kDst, 2}}),
            {code.value(data) + 8, elf::RelocationType::kPcLow});
  code.emit(as::make(Form::kADD, {{Field::kLeft, 2}, {Field::kRight, 3}, {Field::kDst, 4}}));
  code.select({".data"});
  code.define(data);
  code.integer(code.value(loop), 8);
  const auto linked = [](const elf::Object& object) {
    const elf::Object program = as::link_program({object});
    return program.sections[0].bytes + program.sections[2].bytes;
  };
  EXPECT_EQ(linked(code.finish()), linked(object_of(R"(
main: BSTART.STD COND, main
      addtpc %tpcrel_hi(data + 8), ->a0
      addi a0, %tpcrel_lo(data + 8), ->a0
      add a0, a1, ->a2
      .data
data: .quad main)")));
}

}  // namespace
}  // namespace pto::test
