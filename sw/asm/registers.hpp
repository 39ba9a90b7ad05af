// The names of scalar registers.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sw/asm/cursor.hpp"

namespace pto::as {

// As a source, 24 to 27 are t#1 to t#4 and 28 to 31 are u#1 to u#4. As a destination, 31 pushes on
// T, 30 pushes on U, and 24 to 29 discard.
inline constexpr int64_t kRegisters = 24;
inline constexpr int64_t kQueueDepth = 4;
inline constexpr int64_t kPushU = 30;
inline constexpr int64_t kPushT = 31;

// The destination that writes what a source reads.
constexpr int64_t destination_read_by(int64_t source) {
  if (source < kRegisters) return source;
  return source < kRegisters + kQueueDepth ? kPushT : kPushU;
}

// One of the 24, in any letter case.
std::optional<int64_t> register_named(std::string_view name);

std::string source_name(int64_t source);
std::string destination_name(int64_t destination);

int64_t read_source(Cursor& cursor);
int64_t read_destination(Cursor& cursor);

}  // namespace pto::as
