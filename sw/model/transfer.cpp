#include "sw/model/transfer.hpp"

#include <cstring>

#include "sw/base/bits.hpp"
#include "sw/model/halt.hpp"
#include "sw/model/number.hpp"

namespace pto::model {
namespace {

// Consecutive selected elements of a row, and the bytes of memory that hold them.
struct Run {
  unsigned row;
  unsigned first;
  unsigned end;
  ByteRange bytes;
};

// In row order.
template <typename Visit>
void for_each_run(const Tile& tile, const Transfer& transfer, Visit visit) {
  const unsigned bits = element_bits(tile.shape().type);
  const auto visit_run = [&](unsigned row, unsigned first, unsigned end) {
    const unsigned offset = first * bits / 8;
    const uint64_t address = transfer.base + row * transfer.stride + offset;
    visit(Run{row, first, end, {address, ceil_div(end * bits, 8) - offset}});
  };
  const unsigned columns = transfer.extent.columns;
  for (unsigned row = 0; row < transfer.extent.rows; ++row) {
    if (transfer.quarters == kAllPes) {
      visit_run(row, 0, columns);
      continue;
    }
    for (unsigned first = 0, end = 0; first < columns; first = ++end) {
      while (end < columns && covers(transfer.quarters, tile.quarter(row, end))) ++end;
      if (end > first) visit_run(row, first, end);
    }
  }
}

void check_footprint(const Pe& pe, const Tile& tile, const Transfer& transfer) {
  const uint64_t size = tile.element_bytes();  // a power of two
  const uint64_t limit = pe.memory.size() & ~(size - 1);
  for_each_run(tile, transfer, [&](const Run& run) {
    const uint64_t address = run.bytes.address;
    if ((address & (size - 1)) != 0) {
      halt({.rule = Rule::kTransferMisaligned, .value = address, .wanted = tile.shape()});
    }
    require(address < limit, Rule::kTransferOutOfRange, address);
    require(run.bytes.size <= limit - address, Rule::kTransferOutOfRange, limit);
    __builtin_prefetch(&pe.memory[address]);  // rows defeat the host's prefetcher
  });
}

bool is_packed(const Tile& tile) { return element_bits(tile.shape().type) == 4; }

// The last check of a transfer, and then the wait for the other PEs if the tile is Shared.
void prepare(const Pe& pe, const Tile& tile, const Transfer& transfer) {
  check_footprint(pe, tile, transfer);
  isa::TileShape shape = tile.shape();
  shape.rows = static_cast<uint16_t>(transfer.extent.rows);
  shape.columns = static_cast<uint16_t>(transfer.extent.columns);
  rendezvous(pe, {shape});
}

}  // namespace

Transfer bound_transfer(const Pe& pe, const isa::TileShape& shape, unsigned pitch,
                        PeMask quarters) {
  const Extent extent{shape.rows, shape.columns};
  const auto& ior = pe.header.ior;
  if (ior) return {extent, pe.read(ior->sources[0]), pe.read(ior->sources[1]), quarters};
  return {extent, 0, ceil_div(pitch * element_bits(pe.header.type), 8), quarters};
}

PeMask quarters_touched(const Tile& tile, const Transfer& transfer) {
  PeMask touched = 0;
  for (unsigned row = 0; row < transfer.extent.rows; ++row) {
    for (unsigned column = 0; column < transfer.extent.columns; ++column) {
      touched |= tile.quarter(row, column);
    }
  }
  return touched & transfer.quarters;
}

void load_tile(Pe& pe, Tile& tile, const Transfer& transfer) {
  prepare(pe, tile, transfer);
  for_each_run(tile, transfer, [&](const Run& run) {
    pe.note_read(run.bytes);
    const uint8_t* const from = &pe.memory[run.bytes.address];
    const std::span<uint8_t> row = tile.row(run.row);
    if (!is_packed(tile)) {
      std::memcpy(&row[run.first * tile.element_bytes()], from, run.bytes.size);
      return;
    }
    for (unsigned column = run.first; column < run.end; ++column) {
      const uint8_t byte = from[column / 2 - run.first / 2];
      row[column] = static_cast<uint8_t>(field(byte, column % 2 * 4, 4));
    }
  });
}

void store_tile(Pe& pe, const Tile& tile, const Transfer& transfer) {
  prepare(pe, tile, transfer);
  for_each_run(tile, transfer, [&](const Run& run) {
    pe.step.writes.push_back(run.bytes);
    uint8_t* const to = &pe.memory[run.bytes.address];
    const std::span<const uint8_t> row = tile.row(run.row);
    if (!is_packed(tile)) {
      std::memcpy(to, &row[run.first * tile.element_bytes()], run.bytes.size);
      return;
    }
    for (unsigned column = run.first; column < run.end; ++column) {
      uint8_t& byte = to[column / 2 - run.first / 2];
      const unsigned shift = column % 2 * 4;
      byte = static_cast<uint8_t>((byte & (0xf0 >> shift)) | row[column] << shift);
    }
  });
}

}  // namespace pto::model
