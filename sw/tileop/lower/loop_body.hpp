// Compares two recordings of one loop body, to find what a host variable has changed in between.
#pragma once

#include <optional>

#include "sw/tileop/lower/recording.hpp"

namespace pto::tileop {

// `first` and `second` are the two kLoop statements. Returns the statement of the first loop that
// would have to change from one iteration to the next.
std::optional<uint32_t> first_change(const Recording& recording, uint32_t first, uint32_t second);

// Equal for loops that come from the same lines of source.
uint64_t hash_of_sites(const Recording& recording, uint32_t loop);

}  // namespace pto::tileop
