// Corners that the bins are too coarse to name, and that random data seldom finds.

#include "sw/isa/types.hpp"
#include "tb/tests/system/coverage/script.hpp"

namespace pto::test {
namespace {

class Corners : public CoreTest {};
PTO_ON_EVERY_CONFIG(Corners);

TEST_P(Corners, ZerosOfEitherSignAreEqual) {
  if (config().vector_lanes == 0) GTEST_SKIP() << "the configuration has no vector unit";
  for (const auto& type : isa::rows<isa::DataType>()) {
    if ((info(isa::TypeSet::kFloating).members >> code(type.id) & 1) == 0) continue;
    const unsigned sign = isa::element_bits(type.id) - 1;
    const isa::TileShape shape = fitted(isa::Layout::kRowMajor, type.id, 1, 8, 64);
    Script script(1);
    Script::Bundle compare = shaped("TCMP", shape);
    for (const unsigned period : {1U, 2U}) {
      compare.sources.push_back(script.load(shape, false, [&](unsigned, unsigned column) {
        return uint64_t{column / period % 2} << sign;
      }));
    }
    compare.sizes = {1};

    // A predicate is stored as its bits.
    Script::Bundle store{"TSTORE U8"};
    store.sources = {script.add(compare)};
    store.registers = {Script::kScratch};
    script.add(store);
    Kernel kernel = script.kernel();
    ASSERT_TRUE(ok(kernel.run(steady()))) << type.name;
    EXPECT_EQ(kernel.program().memory[Script::kScratch], 0xff) << type.name;
  }
}

}  // namespace
}  // namespace pto::test
