// What an instruction or a datum means to the simulator's bounds check. Once linked, the bytes
// alone do not say whether a constant is `Y + 256`, `Z`, `Z - Y` or just a number.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace pto::elf {

struct Reference {
  // Where one place has several, the later kind counts.
  enum class Kind : uint8_t {
    kAddress,   // its constant is the target plus an offset; the linker adds these
    kDistance,  // its constant may lead from one symbol to another; there is no target
    kAccess,    // this instruction, or the tile bundle that it starts, must stay in the target
  };
  static constexpr std::array<std::string_view, 3> kKindNames{"address", "distance", "access"};

  Kind kind = Kind::kAddress;
  uint64_t address = 0;  // in an object, the offset in `section`
  uint64_t target = 0;   // a symbol's address; in an object, its index
  uint32_t section = 0;  // 0 once linked
};

}  // namespace pto::elf
