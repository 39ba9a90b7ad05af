// Bit fields of a 64-bit word, and division that rounds up.
#pragma once

#include <cstdint>

namespace pto {

// `width` is 0 to 64.
constexpr uint64_t ones(unsigned width) {
  return width >= 64 ? ~uint64_t{0} : (uint64_t{1} << width) - 1;
}

constexpr uint64_t field(uint64_t word, unsigned low, unsigned width) {
  return word >> low & ones(width);
}

// `width` is 1 to 64.
constexpr int64_t sign_extend(uint64_t word, unsigned width) {
  return static_cast<int64_t>(word << (64 - width)) >> (64 - width);
}

constexpr unsigned ceil_div(unsigned value, unsigned step) { return (value + step - 1) / step; }

}  // namespace pto
