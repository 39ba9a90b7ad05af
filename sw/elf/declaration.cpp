#include "sw/elf/declaration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sw/base/error.hpp"
#include "sw/elf/object.hpp"

namespace pto::elf {
namespace {

uint64_t row_bytes(isa::DataType type, uint64_t elements) {
  return ((elements << info(type).bits_log2) + 7) / 8;
}

// Every product of these dimensions is small enough for consumers to compute without overflow.
void check_shape(const std::vector<uint64_t>& shape, std::string_view symbol) {
  constexpr uint64_t kMaxElements = 2 * kMaxProgramBytes;  // of 4 bits each
  if (shape.size() > kMaxRank) {
    throw InputError(
        fmt::format("'{}' has {} dimensions; the limit is {}", symbol, shape.size(), kMaxRank));
  }
  uint64_t elements = 1;
  for (const uint64_t extent : shape) {
    if (extent > kMaxElements / elements) {
      throw InputError(fmt::format("the shape of '{}', [{}], is past the limit of {} elements",
                                   symbol, fmt::join(shape, ", "), kMaxElements));
    }
    elements *= std::max<uint64_t>(extent, 1);
  }
}

}  // namespace

std::optional<uint64_t> bytes_of(const Declaration& declared, std::string_view symbol) {
  if (declared.type == isa::DataType::kNone) {
    throw InputError(fmt::format("the type of '{}' is not a type of element", symbol));
  }
  if (!declared.shape) return std::nullopt;
  const std::vector<uint64_t>& shape = *declared.shape;
  check_shape(shape, symbol);
  if (!declared.type) return std::nullopt;
  uint64_t bytes = row_bytes(*declared.type, shape.empty() ? 1 : shape.back());
  for (size_t axis = 0; axis + 1 < shape.size(); ++axis) bytes *= shape[axis];
  return bytes;
}

void check_declaration(const Declaration& declared, std::string_view symbol, uint64_t size) {
  const std::optional<uint64_t> bytes = bytes_of(declared, symbol);
  if (!declared.type) return;
  const std::string_view type = info(*declared.type).name;
  if (declared.shape && bytes != size) {
    throw InputError(fmt::format("'{}' has {} bytes, but is declared as {} [{}], which takes {}",
                                 symbol, size, type, fmt::join(*declared.shape, ", "),
                                 bytes.value_or(0)));
  }
  if (size % row_bytes(*declared.type, 1) != 0) {
    throw InputError(fmt::format("'{}' has {} bytes, which is not a whole number of {} elements",
                                 symbol, size, type));
  }
}

Requirements make_requirements(uint64_t pes, uint64_t hand_bytes, uint64_t shared_bytes,
                               uint64_t max_cycles, uint64_t nv_clear) {
  if (pes > kMaxPes) {
    throw InputError(fmt::format("it requires {} PEs, but a core has at most {}", pes, kMaxPes));
  }
  if (const uint64_t most = std::max(hand_bytes, shared_bytes); most > kMaxAddress) {
    throw InputError(
        fmt::format("it requires {} bytes of tiles; the limit is {}", most, kMaxAddress));
  }
  if (max_cycles > INT64_MAX) {
    throw InputError(fmt::format("it requires {} cycles; the limit is {}", max_cycles, INT64_MAX));
  }
  if (nv_clear > 1) throw InputError(fmt::format("its nv_clear is {}, not 0 or 1", nv_clear));
  return {static_cast<unsigned>(pes), hand_bytes, shared_bytes, max_cycles, nv_clear != 0};
}

Requirements merged(const Requirements& earlier, const Requirements& added) {
  if (earlier.pes != 0 && added.pes != 0 && earlier.pes != added.pes) {
    throw InputError(
        fmt::format("pes={} conflicts with the earlier pes={}", added.pes, earlier.pes));
  }
  return make_requirements(
      std::max(earlier.pes, added.pes), std::max(earlier.hand_bytes, added.hand_bytes),
      std::max(earlier.shared_bytes, added.shared_bytes),
      std::max(earlier.max_cycles, added.max_cycles), earlier.nv_clear || added.nv_clear);
}

}  // namespace pto::elf
