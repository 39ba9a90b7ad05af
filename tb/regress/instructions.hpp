// Random instructions of a given form.
#pragma once

#include <vector>

#include "sw/isa/instruction.hpp"
#include "tb/regress/random.hpp"

namespace pto::regress {

// A field takes its value in `given` if the form has it and accepts that. The others get legal
// values, often the least or the greatest.
isa::Instruction random_instruction(Random& random, isa::Form form,
                                    const std::vector<isa::FieldValue>& given = {});

}  // namespace pto::regress
