// The cases of the specification's hardware numeric vectors that concern the scalar core.
#include "tb/tests/support/profile.hpp"

#include "tb/tests/rtl/scalar/short_program.hpp"

namespace pto::test::profile {
namespace {

using ScalarProfile = Vectors;

// A third and its negative tell the four modes apart. The nearest FP32 is the greater in magnitude.
TEST_F(ScalarProfile, CoreStateSelectsTheRoundingMode) {
  int seen = 0;
  for (const json& vector : group("rounding_selection")) {
    if (vector.value("namespace", "") != "scalar-core-state-frm") continue;
    Kernel kernel = program("C.BSTART.SYS FALL\n addi zero, " + vector.at("raw").dump() + R"(, ->a0
        slli a0, 37, ->a0
        ssrset a0, CORE_STATE
        .irp three, 0x40400000, 0xc0400000
          hl.liu \three, ->a0
          frecip.fs a0, ->t
        .endr
        hl.sdip t#2, t#1, [s8, 0]
    )");
    ASSERT_TRUE(ok(kernel.run(on_model())));
    const std::string mode = vector.at("expected_mode");
    const std::vector<uint64_t> thirds = kernel.read<uint64_t>("out");
    EXPECT_EQ(thirds[0], mode == "RNE" || mode == "RTP" ? 0x3eaaaaabU : 0x3eaaaaaaU) << vector;
    EXPECT_EQ(thirds[1], mode == "RNE" || mode == "RTM" ? 0xbeaaaaabU : 0xbeaaaaaaU) << vector;
    ++seen;
  }
  EXPECT_EQ(seen, 6);
}

}  // namespace
}  // namespace pto::test::profile
