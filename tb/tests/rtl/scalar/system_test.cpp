// The SYS forms. The expected values were worked out from the specification.

#include <fmt/format.h>

#include <set>
#include <sstream>

#include "isa/forms.hpp"
#include "sw/base/file.hpp"
#include "tb/tests/rtl/scalar/short_program.hpp"

namespace pto::system_forms {
namespace {

using isa::Rule;

// 2^60 x 2^60, as a product converted to FP16: it overflows, some time after it has committed.
const std::string kOverflowingProduct = R"(
    hl.liu 0x5d800000, ->a0
    swi a0, [s8, 128]
    addi s8, 128, ->a0
    .irp layout, ND2M16, ND2N8
      BSTART.TLOAD FP32
      B.DATR \layout, Zero
      C.B.DIMI 1, ->lb0
      C.B.DIMI 1, ->lb1
      B.IOT mask=1111, last, ->t<512B>
      B.IOR [a0, zero]
    .endr
    BSTART.TMATMUL FP32
    B.FPATR 1, 0, 0, 0, 0, 0, 0
    C.B.DIMI 1, ->lb0
    C.B.DIMI 1, ->lb1
    C.B.DIMI 1, ->lb2
    B.IOT t#2, t#1, mask=1111, last, ->m<512B>
    C.BSTART.SYS FALL
)";

class System : public ShortProgram {};
PTO_ON_EVERY_CONFIG(System);

TEST_P(System, AdviceChangesNothing) {
  expect_results({5}, R"(
      C.BSTART.SYS FALL
      addi zero, 5, ->a0
      sdi a0, [s8, 0]
      .irp form, assert, bse, bwe, bwi, bwt, bc.iva, ic.iva
        \form s8
      .endr
      .irp form, iva, cva, civa, isw, csw, cisw, zva
        dc.\form s8
      .endr
      bc.iall
      ic.iall
      dc.iall
  )");
}

TEST_P(System, AFenceWaitsForTileBundles) {
  const auto time_of = [](const std::string& form) {
    test::Kernel kernel = program(kOverflowingProduct + "ssrget CYCLE, ->a0\n" + form + R"(
        ssrget CYCLE, ->a1
        sub a1, a0, ->a0
        sdi a0, [s8, 0]
    )");
    sim::Options options = steady();
    options.memory.latency = 1000;
    EXPECT_TRUE(test::ok(kernel.run(options)));
    return kernel.read<uint64_t>("out")[0];
  };
  EXPECT_GT(time_of("fence.d 3, 3"), 500);
  EXPECT_LT(time_of("bse zero"), 50);
}

TEST_P(System, SomeFormsMakeTheCoreFetchAgain) {
  const auto thrice = [](const std::string& form) {
    return cycles(fmt::format(".balign 64\n C.BSTART.SYS FALL\n .rept 3\n {}\n .endr\n", form),
                  100);
  };
  const uint64_t plain = thrice("fence.d 7, 7");
  for (const char* form : {"fence.i", "fence.d 8, 0", "fence.d 0, 8", "ic.iall", "ic.iva s8"}) {
    EXPECT_GT(thrice(form), plain + 200) << form;
  }
}

class SystemRegisters : public ShortProgram {
 protected:
  void SetUp() override {
    if (config().system_registers == 0) GTEST_SKIP() << "the configuration has no system registers";
  }
};
PTO_ON_EVERY_CONFIG(SystemRegisters);

TEST_P(SystemRegisters, StartAsTheSpecificationResetsThem) {
  expect_results({0, 0, 0, 0, 0, 1, 0, 0, 262144, 0, 0}, R"(
      C.BSTART.SYS FALL
      .irp address, 0, 1, 0x20, 0x21, 0x22, 0x23, 0x24, 0x25, 0x27, 0x50, 0x51
        hl.ssrget \address, ->a0
        sdi a0, [s8, 0]
        addi s8, 8, ->s8
      .endr
  )");
}

TEST_P(SystemRegisters, FourKeepWhatIsWritten) {
  expect_results({-1UL, 9, -2UL, -0x21UL, -0x26UL}, R"(
      C.BSTART.SYS FALL
      .irp address, 0, 1, 0x20, 0x25
        subi zero, 1 + \address, ->a0
        hl.ssrset a0, \address
      .endr
      addi zero, 9, ->a0
      ssrswap a0, THREAD_PTR, ->a0
      c.ssrget 0, ->t
      c.ssrget 1, ->t
      ssrget CORE_STATE, ->a1
      ssrget CORE_FEATURE_ENABLE, ->a2
      hl.sdip a0, t#2, [s8, 0]
      hl.sdip t#1, a1, [s8, 16]
      sdi a2, [s8, 32]
  )");
}

TEST_P(SystemRegisters, OthersFault) {
  const std::string start = "C.BSTART.SYS FALL\n";
  expect_fault(start + "ssrswap a0, CYCLE, ->a0\n", Rule::kSystemRegisterReadOnly, 0xc00);
  expect_fault(start + "ssrset a0, 0xf02\n", Rule::kSystemRegisterNotImplemented, 0xf02);
  expect_fault(start + "hl.ssrget 0x1010, ->a0\n", Rule::kSystemRegisterNotImplemented, 0x1010);
  expect_fault(start + "lsrget 1, ->a0\n", Rule::kBundleWordMissing, 1);
  expect_fault(start + "lsrget 4, ->a0\n", Rule::kBundleWordMissing, 4);
}

TEST_P(SystemRegisters, TheFlagsIncludeEveryOlderBundle) {
  constexpr uint64_t kOverflow = uint64_t{4 | 16} << 32;
  const std::string read = "ssrget CORE_STATE, ->a0\n sdi a0, [s8, 0]\n";
  expect_results({kOverflow}, kOverflowingProduct + read);
  expect_results({0}, kOverflowingProduct + "ssrset zero, CORE_STATE\n" + read);
  if (config().scalar_float == 0) return;
  expect_results({kOverflow | uint64_t{2} << 32},
                 kOverflowingProduct + "frecip.fs zero, ->zero\n fabs.fs a0, ->a0\n" + read);
}

TEST_P(SystemRegisters, LsrgetShowsTheOpenBundle) {
  expect_results({0, 0, 0x521, 0x5a1, 0x80, 0xa02}, R"(
    1:
      BSTART.FP COND, 2f
      B.CATR atomic, rl
      .irp word, 0, 1, 2
        lsrget \word, ->t
      .endr
      setc.eq zero, zero
      lsrget 2, ->t
    2:
      C.BSTART.STD FALL
      lsrget 2, ->a2
      C.BSTART.SYS FALL
      B.CATR aq, far
      lsrget 2, ->a3
      hl.liu 1b, ->a0
      hl.liu 2b, ->a1
      sub t#4, a0, ->a0
      sub t#3, a1, ->a1
      hl.sdip a0, a1, [s8, 0]
      hl.sdip t#2, t#1, [s8, 16]
      hl.sdip a2, a3, [s8, 32]
  )");
}

TEST(ScalarManual, ListsExactlyTheFormsThatAreLeft) {
  const std::string manual = read_file(PTO_ROOT "/docs/scalar.md");
  const size_t start = manual.find("## Forms that are left");
  ASSERT_NE(start, std::string::npos);
  std::set<std::string> listed;
  std::istringstream lines(manual.substr(start, manual.find("\n## ", start) - start));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("| `")) continue;
    std::istringstream cell(line.substr(0, line.find('|', 1)));
    for (std::string name; std::getline(cell, name, '`') && std::getline(cell, name, '`');) {
      listed.insert(name);
    }
  }
  std::set<std::string> left;
  for (const isa::FormInfo& form : isa::rows<isa::Form>()) {
    if (form.action == isa::Action::kUnimplemented) left.emplace(form.name);
  }
  EXPECT_EQ(listed, left);
}

}  // namespace
}  // namespace pto::system_forms
