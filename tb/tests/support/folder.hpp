// A fixture that runs each test in an empty temporary folder.
#pragma once

#include <gtest/gtest.h>

#include <filesystem>

namespace pto::test {

class InFolder : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "pto-XXXXXX";
    ASSERT_NE(mkdtemp(pattern.data()), nullptr);
    std::filesystem::current_path(folder_ = pattern);
  }

  void TearDown() override {
    std::filesystem::current_path(home_);
    std::filesystem::remove_all(folder_);
  }

 private:
  std::filesystem::path home_ = std::filesystem::current_path();
  std::filesystem::path folder_;
};

}  // namespace pto::test
