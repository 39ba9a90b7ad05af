#include "tb/sim/tile_shadow.hpp"

#include <algorithm>
#include <cstring>

namespace pto::sim {
namespace {

// Not zero, so that padding which was never written does not pass for padding.
constexpr auto kUnwritten = [] {
  std::array<uint8_t, isa::kCellBytes> cell{};
  cell.fill(0xdb);
  return cell;
}();

void merge(uint8_t* target, std::span<const uint8_t> data, std::span<const uint8_t> strobes) {
  constexpr std::array<uint8_t, 4> kMaskOfNibbles{0x00, 0x0f, 0xf0, 0xff};
  constexpr size_t kBytesPerStrobeByte = 4;
  for (size_t group = 0; group < strobes.size(); ++group) {
    const size_t first = group * kBytesPerStrobeByte;
    if (strobes[group] == 0xff) {
      std::memcpy(target + first, &data[first], kBytesPerStrobeByte);
      continue;
    }
    for (size_t i = first, bits = strobes[group]; bits != 0; ++i, bits >>= 2) {
      const uint8_t mask = kMaskOfNibbles[bits & 3];
      target[i] = static_cast<uint8_t>((target[i] & ~mask) | (data[i] & mask));
    }
  }
}

uint64_t element_at(std::span<const uint8_t> bytes, size_t index, unsigned bits) {
  uint64_t word = 0;
  std::memcpy(&word, &bytes[index * bits / 8], sizeof(word));
  return word >> (index * bits % 8) & ~uint64_t{0} >> (64 - bits);
}

}  // namespace

void TileShadow::snoop(const TracePins& trace) {
  const size_t writers = trace.tile_addresses.size();
  const size_t port = trace.tile_data.size() / writers;
  const size_t strobes = port / 4;
  for (size_t writer = 0; writer < writers; ++writer) {
    if ((trace.tile_written >> writer & 1) == 0) continue;
    const uint32_t address = trace.tile_addresses[writer];
    Cell& cell = cells_.try_emplace(address / isa::kCellBytes, kUnwritten).first->second;
    merge(&cell[address % isa::kCellBytes / port * port],
          trace.tile_data.subspan(writer * port, port),
          trace.tile_strobes.subspan(writer * strobes, strobes));
  }
}

template <typename Visit>
void TileShadow::walk(uint32_t base, const model::Tile& like, Visit visit) const {
  const isa::TileShape& shape = like.shape();
  std::array<uint8_t, isa::kMaxTileBytes + sizeof(uint64_t)> bytes{};
  for (uint32_t offset = 0; offset < shape.bytes(); offset += isa::kCellBytes) {
    const auto cell = cells_.find((base + offset) / isa::kCellBytes);
    std::ranges::copy(cell == cells_.end() ? kUnwritten : cell->second, &bytes.at(offset));
  }
  // The RTL keeps CUBE tiles in the specification's order, and all others row-major.
  const bool cube = isa::info(shape.layout).cube;
  const unsigned bits = 1U << isa::info(shape.type).bits_log2;
  const unsigned rows = like.storage_rows();
  const unsigned columns = like.storage_columns();
  for (unsigned row = 0; row < rows; ++row) {
    for (unsigned column = 0; column < columns; ++column) {
      if (!like.defined(row, column)) continue;
      const unsigned index = cube ? like.index(row, column) : row * shape.pitch + column;
      if (!visit(row, column, element_at(bytes, index, bits))) return;
    }
  }
}

std::optional<TileShadow::Difference> TileShadow::compare(uint32_t base,
                                                          const model::Tile& expected) const {
  std::optional<Difference> first;
  walk(base, expected, [&](unsigned row, unsigned column, uint64_t found) {
    const uint64_t wanted = expected.element(row, column);
    if (found != wanted) first = {row, column, found, wanted};
    return found == wanted;
  });
  return first;
}

model::TilePtr TileShadow::read(uint32_t base, const model::Tile& like) const {
  auto tile = std::make_shared<model::Tile>(like);
  walk(base, like, [&](unsigned row, unsigned column, uint64_t bits) {
    tile->set_element(row, column, bits);
    return true;
  });
  return tile;
}

}  // namespace pto::sim
