// Reads the specification's hardware numeric vectors.
#pragma once

#include <bit>
#include <cmath>

#include "isa/tables.hpp"
#include "tb/tests/support/reference.hpp"

namespace pto::test::profile {

using nlohmann::json;

class Vectors : public ReferenceTest {
 protected:
  static const json& group(const char* name) {
    static const json file = read_spec("pto-isa-0582-hardware-numeric-vectors.json");
    const json& found = file.at("vector_groups").at(name);
    EXPECT_FALSE(found.empty());
    return found;
  }
};

inline double number(const json& value) {
  const std::string text = value;
  if (text.starts_with("2^")) return std::ldexp(1, std::stoi(text.substr(2)));
  return std::stod(text.ends_with("qNaN") ? "NaN" : text);
}

inline uint32_t fp32(const json& value) {
  return std::bit_cast<uint32_t>(static_cast<float>(number(value)));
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
