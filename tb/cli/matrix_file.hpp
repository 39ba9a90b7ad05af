// A .npy file as a matrix of tile elements.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sw/npy/array.hpp"

namespace pto::cli {

struct MatrixFile {
  // Without a type, the file's own. With one, the file holds its bits, or else numbers that are
  // converted to it; `integers` says which, where an integer file could be either.
  MatrixFile(const std::string& path, std::optional<isa::DataType> wanted,
             npy::IntegerFiles integers = npy::IntegerFiles::kUnspecified);

  // Throws InputError unless it has that shape, in elements. A vector may have one dimension.
  void require_shape(int64_t rows, int64_t columns, const std::string& role) const;

  std::string name;
  std::string form;                       // as the file had it: 64x32 float64
  npy::Header header;                     // of `bytes`
  std::optional<uint64_t> exact_columns;  // unless the file had two elements in each byte
  isa::DataType type = isa::DataType::kNone;
  std::string bytes;
};

}  // namespace pto::cli
