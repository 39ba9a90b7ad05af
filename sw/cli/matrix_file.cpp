#include "sw/cli/matrix_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "sw/base/error.hpp"
#include "sw/base/file.hpp"
#include "sw/tileop/api/element.hpp"
#include "sw/tileop/schema/tile_type.hpp"

namespace pto::cli {
namespace {

using isa::DataType;

bool same_items(const npy::Header& a, const npy::Header& b) {
  return a.kind == b.kind && a.item_bytes == b.item_bytes;
}

std::optional<DataType> own_type(const npy::Header& header) {
  using enum DataType;
  for (const DataType type : {kFP64, kFP32, kFP16, kS64, kS32, kS16, kS8, kU64, kU32, kU16, kU8}) {
    if (same_items(header, npy::header_of(type))) return type;
  }
  return std::nullopt;
}

template <typename T>
std::vector<double> numbers_in(const std::string& bytes) {
  std::vector<double> numbers(bytes.size() / sizeof(T));
  for (size_t i = 0; i < numbers.size(); ++i) {
    T number;
    std::memcpy(&number, &bytes[i * sizeof(T)], sizeof(T));
    numbers[i] = number;
  }
  return numbers;
}

std::string rounded(const std::vector<double>& numbers, DataType type) {
  const uint64_t size = npy::header_of(type).item_bytes;
  std::string bytes(numbers.size() * size, '\0');
  for (size_t i = 0; i < numbers.size(); ++i) {
    const uint64_t bits = tileop::encode_element(type, numbers[i], Site{});
    std::memcpy(&bytes[i * size], &bits, size);
  }
  return bytes;
}

}  // namespace

MatrixFile::MatrixFile(const std::string& path, std::optional<DataType> wanted)
    : name(path), type(DataType::kNone), bytes(read_file(path)) {
  header = npy::unpack(bytes, name);
  const auto refuse = [this](const std::string& cause) {
    throw InputError(fmt::format("{}: it is {}; {}", name, to_string(header), cause));
  };
  if (header.shape.empty() || header.shape.size() > 2) refuse("it must have one or two dimensions");
  if (bytes.empty()) refuse("it must have at least one element");
  const auto own = own_type(header);
  if (!own && !wanted) refuse("say what its elements are with --type");
  type = wanted ? *wanted : *own;

  // NumPy lacks most of the types, so those travel as integers or raw bytes of their size.
  const npy::Header items = npy::header_of(type);
  const bool numpy_has_it = own_type(items) == type;
  const bool carrier =
      header.kind == 'V' || same_items(header, items) || (header.kind != 'f' && !numpy_has_it);
  if (carrier && header.item_bytes == items.item_bytes) return;
  if ((own != DataType::kFP32 && own != DataType::kFP64) || !tileop::takes_numbers(type) ||
      info(type).kind != isa::NumberKind::kFloat) {
    refuse(fmt::format("it cannot be read as {}, which takes items of {} bytes{}", isa::name(type),
                       items.item_bytes, numpy_has_it ? " of its own kind" : " with its bits"));
  }
  try {
    bytes = rounded(own == DataType::kFP32 ? numbers_in<float>(bytes) : numbers(), type);
  } catch (const InputError& error) {
    refuse(error.what());
  }
}

void MatrixFile::require_shape(int64_t rows, int64_t columns, const std::string& role) const {
  const bool packed = tileop::element_bits(type) < 8;
  const auto height = static_cast<uint64_t>(rows);
  const auto width = static_cast<uint64_t>(packed ? tileop::divide_up(columns, 2) : columns);
  if (header.shape == std::vector{height, width}) return;
  if (std::min(height, width) == 1 && header.shape == std::vector{height * width}) return;
  throw InputError(fmt::format("{}: it is {}; {} must be {}x{}{}", name, to_string(header), role,
                               height, width, packed ? ", with two elements in each byte" : ""));
}

std::vector<double> MatrixFile::numbers() const { return numbers_in<double>(bytes); }

}  // namespace pto::cli
