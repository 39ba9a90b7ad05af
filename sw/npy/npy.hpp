// Reads and writes NumPy's .npy files, of format versions 1 to 3.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sw/isa/types.hpp"

namespace pto::npy {

using Shape = std::vector<uint64_t>;

inline constexpr size_t kMaxDimensions = 64;  // as in NumPy

struct Header {
  char kind = 'u';  // as in a dtype: b, i, u, f, or V for the types that NumPy does not have
  uint64_t item_bytes = 1;
  Shape shape;
  bool ml_dtypes_void = false;  // '<V1', where NumPy and we write '|V1'

  [[nodiscard]] uint64_t bytes() const;  // UINT64_MAX if there are more than that
};

uint64_t count(const Shape& shape);  // of elements; UINT64_MAX if there are more than that

// For elements of that type, with no shape yet. Two 4-bit elements are one uint8.
Header header_of(isa::DataType type);

std::string item_name(const Header& header);  // float16
std::string to_string(const Shape& shape);    // 64x32
std::string to_string(const Header& header);  // 64x32 float16

bool is_npy(std::string_view file);

// Turns a file's bytes into its elements, little-endian and in C order. A malformed file is an
// InputError that begins with `file_name`.
Header unpack(std::string& bytes, const std::string& file_name);

// The file that holds such elements.
std::string pack(const Header& header, std::string_view elements);

// A NumPy dtype string, parsed.
struct Dtype {
  char order = '=';  // <, >, | or =
  char kind = 'u';   // as in Header
  uint64_t item_bytes = 1;
};

// '<f4', 'f4', '>f' or 'float32', with the sizes that C's types have on 64-bit Linux. Nothing
// unless the items are real numbers or void.
std::optional<Dtype> parse_dtype(std::string_view text);

}  // namespace pto::npy
