#include "tb/observe/dump.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "sw/isa/types.hpp"
#include "tb/sim/report.hpp"

namespace pto::observe {
namespace {

struct Element {
  unsigned row = 0;
  unsigned column = 0;
  std::string text;
};

// Row by row.
std::vector<Element> elements(const model::Tile& tile, unsigned rows, unsigned columns, bool bits) {
  const auto text = bits ? sim::element_bits : sim::element_number;
  std::vector<Element> list;
  for (unsigned row = 0; row < rows; ++row) {
    for (unsigned column = 0; column < columns; ++column) {
      list.push_back({row, column, "."});
      if (!tile.defined(row, column)) continue;
      list.back().text = text(tile.shape().type, tile.element(row, column));
    }
  }
  return list;
}

size_t widest(std::span<const Element> list) {
  size_t width = 0;
  for (const Element& element : list) width = std::max(width, element.text.size());
  return width;
}

std::string line(const std::string& label, std::span<const Element> list, size_t width) {
  std::string text = fmt::format("{:>12}:", label);
  for (const Element& element : list) text += fmt::format(" {:>{}}", element.text, width);
  return text + '\n';
}

std::string matrix(const model::Tile& tile, bool bits) {
  const unsigned columns = tile.shape().columns;
  const std::vector<Element> list = elements(tile, tile.shape().rows, columns, bits);
  const size_t width = widest(list);
  std::string text;
  for (unsigned row = 0; row < tile.shape().rows; ++row) {
    text +=
        line(fmt::format("row {}", row), std::span(list).subspan(row * columns, columns), width);
  }
  return text;
}

std::string cells(const model::Tile& tile, bool bits) {
  constexpr unsigned kLineBits = 256;
  constexpr unsigned kMostInLine = 16;
  const unsigned element_bits = isa::element_bits(tile.shape().type);
  const unsigned in_cell = 8 * isa::kCellBytes / element_bits;
  const unsigned in_line = std::min(kMostInLine, kLineBits / element_bits);

  std::vector<Element> list = elements(tile, tile.storage_rows(), tile.storage_columns(), bits);
  std::ranges::sort(list, {}, [&](const Element& at) { return tile.index(at.row, at.column); });
  const size_t width = widest(list);
  const auto part = [&](size_t first, size_t count) {
    return std::span(list).subspan(first, std::min(count, list.size() - first));
  };
  std::string text;
  for (size_t first = 0; first < list.size(); first += in_line) {
    if (first % in_cell == 0) {
      const std::span<const Element> cell = part(first, in_cell);
      text +=
          fmt::format("  CELL {}, from [{}, {}] to [{}, {}]\n", first / in_cell, cell.front().row,
                      cell.front().column, cell.back().row, cell.back().column);
    }
    text += line(fmt::format("byte {}", first * element_bits / 8), part(first, in_line), width);
  }
  return text;
}

}  // namespace

std::string dump(const model::Tile& tile, DumpFormat format) {
  return format.order == TileOrder::kMatrix ? matrix(tile, format.bits) : cells(tile, format.bits);
}

}  // namespace pto::observe
