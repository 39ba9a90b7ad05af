// The exp and log approximations of docs/maintainers/special.md, before rounding. Each takes a
// finite number whose exact result is irrational, so the sticky bit of the result is always set.
#pragma once

#include "sw/model/number.hpp"

namespace pto::model {

// For types of up to 32 bits.
Exact exp_by_table(const Exact& x);

// For FP64.
Exact exp_by_factors(const Exact& x);

// For a positive number of `precision` significant bits.
Exact log_by_factors(const Exact& x, int precision);

}  // namespace pto::model
