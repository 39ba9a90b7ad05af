// Arrays of tile elements, and the conversion of .npy contents to them: by reinterpreting the bits,
// or by rounding the numbers.
#pragma once

#include <optional>

#include "sw/npy/npy.hpp"
#include "sw/numeric/exact.hpp"

namespace pto::npy {

using numeric::Number;

// Row-major and little-endian. Each row of 4-bit elements is whole bytes, low half first.
struct Array {
  isa::DataType type = isa::DataType::kU8;
  Shape shape;
  std::string bytes;

  [[nodiscard]] uint64_t count() const;
  [[nodiscard]] uint64_t bits(uint64_t index) const;
  [[nodiscard]] Number number(uint64_t index) const;
  [[nodiscard]] std::string place(uint64_t index) const;  // [2, 31]
};

// What an integer file holds, where it could be either the bits of a type or numbers to convert.
enum class IntegerFiles { kUnspecified, kBits, kNumbers };

// The header of a file of such an array.
Header header_of(isa::DataType type, Shape shape);

// By the ISA's name or NumPy's, in any letter case: BF16, bfloat16.
std::optional<isa::DataType> type_named(std::string_view name);

// The element type of the file's dtype. Nothing for void, which ml_dtypes uses for most types.
std::optional<isa::DataType> own_type(const Header& header);

// float64 or int64, which an array has when its author has not chosen a type.
bool has_default_type(const Header& header);

// Whether the items are signed or unsigned integers; bool is neither.
bool has_integers(const Header& header);

// Whether such a file is a usual way to save that type. A type that NumPy lacks is saved as void;
// E8M0 also as uint8, and a 4-bit type as uint8 with two elements in each byte.
bool holds_bits_of(const Header& header, isa::DataType type);

// The elements of a file that was unpacked: of `type` if it holds that type's bits, and otherwise
// of its own. Integers that could be either are refused unless `integers` says which. Errors here
// and below are InputErrors without a place.
Array interpret(const Header& header, std::string bytes, isa::DataType type,
                IntegerFiles integers = IntegerFiles::kUnspecified);

// Rounds to nearest, ties to even. A number beyond the type's range is an error, and so is one
// that an integer or E8M0 does not hold exactly.
Array convert(Array array, isa::DataType type);

// As convert, and also an error if the array has numbers other than 0 but all of them become 0.
Array convert_input(Array array, isa::DataType type);

// An element of that type, in digits that read back as the same value.
std::string to_string(Number number, isa::DataType type);

}  // namespace pto::npy
