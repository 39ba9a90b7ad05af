// Reserves inaccessible host address ranges for a kernel's buffers, so that the kernel can do
// pointer arithmetic on them while it is recorded.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "sw/tileop/lower/recording.hpp"

namespace pto::tileop {

// While any such range exists, a host access to one prints an error and exits with status 2.
std::shared_ptr<void> reserve_host_addresses(uint64_t bytes, Site site);

// Where the pointer is, counted from the buffer's start. It may be some way outside.
std::optional<int64_t> offset_in(const Buffer& buffer, const void* pointer);

}  // namespace pto::tileop
