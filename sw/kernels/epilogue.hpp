// A matmul's epilogue (activation, scale, offset and conversion), and how it is divided between the
// CUBE's post-processing and the vector unit. docs/matmul.md defines the result.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "isa/tables.hpp"

namespace pto::kernels {

// D = convert(activation(sum) * scale) + offset
struct Epilogue {
  std::optional<isa::DataType> type{};  // of D, if it is not the sums'
  isa::Relu activation = isa::Relu::kNone;
  std::vector<double> slopes{};  // one for LReLU, and one for each column for PReLU
  std::optional<double> scale{};
  std::vector<double> column_scales{};  // in place of `scale`
  int offset = 0;
  isa::Rounding rounding = isa::Rounding::kRNONE;  // the type's default
  bool saturate = false;                           // as an integer always does

  bool vector_unit = true;     // the core has one
  bool finite_inputs = false;  // no operand has an infinity or a NaN, so no sum is NaN
};

// The fields of B.FPATR and B.DATR in one matrix operation, and their parameter words.
struct PostMode {
  isa::Prequant prequant = isa::Prequant::kNone;
  isa::Relu relu = isa::Relu::kNone;
  isa::Rounding rounding = isa::Rounding::kRNONE;
  bool saturate = false;
  std::vector<uint64_t> quant{};  // one word, or one for each column
  std::vector<uint64_t> slope{};
};

// The last step of a block post-processes its sums in the mode `fused`. Where no mode gives the
// right D, that leaves 32-bit values, which a ConversionPass checks and converts.
struct EpiloguePlan {
  enum class Unit { kNone, kCube, kVector };

  // The kernel fails if a value is NaN or lies outside these.
  struct Bounds {
    float least;
    float most;
  };

  isa::DataType type = isa::DataType::kNone;  // of D
  PostMode fused{};
  bool nv_clear = false;  // the NV flag means a NaN sum, and fails the run

  Unit conversion_unit = Unit::kNone;
  std::optional<Bounds> bounds{};
  PostMode conversion{};  // the vector unit takes only its rounding and saturation

  // What the vector unit multiplies by, in FP64: nothing, one factor, or one for each column.
  std::vector<double> factors{};
  std::vector<double> negative_factors{};  // empty if negative values take `factors` too
  int offset = 0;
};

[[nodiscard]] bool is_output_type(isa::DataType sum, isa::DataType type);

// Throws InputError if the epilogue makes no sense, or needs a vector unit that the core lacks.
[[nodiscard]] EpiloguePlan plan_epilogue(const Epilogue& epilogue, isa::DataType sum,
                                         int64_t columns);

}  // namespace pto::kernels
