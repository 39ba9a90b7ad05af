// The approximations of docs/special.md, before rounding. Each takes a finite number whose result
// is irrational, and so sets the lowest bit of its own.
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
