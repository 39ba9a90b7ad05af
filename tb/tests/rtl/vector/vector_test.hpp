// The fixture of the tests that need the vector unit.
#pragma once

#include "tb/regress/steps.hpp"
#include "tb/tests/support/kernel.hpp"
#include "tb/tests/support/seeds.hpp"

namespace pto::test {

using regress::ProgramBuilder;

class VectorTest : public CoreTest {
 protected:
  void SetUp() override {
    if (config().vector_lanes == 0) GTEST_SKIP() << "the configuration has no vector unit";
  }

  static ProgramBuilder builder(uint64_t seed) { return {config(), seed}; }
};

}  // namespace pto::test
