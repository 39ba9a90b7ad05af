// Reads the encodings in the specification's catalogs of forms.
#pragma once

#include <algorithm>
#include <map>

#include "tb/tests/support/reference.hpp"

namespace pto::test::catalog {

using nlohmann::json;

inline std::string text(const json& value) { return value.get<std::string>(); }
inline uint64_t hex(const json& value) { return std::stoull(text(value), nullptr, 16); }

inline uint64_t fixed_bits(const json& form, const char* key) {
  uint64_t bits = 0;
  unsigned low = 0;
  for (const json& part : form["encoding"]) {
    bits |= hex(part[key]) << low;
    low += part["width_bits"].get<unsigned>();
  }
  return bits;
}

// The place in the word of each bit of a field, lowest first.
inline std::vector<unsigned> bits_of(const json& field) {
  std::map<unsigned, unsigned> places;
  for (const json& piece : field["pieces"]) {
    for (unsigned i = 0; i < piece["width"].get<unsigned>(); ++i) {
      places[piece["value_lsb"].get<unsigned>() + i] = piece["instruction_lsb"].get<unsigned>() + i;
    }
  }
  std::vector<unsigned> bits;
  bits.reserve(places.size());
  for (const auto& [value_bit, place] : places) bits.push_back(place);
  return bits;
}

inline uint64_t with_value(uint64_t word, const std::vector<unsigned>& bits, uint64_t value) {
  for (size_t i = 0; i < bits.size(); ++i) {
    word = (word & ~(uint64_t{1} << bits[i])) | (value >> i & 1) << bits[i];
  }
  return word;
}

inline bool allows(const json& form, const json& field, uint64_t value) {
  return std::ranges::all_of(form["constraints"], [&](const json& constraint) {
    if (constraint["field"] != field["name"]) return true;
    if (constraint["operator"] == "not-equal") return constraint["value"] != value;
    return std::ranges::count(constraint["values"], json(value)) != 0;
  });
}

}  // namespace pto::test::catalog
