// A fixture for tests that read the specification's own files, which are not in the repository.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

namespace pto::test {

class ReferenceTest : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(PTO_REFERENCE "/spec")) GTEST_SKIP() << "../shared is absent";
  }

  static nlohmann::json read_spec(const std::string& name) {
    return nlohmann::json::parse(std::ifstream(PTO_REFERENCE "/spec/" + name));
  }
};

}  // namespace pto::test
