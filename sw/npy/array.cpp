#include "sw/npy/array.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "sw/base/error.hpp"
#include "sw/base/file.hpp"
#include "sw/model/number.hpp"
#include "sw/tileop/api/element.hpp"

namespace pto::npy {
namespace {

using isa::DataType;
using model::element_bits;
using model::is_float;

static_assert(std::numeric_limits<Number>::digits >= 64);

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

std::optional<uint64_t> encode_integer(DataType type, Number number) {
  const auto width = static_cast<int>(element_bits(type));
  const Number span = std::ldexp(Number{1}, width);
  const Number least = info(type).kind == isa::NumberKind::kSigned ? -span / 2 : 0;
  if (number != std::trunc(number) || number < least || number >= least + span) return std::nullopt;
  return static_cast<uint64_t>(number < 0 ? number + span : number);
}

// For a floating type of up to 8 bits, by trying every code. Of equal values the first has the
// reserved bits clear.
std::optional<uint64_t> nearest_code(DataType type, double number) {
  std::optional<uint64_t> best;
  double best_distance = std::numeric_limits<double>::infinity();
  double largest = 0;
  double second = 0;
  for (uint32_t code = 0; code < 1U << element_bits(type); ++code) {
    const double value = model::decode(type, code);
    if (std::isnan(value) && std::isnan(number)) return code;
    if (!std::isfinite(value) && value != number) continue;
    if (value > second && value != largest) {
      second = std::min(value, largest);
      largest = std::max(value, largest);
    }
    if (std::signbit(value) != std::signbit(number) && (value != 0 || type != DataType::kHiF8)) {
      continue;
    }
    if (value == number) return code;
    const double distance = std::abs(value - number);
    if (distance < best_distance || (best && distance == best_distance && code % 2 < *best % 2)) {
      best = code;
      best_distance = distance;
    }
  }
  const bool in_range = std::abs(number) < largest + (largest - second) / 2;
  return in_range && type != DataType::kE8M0 ? best : std::nullopt;
}

}  // namespace

uint64_t Array::count() const { return Header{'u', 1, shape}.bytes(); }

uint64_t Array::bits(uint64_t index) const {
  const uint64_t offset = bit_offset(*this, index);
  uint64_t word = 0;
  std::memcpy(&word, &bytes[offset / 8], (element_bits(type) + 7) / 8);
  return is_packed(type) ? word >> offset % 8 & kNibbleMask : word;
}

Number Array::number(uint64_t index) const {
  const uint64_t word = bits(index);
  if (type == DataType::kFP64) return std::bit_cast<double>(word);
  if (type == DataType::kS64) return static_cast<Number>(static_cast<int64_t>(word));
  if (type == DataType::kU64) return static_cast<Number>(word);
  return model::decode(type, static_cast<uint32_t>(word));
}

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

bool holds_bits_of(const Header& header, DataType type) {
  const Header items = header_of(type);
  if (header.item_bytes != items.item_bytes) return false;
  if (header.kind == 'V' || same_items(header, items) || own_type(header) == type) return true;
  return (header.kind == 'u' || header.kind == 'i') && own_type(items) != type && !is_packed(type);
}

Array interpret(const Header& header, std::string bytes, DataType type) {
  if (!holds_bits_of(header, type)) {
    const auto own = own_type(header);
    const uint64_t item_bytes = header_of(type).item_bytes;
    if (!own) {
      throw InputError(fmt::format("its items have {} bytes, and those of {} have {}",
                                   header.item_bytes, name(type), item_bytes));
    }
    if (header.kind == 'u' && header.item_bytes == item_bytes && is_float(type)) {
      throw InputError(
          fmt::format("that may be numbers or the bits of {}; save it with astype() or "
                      "view() of the floating type",
                      name(type)));
    }
    return {*own, header.shape, std::move(bytes)};
  }
  if (is_packed(type) && header.kind == 'V') {
    const Array loose{DataType::kU8, header.shape, std::move(bytes)};
    return generate(type, loose.shape, [&](uint64_t index) {
      if (loose.bits(index) <= kNibbleMask) return loose.bits(index);
      throw InputError(
          fmt::format("item {} is {:#x}, which is not one element of {}; two in a "
                      "byte are saved as uint8",
                      loose.place(index), loose.bits(index), name(type)));
    });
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
    if (const auto bits = encode(type, array.number(index))) return *bits;
    throw InputError(fmt::format("element {} is {}, which {} cannot hold", array.place(index),
                                 to_string(array.number(index), array.type), name(type)));
  });
}

std::optional<uint64_t> encode(DataType type, Number number) {
  if (!is_float(type)) return encode_integer(type, number);
  if (!tileop::takes_numbers(type)) return nearest_code(type, static_cast<double>(number));
  try {
    return tileop::encode_element(type, static_cast<double>(number), Site{});
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string to_string(Number number, DataType type) {
  if (!is_float(type)) return fmt::format("{:.0f}", number);
  if (type == DataType::kFP64) return fmt::format("{}", static_cast<double>(number));
  return fmt::format("{}", static_cast<float>(number));
}

}  // namespace pto::npy
