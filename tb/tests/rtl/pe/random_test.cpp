// How the PE as a whole ends seeded random programs that go wrong. Set PTO_SEEDS to run more.

#include <algorithm>
#include <set>

#include "tb/regress/mix.hpp"
#include "tb/tests/support/kernel.hpp"
#include "tb/tests/support/seeds.hpp"

namespace pto::test {
namespace {

constexpr uint64_t kMemoryBytes = 256 * 1024;

class RandomPrograms : public CoreTest {
 protected:
  static Kernel kernel(uint64_t seed, unsigned steps, const std::string& ending = "") {
    regress::ProgramBuilder program(config(), seed);
    regress::Mix(program).steps(steps);
    program.append(ending);
    return Kernel(program.text(), kMemoryBytes);
  }

  static sim::Options timing(uint64_t seed) {
    sim::Options options = seed % 2 == 0 ? steady() : stalled(seed);
    options.memory.latency = seed % 3 == 0 ? 200 : static_cast<uint32_t>(1 + seed % 40);
    return options;
  }
};
PTO_ON_EVERY_CONFIG(RandomPrograms);

// All but the last row of the faulting store lie in memory, and none of them may be written.
TEST_P(RandomPrograms, AFaultLetsOlderBundlesFinishAndChangesNothing) {
  constexpr uint64_t kBase = kMemoryBytes - 7 * 64;
  const std::string faulting = R"(
    C.BSTART.STD FALL
    hl.liu arena, ->s0
    BSTART.TLOAD U8
    C.B.DIMI 64, ->lb0
    C.B.DIMI 8, ->lb1
    B.IOT mask=1111, last, ->t<512B>
    B.IOR [s0, zero], []
    C.BSTART.STD FALL
    addi zero, 64, ->a1
    hl.liu )" + std::to_string(kBase) +
                               R"(, ->a0
    BSTART.TSTORE U8
    B.IOT t#1, mask=1111, last
    B.IOR [a0, a1], []
  )";
  for (uint64_t seed = 1; seed <= seeds(12); ++seed) {
    SCOPED_TRACE(seed);
    Kernel without = kernel(seed, 20);
    ASSERT_TRUE(ok(without.run(on_model(GetParam()))));
    Kernel with = kernel(seed, 20, faulting);
    const sim::Outcome outcome = with.run(timing(seed));
    ASSERT_TRUE(breaks(outcome, isa::Rule::kTransferOutOfRange));
    EXPECT_EQ(outcome.fault.value, kMemoryBytes);
    EXPECT_EQ(with.read<uint8_t>("arena"), without.read<uint8_t>("arena"));
    const auto& memory = with.program().memory;
    EXPECT_EQ(std::count(memory.begin() + kBase, memory.end(), 0), kMemoryBytes - kBase);
  }
}

// Whatever a damaged program does, the RTL and the model must say the same about it.
TEST_P(RandomPrograms, DamagedProgramsEndAlike) {
  std::set<isa::Rule> rules;
  for (uint64_t seed = 1; seed <= seeds(40); ++seed) {
    Kernel intact = kernel(seed, 8);
    const uint64_t first = intact.address("_start");
    const uint64_t bytes = intact.address("end") - first;
    regress::Random random(seed);
    for (unsigned attempt = 0; attempt < 10; ++attempt) {
      Kernel damaged = intact;
      for (unsigned flips = 1 + random.below(3); flips > 0; --flips) {
        const uint64_t bit = random.below(8 * bytes);
        damaged.program().memory[first + bit / 8] ^= static_cast<uint8_t>(1U << bit % 8);
      }
      sim::Options options = steady();
      options.memory.latency = 2;
      options.max_cycles = 50'000;
      const sim::Outcome outcome = damaged.run(options);
      ASSERT_NE(outcome.status, sim::Status::kMismatch)
          << "seed " << seed << ", attempt " << attempt << ": " << outcome.report;
      rules.insert(outcome.fault.rule);
    }
  }
  EXPECT_GE(rules.size(), 20U) << "the damage no longer reaches many rules";
}

}  // namespace
}  // namespace pto::test
