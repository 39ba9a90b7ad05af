// Random elements and register values, biased towards arithmetic corner cases.
#pragma once

#include <functional>

#include "sw/base/bits.hpp"
#include "tb/regress/random.hpp"

namespace pto::regress {

// Gives an element at each call. It must not outlive its Random.
using Values = std::function<uint64_t()>;

// Legal encodings of numbers near 1, whose long sums are still finite.
Values near_one_values(Random& random, isa::DataType type);

// Either those, or any legal encoding and many special values.
Values any_values(Random& random, isa::DataType type);

uint64_t corner_case_word(Random& random);

}  // namespace pto::regress
