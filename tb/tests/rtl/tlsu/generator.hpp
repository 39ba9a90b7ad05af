// Seeded random commands, which favour the edges of what is legal.
#pragma once

#include <algorithm>
#include <bit>

#include "tb/regress/random.hpp"
#include "tb/tests/rtl/tlsu/bench.hpp"

namespace pto::tlsu {

class Generator : regress::Random {
 public:
  Generator(unsigned seed, unsigned memory_bytes) : Random(seed), memory_bytes_(memory_bytes) {}

  unsigned between(unsigned low, unsigned high) { return low + below(high - low + 1); }

  Conditions conditions() {
    return {.latency = one_in(3) ? 1 : between(2, 30),
            .bus_stall = one_in(2) ? 0 : between(10, 60),
            .tile_stall = one_in(2) ? 0 : between(10, 60)};
  }

  Command transfer(isa::Layout layout, bool quartered) {
    Command command;
    command.layout = layout;
    command.pad = static_cast<isa::Pad>(between(0, 3));
    command.type = type(between(2, command.cube() ? 5 : 6), command.cube());
    const unsigned size = between(1, quartered ? 5 : 7);
    const unsigned cells = 1U << (size - 1);
    if (command.cube()) {
      const unsigned bands = layout == isa::Layout::kCUBE_N8 ? up_to(cells) : 1U;
      command.rows = up_to(bands * command.cell_rows());
      command.columns = up_to(cells / bands * command.cell_columns());
    } else {
      const unsigned elements = cells * kCellBytes * 8 / command.bits();
      command.pitch_log2 = between(0, static_cast<unsigned>(std::countr_zero(elements)));
      command.rows = up_to(std::min(elements >> command.pitch_log2, kMaxRows));
      command.columns = up_to(1U << command.pitch_log2);
    }
    if (quartered) choose_quarters(command, size);
    place(command);
    return command;
  }

  Command move() {
    Command command;
    command.size = between(1, 7);
    if (one_in(2)) choose_quarters(command, command.size);
    return command;
  }

 private:
  static constexpr unsigned kMaxRows = 300;

  isa::DataType type(unsigned bits_log2, bool cube) {
    const auto fits = [&](const auto& t) { return t.bits_log2 == bits_log2 && (t.cube || !cube); };
    return row<isa::DataType>(fits).id;
  }

  // Any two bits of an element's number, which covers every layout of a Shared tile.
  void choose_quarters(Command& command, unsigned size) {
    const auto lowest = static_cast<unsigned>(std::countr_zero(command.nibbles()));
    const unsigned highest = size + 6;
    command.mask = between(1, kAllQuarters - 1);
    command.high_bit = one_in(3) ? highest : between(lowest, highest);
    do {
      command.low_bit = between(lowest, highest);
    } while (command.low_bit == command.high_bit);
  }

  void place(Command& command) {
    const unsigned element = divide_up(command.bits(), 8);
    const unsigned row = command.row_bytes();
    const unsigned longest = (memory_bytes_ - row) / command.rows;
    const std::array strides{row, 0U, between(0, row), row + between(0, 70), between(0, longest)};
    const unsigned stride = std::min(pick(strides), longest) / element * element;
    const unsigned reach = (command.rows - 1) * stride;
    const unsigned room = memory_bytes_ - reach - row;
    // Many commands start just below one 4 KiB boundary, where they also overlap each other.
    const std::array starts{0U, room, between(0, room), 4096 - between(0, 200)};
    const unsigned lowest = std::min(pick(starts), room) / element * element;
    const bool downwards = one_in(3);
    command.address = downwards ? lowest + reach : lowest;
    command.stride = downwards ? -static_cast<int32_t>(stride) : static_cast<int32_t>(stride);
  }

  unsigned memory_bytes_;
};

}  // namespace pto::tlsu
