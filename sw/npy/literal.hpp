// The header of a .npy file is a Python literal. This reads the part of that syntax which a header
// can use.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pto::npy {

struct Literal {
  enum class Kind { kString, kInteger, kBool, kTuple, kList, kDictionary };

  Kind kind = Kind::kInteger;
  size_t offset = 0;  // in the file
  std::string text;
  uint64_t number = 0;         // of an integer or a bool
  std::vector<Literal> items;  // a dictionary's keys and values alternate
};

// The literal from `offset` to the end of `text`. An error is an InputError that begins with
// `file_name`.
Literal parse_literal(std::string_view text, size_t offset, const std::string& file_name);

// An InputError at that place.
[[noreturn]] void fail_at(const std::string& file_name, size_t offset, std::string_view cause);

}  // namespace pto::npy
