// What the tests of the vector unit have in common.
#pragma once

#include "tb/regress/steps.hpp"
#include "tb/tests/support/kernel.hpp"
#include "tb/tests/support/seeds.hpp"

namespace pto::test {

using regress::ProgramBuilder;

inline std::vector<std::string> vector_configs() {
  std::vector<std::string> names = built_configs();
  std::erase_if(names,
                [](const std::string& name) { return sim::built_config(name).vector_lanes == 0; });
  return names;
}

}  // namespace pto::test

#define PTO_ON_EVERY_VECTOR_CONFIG(suite)                                           \
  GTEST_ALLOW_UNINSTANTIATED_PARAMETERIZED_TEST(suite);                             \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::ValuesIn(pto::test::vector_configs()), \
                           [](const auto& test) { return test.param; })
