#include "sw/npy/array.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <cstring>
#include <functional>

#include "sw/base/error.hpp"
#include "sw/base/file.hpp"
#include "sw/numeric/decode.hpp"
#include "sw/numeric/encode.hpp"

namespace pto::npy {
namespace {

using isa::DataType;

struct Alias {
  const char* name;
  DataType type;
  bool in_numpy = true;  // and not only in ml_dtypes
};

constexpr auto kAliases = std::to_array<Alias>({
    {"float64", DataType::kFP64},
    {"float32", DataType::kFP32},
    {"float16", DataType::kFP16},
    {"int64", DataType::kS64},
    {"int32", DataType::kS32},
    {"int16", DataType::kS16},
    {"int8", DataType::kS8},
    {"uint64", DataType::kU64},
    {"uint32", DataType::kU32},
    {"uint16", DataType::kU16},
    {"uint8", DataType::kU8},
    {"bfloat16", DataType::kBF16, false},
    {"float8_e4m3fn", DataType::kE4M3, false},
    {"float8_e5m2", DataType::kE5M2, false},
    {"float8_e8m0fnu", DataType::kE8M0, false},
    {"float6_e3m2fn", DataType::kE3M2, false},
    {"float6_e2m3fn", DataType::kE2M3, false},
    {"float4_e2m1fn", DataType::kE2M1X2, false},
    {"int4", DataType::kS4X2, false},
    {"uint4", DataType::kU4X2, false},
});

constexpr unsigned kNibbleMask = 0xf;

bool is_packed(DataType type) { return element_bits(type) < 8; }

bool same_items(const Header& a, const Header& b) {
  return a.kind == b.kind && a.item_bytes == b.item_bytes;
}

uint64_t bit_offset(const Array& array, uint64_t index) {
  const uint64_t columns = array.shape.empty() ? 1 : array.shape.back();
  const uint64_t padding = is_packed(array.type) && columns % 2 != 0 ? index / columns : 0;
  return (index + padding) * element_bits(array.type);
}

template <typename BitsOf>
Array generate(DataType type, const Shape& shape, BitsOf bits_of) {
  Array array{type, shape, std::string(header_of(type, shape).bytes(), '\0')};
  for (uint64_t index = 0, count = array.count(); index < count; ++index) {
    const uint64_t bits = bits_of(index);
    const uint64_t offset = bit_offset(array, index);
    char& first = array.bytes[offset / 8];
    if (is_packed(type)) {
      first = static_cast<char>(static_cast<uint8_t>(first) | bits << offset % 8);
    } else {
      std::memcpy(&first, &bits, element_bits(type) / 8);
    }
  }
  return array;
}

std::optional<uint64_t> first_nonzero(const Array& array) {
  for (uint64_t index = 0, count = array.count(); index < count; ++index) {
    if (array.number(index) != 0) return index;
  }
  return std::nullopt;
}

// Void is how ml_dtypes saves a type that NumPy lacks, so it is no type that NumPy has.
void require_void_bits(const Header& header, DataType type, IntegerFiles integers) {
  const uint64_t item_bytes = header_of(type).item_bytes;
  if (header.item_bytes != item_bytes) {
    throw InputError(fmt::format("its items{} have {} bytes, and those of {} have {}",
                                 header.item_bytes == 2 ? ", probably BF16," : "",
                                 header.item_bytes, name(type), item_bytes));
  }
  if (holds_bits_of(header, type) || integers == IntegerFiles::kBits) return;
  throw InputError(fmt::format(
      "its items are void, as ml_dtypes saves {}, and not {}; convert it with astype(), or give "
      "--bits if they are the bits of {}",
      item_bytes == 2 ? "BF16" : "its types", name(type), name(type)));
}

// Whether bytes could as well be one 4-bit integer each as two.
bool could_be_single_nibbles(const Header& header, std::string_view bytes, DataType type) {
  if (bytes.empty() || header.shape.empty() || header.shape.back() == 1) return false;
  uint8_t largest = 0;
  for (const char byte : bytes) largest = std::max(largest, static_cast<uint8_t>(byte));
  return largest != 0 && numeric::encode(type, largest);
}

// Whether an integer file holds the bits of that type, or else numbers.
bool integers_are_bits(const Header& header, std::string_view bytes, DataType type,
                       IntegerFiles integers) {
  const bool usual = holds_bits_of(header, type);
  if (usual && (is_float(type) || !is_packed(type))) return true;
  if (integers == IntegerFiles::kNumbers) return false;

  const bool wide_enough = header.item_bytes >= header_of(type).item_bytes;
  if (integers == IntegerFiles::kBits) {
    if (wide_enough || !is_float(type)) return wide_enough;
    throw InputError(fmt::format("--bits is given, but {} bits are too few for an element of {}",
                                 8 * header.item_bytes, name(type)));
  }
  // Between integer types the two readings agree, or else the conversion refuses the number.
  const bool ambiguous = is_float(type) ? wide_enough && !has_default_type(header)
                                        : usual && could_be_single_nibbles(header, bytes, type);
  if (!ambiguous) return usual;
  throw InputError(fmt::format(
      "its {} items may be the bits of {}, or numbers to convert; say which with --bits or "
      "--numbers",
      item_name(header), name(type)));
}

// Each item has the bits of one element, extended with zeros or with its sign.
Array narrow(const Array& items, DataType type) {
  const uint64_t span = uint64_t{1} << element_bits(type);
  return generate(type, items.shape, [&](uint64_t index) {
    const Number item = items.number(index);
    if (item < span && -2 * item <= span) return items.bits(index) % span;
    throw InputError(fmt::format("item {} is {:#x}, which is not one element of {}{}",
                                 items.place(index), items.bits(index), name(type),
                                 is_packed(type) ? "; two in a byte are saved as uint8" : ""));
  });
}

}  // namespace

uint64_t Array::count() const { return npy::count(shape); }

uint64_t Array::bits(uint64_t index) const {
  const uint64_t offset = bit_offset(*this, index);
  uint64_t word = 0;
  std::memcpy(&word, &bytes[offset / 8], (element_bits(type) + 7) / 8);
  return is_packed(type) ? word >> offset % 8 & kNibbleMask : word;
}

Number Array::number(uint64_t index) const { return numeric::decode_wide(type, bits(index)); }

std::string Array::place(uint64_t index) const {
  std::string text;
  for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
    text.insert(0, fmt::format("{}{}", axis == 0 ? "" : ", ", index % shape[axis]));
  }
  return "[" + text + "]";
}

Header header_of(DataType type, Shape shape) {
  Header header = header_of(type);
  if (is_packed(type) && !shape.empty()) shape.back() -= shape.back() / 2;
  header.shape = std::move(shape);
  return header;
}

std::optional<DataType> type_named(std::string_view name) {
  for (const Alias& alias : kAliases) {
    if (strcasecmp(alias.name, std::string(name).c_str()) == 0) return alias.type;
  }
  const auto type = isa::from_name<DataType>(name);
  return type == DataType::kNone ? std::nullopt : type;
}

std::optional<DataType> own_type(const Header& header) {
  if (same_items(header, {'b', 1, {}})) return DataType::kU8;
  if (same_items(header, {'f', 1, {}})) return DataType::kE5M2;  // as ml_dtypes saves it
  for (const Alias& alias : kAliases) {
    if (alias.in_numpy && same_items(header, header_of(alias.type))) return alias.type;
  }
  return std::nullopt;
}

bool has_default_type(const Header& header) {
  return own_type(header) == DataType::kFP64 || own_type(header) == DataType::kS64;
}

bool has_integers(const Header& header) { return header.kind == 'i' || header.kind == 'u'; }

bool holds_bits_of(const Header& header, DataType type) {
  const Header items = header_of(type);
  if (header.item_bytes != items.item_bytes) return false;
  if (header.kind == 'V') return items.kind == 'V' || is_packed(type);
  return header.kind == items.kind || own_type(header) == type ||
         (header.kind == 'u' && type == DataType::kE8M0);
}

Array interpret(const Header& header, std::string bytes, DataType type, IntegerFiles integers) {
  if (header.kind == 'b') std::ranges::replace_if(bytes, std::identity(), '\1');
  if (header.kind == 'V') require_void_bits(header, type, integers);
  const bool bits = has_integers(header) ? integers_are_bits(header, bytes, type, integers)
                                         : header.kind == 'V' || holds_bits_of(header, type);
  if (!bits) return {own_type(header).value_or(type), header.shape, std::move(bytes)};
  if (header.item_bytes > header_of(type).item_bytes || (is_packed(type) && header.kind == 'V')) {
    return narrow({own_type(header).value_or(DataType::kU8), header.shape, std::move(bytes)}, type);
  }
  Array array{type, header.shape, std::move(bytes)};
  if (is_packed(type) && !array.shape.empty()) array.shape.back() *= 2;
  return array;
}

Array convert(Array array, DataType type) {
  if (array.type == type) return array;
  if (header_of(type, array.shape).bytes() > kMaxFileBytes) {
    throw InputError(
        fmt::format("as {} it is larger than the limit of {} bytes", name(type), kMaxFileBytes));
  }
  return generate(type, array.shape, [&](uint64_t index) {
    if (const auto bits = numeric::encode(type, array.number(index))) return *bits;
    throw InputError(fmt::format("element {} is {}, which {} cannot hold", array.place(index),
                                 to_string(array.number(index), array.type), name(type)));
  });
}

Array convert_input(Array array, DataType type) {
  if (array.type == type) return array;
  const auto first = first_nonzero(array);
  if (!first) return convert(std::move(array), type);
  const std::string example = fmt::format("element {} is {}", array.place(*first),
                                          to_string(array.number(*first), array.type));
  Array converted = convert(std::move(array), type);
  if (first_nonzero(converted)) return converted;
  throw InputError(
      fmt::format("{} rounds every element to 0 ({}); scale the numbers, or use a wider type",
                  name(type), example));
}

std::string to_string(Number number, DataType type) {
  if (!is_float(type)) return fmt::format("{:.0f}", number);
  if (type == DataType::kFP64) return fmt::format("{}", static_cast<double>(number));
  return fmt::format("{}", static_cast<float>(number));
}

}  // namespace pto::npy
