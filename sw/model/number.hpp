// The numeric vocabulary of the model, which uses the names of sw/numeric without qualification.
#pragma once

#include "sw/numeric/decode.hpp"
#include "sw/numeric/encode.hpp"

namespace pto::model {

using namespace numeric;

inline constexpr auto kCanonicalNan = static_cast<uint32_t>(float_format(isa::DataType::kFP32).nan);

}  // namespace pto::model
