#include "sw/npy/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace pto::npy {
namespace {

constexpr size_t kMostShown = 8;

struct Difference {
  uint64_t index;
  Number error;
  Number excess;  // over what is allowed
};

std::string element(const Array& array, uint64_t index) {
  return fmt::format("{} (0x{:0{}x})", to_string(array.number(index), array.type),
                     array.bits(index), isa::element_bits(array.type) / 4);
}

}  // namespace

Comparison compare(const Array& found, const Array& expected, Tolerance tolerance) {
  Comparison comparison;
  std::vector<Difference> worst;
  for (uint64_t index = 0, count = found.count(); index < count; ++index) {
    const Number value = found.number(index);
    const Number golden = expected.number(index);
    if (value == golden || (std::isnan(value) && std::isnan(golden))) continue;
    const bool finite = std::isfinite(value) && std::isfinite(golden);
    const Number error =
        finite ? std::abs(value - golden) : std::numeric_limits<Number>::infinity();
    const Number allowed = finite ? tolerance.absolute + tolerance.relative * std::abs(golden) : 0;
    comparison.largest_error = std::max(comparison.largest_error, static_cast<double>(error));
    if (error <= allowed) continue;
    ++comparison.differing;
    const Difference difference{index, error, error - allowed};
    worst.insert(
        std::ranges::upper_bound(worst, difference.excess, std::greater(), &Difference::excess),
        difference);
    if (worst.size() > kMostShown) worst.pop_back();
  }
  if (worst.empty()) return comparison;

  comparison.report = fmt::format(
      "{} of {} {} elements differ{}; the worst are", comparison.differing, found.count(),
      name(found.type),
      tolerance.exact()
          ? ""
          : fmt::format(" beyond rtol {} and atol {}", tolerance.relative, tolerance.absolute));
  for (const Difference& difference : worst) {
    comparison.report += fmt::format(
        "\n  {} is {}, expected {}, off by {:.3g}", found.place(difference.index),
        element(found, difference.index), element(expected, difference.index), difference.error);
  }
  return comparison;
}

}  // namespace pto::npy
