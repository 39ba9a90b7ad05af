#include "tb/cli/warnings.hpp"

#include <fmt/format.h>

#include <cmath>

#include "sw/isa/types.hpp"

namespace pto::cli {

Warnings numeric_warnings(unsigned flags, const sim::Program& program,
                          const std::vector<Output>& outputs) {
  using enum isa::NumericFlag;
  Warnings warnings;
  for (const auto& [flag, text] : {std::pair{kOF, "a result overflowed or was clamped (OF)"},
                                   std::pair{kNV, "an operation was invalid (NV)"},
                                   std::pair{kDZ, "a number was divided by zero (DZ)"}}) {
    if ((flags >> code(flag) & 1) != 0) warnings.emplace_back(text);
  }
  for (const Output& output : outputs) {
    const auto address = static_cast<uint64_t>(output.bytes.data() - program.memory.data());
    const elf::Image::Symbol* symbol = program.image.symbol_at(address);
    if (symbol == nullptr || !symbol->declared.type) continue;
    const isa::DataType type = *symbol->declared.type;
    if (!isa::is_float(type) || isa::element_bits(type) < 8) continue;
    const npy::Array array{type,
                           {output.bytes.size() * 8 / isa::element_bits(type)},
                           {output.bytes.begin(), output.bytes.end()}};
    uint64_t infinite = 0;
    uint64_t nan = 0;
    for (uint64_t i = 0; i < array.shape[0]; ++i) {
      const npy::Number number = array.number(i);
      infinite += std::isinf(number) ? 1 : 0;
      nan += std::isnan(number) ? 1 : 0;
    }
    if (infinite + nan == 0) continue;
    warnings.push_back(fmt::format("{} holds overflowed or invalid results: {} infinite and {} NaN",
                                   symbol->name, infinite, nan));
  }
  return warnings;
}

Warnings wrap_warnings(const npy::Array& a, const npy::Array& b, const npy::Array& initial) {
  const uint64_t terms = b.shape[0];
  const uint64_t columns = b.shape[1];
  const int64_t least = initial.type == isa::DataType::kS32 ? INT32_MIN : 0;
  std::vector<int32_t> right(b.count());
  for (uint64_t i = 0; i < right.size(); ++i) right[i] = static_cast<int32_t>(b.number(i));
  uint64_t wrapped = 0;
  for (uint64_t row = 0; row < a.shape[0]; ++row) {
    std::vector<int64_t> sums(columns);
    for (uint64_t j = 0; j < columns && !initial.bytes.empty(); ++j) {
      sums[j] = static_cast<int64_t>(initial.number((row * columns + j) % initial.count()));
    }
    for (uint64_t k = 0; k < terms; ++k) {
      const auto left = static_cast<int64_t>(a.number(row * terms + k));
      for (uint64_t j = 0; j < columns; ++j) sums[j] += left * right[k * columns + j];
    }
    for (const int64_t sum : sums) wrapped += sum < least || sum > least + UINT32_MAX ? 1 : 0;
  }
  if (wrapped == 0) return {};
  return {fmt::format("{} sums overflowed {}, and wrapped round", wrapped, name(initial.type))};
}

}  // namespace pto::cli
