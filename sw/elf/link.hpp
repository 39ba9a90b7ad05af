// The static linker. The layout is .text, then from a new page .rodata, .data, .bss and .stack.
#pragma once

#include <span>
#include <string_view>

#include "sw/elf/link_options.hpp"
#include "sw/elf/object.hpp"

namespace pto::elf {

inline constexpr std::string_view kEntrySymbol = "_start";
inline constexpr std::string_view kStackSection = ".stack";
inline constexpr std::string_view kStackSymbol = "__stack_top";  // the loader puts it in sp
inline constexpr uint64_t kStackAlignment = 16;

// The InputError names every undefined and duplicate symbol, and every relocation that does not
// reach. The entry is the global _start.
Object link(std::span<const Object> objects, const LinkOptions& options = {});

}  // namespace pto::elf
