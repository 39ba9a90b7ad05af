// The result of pto matmul as docs/matmul.md defines it. This shares no code with the project.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pto::reference {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

struct Type {
  std::string_view name;
  int precision;  // significant bits; 0 for an integer
  double least;   // of a float, above zero
  double largest;

  [[nodiscard]] bool is_float() const { return precision != 0; }
  bool operator==(const Type&) const = default;
};

const Type& type_named(std::string_view name);

struct Product {
  size_t m = 1;
  size_t n = 1;
  size_t k = 1;
  std::vector<double> a, b;
  std::vector<uint8_t> a_scale, b_scale;
  std::vector<double> initial;  // none, N, or M x N

  Type sum{};
  Type output{};
  std::vector<double> slopes{1};  // one, or N
  std::vector<double> scales{1};
  int offset = 0;
  std::string rounding = "RNE";
  bool saturate = false;
  bool vector_unit = true;
};

// To a value of a floating type whose exponent has no upper limit, or to a whole number.
double round_to(const Type& type, double y, std::string_view mode);

bool is_refused(const Product& product);

// Nothing if the run must fail.
std::optional<std::vector<double>> result(const Product& product);

// The elements of D, from the bytes of its file.
std::vector<double> decode(const Type& type, std::string_view bytes, size_t rows, size_t columns);

}  // namespace pto::reference
