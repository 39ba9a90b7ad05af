// Reads the specification's hardware numeric vectors.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

#include "isa/tables.hpp"

namespace pto::test::profile {

using nlohmann::json;

class Vectors : public testing::Test {
 protected:
  void SetUp() override {
    std::ifstream file(PTO_REFERENCE "/spec/pto-isa-0582-hardware-numeric-vectors.json");
    if (!file) GTEST_SKIP() << "the specification's vectors are not at hand";
    groups_ = json::parse(file).at("vector_groups");
  }

  const json& group(const char* name) {
    EXPECT_FALSE(groups_.at(name).empty());
    return groups_.at(name);
  }

 private:
  json groups_;
};

inline double number(const json& value) {
  const std::string text = value;
  if (text.starts_with("2^")) return std::ldexp(1, std::stoi(text.substr(2)));
  return std::stod(text.ends_with("qNaN") ? "NaN" : text);
}

inline isa::DataType type_of(const json& value) {
  return isa::from_name<isa::DataType>(value.get<std::string>()).value();
}

inline isa::Rounding rounding_of(std::string mode) {
  if (mode == "RDN") mode = "RTM";
  if (mode == "RUP") mode = "RTP";
  return isa::from_name<isa::Rounding>(mode).value();
}

inline unsigned flags_of(const json& names) {
  unsigned flags = 0;
  for (const json& flag : names) {
    flags |= 1U << code(isa::from_name<isa::NumericFlag>(flag.get<std::string>()).value());
  }
  return flags;
}

}  // namespace pto::test::profile
