// Parses a NumPy dtype string, such as '<f4' or 'float32'.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace pto::npy {

struct Dtype {
  char order = '=';  // <, >, | or =
  char kind = 'u';   // as in Header
  uint64_t item_bytes = 1;
};

// '<f4', 'f4', '>f' or 'float32', with the sizes that C's types have on 64-bit Linux. Nothing
// unless the items are real numbers or void.
std::optional<Dtype> parse_dtype(std::string_view text);

}  // namespace pto::npy
