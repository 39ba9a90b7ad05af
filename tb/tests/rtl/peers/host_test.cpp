// The registers that only a core of four PEs has, as its host sees them.

#include "tb/sim/testbench.hpp"
#include "tb/tests/rtl/peers/program.hpp"

namespace pto::test {
namespace {

class Host : public FourPeRtlTest {};

TEST_F(Host, TheShownPeStaysWhileAWriteLacksItsAddress) {
  Kernel kernel = peers("");
  sim::Testbench bench{steady(), kernel.program().memory};
  const sim::RegisterPins& host = bench.core().pins().registers;
  bench.write(isa::Register::kShownPe, 1);

  host.w_data = 2;
  host.w_valid = 1;
  ASSERT_TRUE(host.w_ready);
  bench.cycle();
  host.w_valid = 0;
  bench.cycle();
  EXPECT_EQ(bench.read(isa::Register::kShownPe), 1);

  host.aw_valid = 1;
  ASSERT_TRUE(host.aw_ready);
  bench.cycle();
  host.aw_valid = 0;
  for (int i = 0; i < 8 && !host.b_valid; ++i) bench.cycle();
  EXPECT_EQ(bench.read(isa::Register::kShownPe), 2);
}

}  // namespace
}  // namespace pto::test
