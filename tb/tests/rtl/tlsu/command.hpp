// A command for an engine of the TLSU, and where the specification puts each of its elements.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>

#include "isa/tables.hpp"

namespace pto::tlsu {

enum class Engine : uint8_t { kLoad, kStore, kMove };

constexpr unsigned kCellBytes = 128;
constexpr unsigned kMaxTileBytes = 8192;
constexpr unsigned kAllQuarters = 0xf;

constexpr unsigned divide_up(unsigned value, unsigned by) { return (value + by - 1) / by; }

struct Command {
  isa::Layout layout = isa::Layout::kRowMajor;
  isa::DataType type = isa::DataType::kU8;
  unsigned rows = 1;
  unsigned columns = 1;
  unsigned pitch_log2 = 0;
  uint32_t address = 0;
  int32_t stride = 0;
  isa::Pad pad = isa::Pad::kNull;
  unsigned mask = kAllQuarters;
  unsigned high_bit = 0;
  unsigned low_bit = 0;
  unsigned base = 0;
  unsigned source = 0;  // of a move
  unsigned size = 1;    // of a move

  bool cube() const { return isa::info(layout).cube; }
  unsigned bits() const { return 1U << isa::info(type).bits_log2; }
  unsigned nibbles() const { return bits() / 4; }
  unsigned row_bytes() const { return divide_up(columns * bits(), 8); }

  // TileCubeCellRows and TileCubeCellColumns.
  unsigned cell_rows() const {
    if (layout == isa::Layout::kCUBE_N8) return 128 / bits();
    return layout == isa::Layout::kCUBE_M16 ? 16 : 32;
  }
  unsigned cell_columns() const {
    if (layout == isa::Layout::kCUBE_N8) return 8;
    return (layout == isa::Layout::kCUBE_M16 ? 64 : 32) / bits();
  }

  unsigned stored_rows() const {
    return cube() ? divide_up(rows, cell_rows()) * cell_rows() : rows;
  }
  unsigned stored_columns() const {
    return cube() ? divide_up(columns, cell_columns()) * cell_columns() : 1U << pitch_log2;
  }

  // TileCubePayloadIndex, or TileLinearIndex.
  unsigned index(unsigned row, unsigned column) const {
    if (!cube()) return (row << pitch_log2) + column;
    const unsigned height = cell_rows();
    const unsigned width = cell_columns();
    unsigned inner = column % width;
    if (layout == isa::Layout::kCUBE_N8) {
      const unsigned cell = column / width * divide_up(rows, height) + row / height;
      return cell * height * width + inner * height + row % height;
    }
    if (layout == isa::Layout::kCUBE_M16 && bits() == 4 && inner >= 4 && inner < 12) {
      inner = inner < 8 ? inner + 4 : inner - 4;
    }
    return column / width * height * width + row * width + inner;
  }

  // TileMemoryStridedByteAddress, in nibbles.
  unsigned memory_nibble(unsigned row, unsigned column) const {
    return 2 * (address + row * static_cast<uint32_t>(stride)) + column * nibbles();
  }

  bool selects(unsigned nibble) const {
    return (mask >> (2 * (nibble >> high_bit & 1) + (nibble >> low_bit & 1)) & 1) != 0;
  }

  std::string text() const {
    return fmt::format("{} {} {}x{} pitch 2^{} at {:#x} stride {} pad {} mask {:04b} bits {},{}",
                       isa::name(layout), isa::name(type), rows, columns, pitch_log2, address,
                       stride, isa::name(pad), mask, high_bit, low_bit);
  }
};

}  // namespace pto::tlsu
