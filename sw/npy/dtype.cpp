// Parses a NumPy dtype string, such as '<f4' or 'float32'.
#include <algorithm>
#include <array>
#include <charconv>

#include "sw/npy/npy.hpp"

namespace pto::npy {
namespace {

struct Spellings {
  std::string_view sized;
  std::string_view letters;
  std::array<std::string_view, 6> names;
};

constexpr auto kSpellings = std::to_array<Spellings>({
    {"b1", "?", {"bool", "bool_"}},
    {"i1", "b", {"int8", "byte"}},
    {"i2", "h", {"int16", "short"}},
    {"i4", "i", {"int32", "intc"}},
    {"i8", "lqnp", {"int64", "int", "int_", "intp", "long", "longlong"}},
    {"u1", "B", {"uint8", "ubyte"}},
    {"u2", "H", {"uint16", "ushort"}},
    {"u4", "I", {"uint32", "uintc"}},
    {"u8", "LQNP", {"uint64", "uint", "uintp", "ulong", "ulonglong"}},
    {"f2", "e", {"float16", "half"}},
    {"f4", "f", {"float32", "single"}},
    {"f8", "d", {"float64", "double", "float", "float_"}},
    {"f16", "g", {"float128", "longdouble"}},
    {"f1", "", {"float8_e5m2"}},  // these two as ml_dtypes saves them
    {"V2", "", {"bfloat16"}},
});

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

}  // namespace

std::optional<Dtype> parse_dtype(std::string_view text) {
  Dtype dtype;
  if (!text.empty() && is_one_of(text[0], "<>|=")) {
    dtype.order = text[0];
    text.remove_prefix(1);
  }
  if (text.empty()) return std::nullopt;
  for (const Spellings& row : kSpellings) {
    const bool letter = text.size() == 1 && is_one_of(text[0], row.letters);
    if (letter || std::ranges::count(row.names, text) != 0) text = row.sized;
  }
  dtype.kind = text[0];
  const auto result = std::from_chars(text.begin() + 1, text.end(), dtype.item_bytes);
  if (result.ec != std::errc() || result.ptr != text.end()) return std::nullopt;
  if (!is_one_of(dtype.kind, dtype.item_bytes == 1 ? "biufV" : "iufV")) return std::nullopt;
  return dtype;
}

}  // namespace pto::npy
