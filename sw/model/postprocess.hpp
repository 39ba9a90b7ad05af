// Matrix post-processing (B.FPATR): quantisation and activation of one sum, and RowMax and GroupMax
// over a row of sums. A double holds a sum times an FP19 scale exactly, so there is one rounding.
#pragma once

#include <cstdint>
#include <span>

#include "sw/model/number.hpp"

namespace pto::model {

struct PostMode {
  isa::DataType sum_type = isa::DataType::kFP32;
  isa::Prequant prequant = isa::Prequant::kNone;
  isa::Relu relu = isa::Relu::kNone;
  Control control{};  // from B.DATR

  // D's type.
  [[nodiscard]] isa::DataType output_type() const {
    return prequant == isa::Prequant::kNone ? sum_type : info(prequant).to;
  }
  [[nodiscard]] bool changes_nothing() const {
    return prequant == isa::Prequant::kNone && relu == isa::Relu::kNone;
  }
};

// Rounds to an output type. It differs from round_to(), the vector unit's conversion, in that:
// - zero becomes +0, an integer wraps unless it saturates, and tininess is detected before rounding
// - overflow gives an infinity in every rounding mode
// - the 8-bit floats overflow before rounding, and never round to -0
Element round_output(isa::DataType type, double value, Control control);

bool quant_word_legal(isa::Prequant prequant, uint64_t word);
bool slope_word_legal(uint64_t word);

// `quant` and `slope` are the parameter words of the sum's column; a mode that has none ignores it.
Element postprocess(const PostMode& mode, uint32_t sum, uint64_t quant, uint64_t slope);

// One step of RowMax or GroupMax, on sums of that type.
Element max_step(isa::DataType type, uint32_t current, uint32_t candidate, bool max_abs);

// The steps over one or more sums, from left to right.
Element max_of(isa::DataType type, std::span<const uint32_t> sums, bool max_abs);

}  // namespace pto::model
