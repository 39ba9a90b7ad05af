// A .npy file as a matrix of tile elements.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sw/npy/npy.hpp"

namespace pto::cli {

struct MatrixFile {
  // Without a type, the file's own. With one, the file holds its bits, or else float32 or float64
  // numbers that are rounded to it.
  MatrixFile(const std::string& path, std::optional<isa::DataType> wanted);

  // Throws InputError unless it has that shape, in elements. A vector may have one dimension.
  void require_shape(int64_t rows, int64_t columns, const std::string& role) const;

  // Of a file that was read as FP64.
  [[nodiscard]] std::vector<double> numbers() const;

  std::string name;
  npy::Header header;  // as the file had it
  isa::DataType type;
  std::string bytes;
};

}  // namespace pto::cli
