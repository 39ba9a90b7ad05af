// The gathers, the scatters and TPREFETCH. Every address is checked before the first access.
//
// The specification leaves open the order of a scatter's elements and of the swaps. It is row order
// here, so where addresses repeat, the last write wins.
#include <cstring>

#include "sw/model/vector.hpp"

namespace pto::model {
namespace {

using isa::VectorPattern;

struct Access {
  unsigned row;
  unsigned column;
  ByteRange bytes;
};

// ProbeTileMemoryAccess
ByteRange probe(const Pe& pe, uint64_t address, Rule misaligned, Rule out_of_range) {
  const isa::DataType type = pe.header.type;
  const uint64_t size = ceil_div(element_bits(type), 8);
  require(address % size == 0, {.rule = misaligned, .value = address, .wanted = {.type = type}});
  require(address < pe.memory.size() && size <= pe.memory.size() - address, out_of_range, address);
  return {address, size};
}

// An index counts bytes from the base. An element whose mask is clear has no access.
std::vector<Access> accesses(const Pe& pe, const VectorBundle& bundle, const Tile& indices) {
  const Tile& mask = bundle.sources.back().tile();
  std::vector<Access> found;
  for_each_element(indices.shape(), [&](unsigned row, unsigned column) {
    if (mask.is_predicate() && mask.element(row, column) == 0) return;
    const uint64_t address =
        bundle.scalars[0] + extended(indices.shape().type, indices.element(row, column));
    found.push_back(
        {row, column, probe(pe, address, Rule::kIndexedMisaligned, Rule::kIndexedOutOfRange)});
  });
  return found;
}

uint64_t load(Pe& pe, const ByteRange& bytes) {
  pe.note_read(bytes);
  uint64_t element = 0;
  std::memcpy(&element, &pe.memory[bytes.address], bytes.size);
  return element;
}

void store(Pe& pe, const ByteRange& bytes, uint64_t element) {
  std::memcpy(&pe.memory[bytes.address], &element, bytes.size);
  pe.step.writes.push_back(bytes);
}

// An element that is not loaded has the pad's value.
void gather(Pe& pe, VectorBundle& bundle) {
  Tile& result = bundle.destinations[0];
  const uint64_t pad = pad_element(result.shape().type, bundle.pad());
  fill(result, [&](unsigned /*row*/, unsigned /*column*/) { return pad; });
  for (const auto& [row, column, bytes] : accesses(pe, bundle, bundle.source(0))) {
    result.set_element(row, column, load(pe, bytes));
  }
}

void scatter(Pe& pe, const VectorBundle& bundle) {
  for (const auto& [row, column, bytes] : accesses(pe, bundle, bundle.source(1))) {
    store(pe, bytes, bundle.source(0).element(row, column));
  }
}

// The comparison is of bits, whatever the type.
void compare_and_swap(Pe& pe, VectorBundle& bundle) {
  for (const auto& [row, column, bytes] : accesses(pe, bundle, bundle.source(0))) {
    const uint64_t old = load(pe, bytes);
    bundle.destinations[0].set_element(row, column, old);
    if (old == bundle.source(1).element(row, column)) {
      store(pe, bytes, bundle.source(2).element(row, column));
    }
  }
}

// Its only visible effect is a fault. The stride counts elements.
void prefetch(const Pe& pe, const VectorBundle& bundle) {
  const unsigned bits = element_bits(bundle.frame.type);
  for_each_element(bundle.frame, [&](unsigned row, unsigned column) {
    const uint64_t index = row * bundle.scalars[1] + column;
    const uint64_t offset = bits < 8 ? index / 2 : index * (bits / 8);
    probe(pe, bundle.scalars[0] + offset, Rule::kPrefetchMisaligned, Rule::kPrefetchOutOfRange);
  });
}

}  // namespace

void access_memory(Pe& pe, VectorBundle& bundle) {
  const VectorPattern pattern = bundle.schema.pattern;
  if (pattern == VectorPattern::kMemoryGather) return gather(pe, bundle);
  if (pattern == VectorPattern::kMemoryScatter) return scatter(pe, bundle);
  if (pattern == VectorPattern::kMemorySwap) return compare_and_swap(pe, bundle);
  prefetch(pe, bundle);
}

}  // namespace pto::model
