// The linker's options, apart from link.hpp so that the command line need not include Object.
#pragma once

#include <cstdint>

namespace pto::elf {

struct LinkOptions {
  uint64_t base = 0x100;  // of the code; nothing is placed at the null address
  uint64_t stack_bytes = 8192;
};

}  // namespace pto::elf
