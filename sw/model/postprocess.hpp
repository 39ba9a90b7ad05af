// What B.FPATR does to one sum, and to a row of them.
#pragma once

#include <cstdint>
#include <span>

#include "sw/model/number.hpp"

namespace pto::model {

struct PostMode {
  isa::DataType sum_type = isa::DataType::kFP32;
  isa::Prequant prequant = isa::Prequant::kNone;
  isa::Relu relu = isa::Relu::kNone;
  Control control{};  // as B.DATR has it

  // D's type.
  [[nodiscard]] isa::DataType output_type() const {
    return prequant == isa::Prequant::kNone ? sum_type : info(prequant).to;
  }
  [[nodiscard]] bool changes_nothing() const {
    return prequant == isa::Prequant::kNone && relu == isa::Relu::kNone;
  }
};

bool quant_word_legal(isa::Prequant prequant, uint64_t word);
bool slope_word_legal(uint64_t word);

// `quant` and `slope` are the parameter words of the sum's column; a mode that has none ignores it.
Encoded postprocess(const PostMode& mode, uint32_t sum, uint64_t quant, uint64_t slope);

// One step of RowMax or GroupMax, on sums of that type.
Encoded max_step(isa::DataType type, uint32_t current, uint32_t candidate, bool max_abs);

// The steps over one or more sums, from left to right.
Encoded max_of(isa::DataType type, std::span<const uint32_t> sums, bool max_abs);

}  // namespace pto::model
