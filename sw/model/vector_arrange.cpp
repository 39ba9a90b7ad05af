// The operations that move or generate elements, and compute none.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "sw/model/number.hpp"
#include "sw/model/vector.hpp"

namespace pto::model {
namespace {

using isa::DataType;
using isa::VectorPattern;

constexpr uint16_t kDefaultSortWidth = 32;

void place(Tile& whole, const Tile& part, unsigned first_row = 0, unsigned first_column = 0) {
  for_each_element(part.shape(), [&](unsigned row, unsigned column) {
    whole.set_element(first_row + row, first_column + column, part.element(row, column));
  });
}

// TileIndexedRowValue. A negative index is beyond any tile.
unsigned row_index(const Source& indices, unsigned row, unsigned column, const Tile& indexed) {
  const uint64_t index = extended(indices.shape().type, indices.tile().element(row, column));
  indices.require(index < indexed.shape().rows, Rule::kIndexOutOfRange, indexed.shape(), index);
  return static_cast<unsigned>(index);
}

// An element keeps its column. Elements that are not written are zero.
void scatter(Tile& result, const Tile& source, const Source& indices) {
  const unsigned columns = result.shape().columns;
  std::vector<bool> taken(size_t{result.shape().rows} * columns);
  result.pad(isa::Pad::kZero);
  for_each_element(source.shape(), [&](unsigned row, unsigned column) {
    const unsigned to = row_index(indices, row, column, result);
    indices.require(!taken[to * columns + column], Rule::kIndexRepeated, {}, to);
    taken[to * columns + column] = true;
    result.set_element(to, column, source.element(row, column));
  });
}

// Each row counts one byte of those elements whose higher bytes equal the filter's. A bin includes
// the bins below it.
void histogram(Tile& result, const Tile& source, const Tile& filter, unsigned byte) {
  const unsigned top = source.element_bytes() - 1;
  const bool filter_per_row = source.shape().type == DataType::kU16;
  for (unsigned row = 0; row < source.shape().rows; ++row) {
    std::vector<uint64_t> counts(result.shape().columns);
    for (unsigned column = 0; column < source.shape().columns; ++column) {
      const uint64_t element = source.element(row, column);
      bool selected = true;
      for (unsigned higher = top; higher > byte; --higher) {
        const uint64_t wanted = filter.element(filter_per_row ? row : top - higher, 0);
        selected = selected && field(element, 8 * higher, 8) == wanted;
      }
      if (selected) ++counts[field(element, 8 * byte, 8)];
    }
    std::partial_sum(counts.begin(), counts.end(), counts.begin());
    for (unsigned bin = 0; bin < counts.size(); ++bin) result.set_element(row, bin, counts[bin]);
  }
}

// TileSortSourceHasSignalingNaN
void note_signalling_nans(VectorBundle& bundle) {
  for (const Source& source : bundle.sources) {
    for_each_element(source.shape(), [&](unsigned row, unsigned column) {
      const Exact number = unpack(source.shape().type, source.tile().element(row, column));
      if (number.is_signalling()) bundle.flags |= kInvalid;
    });
  }
}

// Each group of columns is sorted separately. The second destination has the elements' original
// indices in their groups.
void sort(VectorBundle& bundle) {
  const Tile& source = bundle.source(0);
  const unsigned columns = source.shape().columns;
  const unsigned width = bundle.header.lb_or(0, kDefaultSortWidth);
  for (unsigned row = 0; row < source.shape().rows; ++row) {
    for (unsigned first = 0; first < columns; first += width) {
      std::vector<unsigned> order(std::min(width, columns - first));
      std::iota(order.begin(), order.end(), 0U);
      std::ranges::stable_sort(order, [&](unsigned a, unsigned b) {
        return !may_precede(source.shape().type, source.element(row, first + b),
                            source.element(row, first + a), bundle.scalars[0] != 0);
      });
      for (unsigned i = 0; i < order.size(); ++i) {
        bundle.destinations[0].set_element(row, first + i, source.element(row, first + order[i]));
        bundle.destinations[1].set_element(row, first + i, order[i]);
      }
    }
  }
}

void merge(Tile& result, const Tile& left, const Tile& right, bool descending) {
  unsigned l = 0;
  unsigned r = 0;
  fill(result, [&](unsigned /*row*/, unsigned /*column*/) {
    const bool from_left =
        r == right.shape().columns ||
        (l < left.shape().columns &&
         may_precede(left.shape().type, left.element(0, l), right.element(0, r), descending));
    return from_left ? left.element(0, l++) : right.element(0, r++);
  });
}

}  // namespace

bool may_precede(DataType type, uint64_t left, uint64_t right, bool descending) {
  const double a = decode(type, static_cast<uint32_t>(left));
  const double b = decode(type, static_cast<uint32_t>(right));
  return std::isnan(b) || (descending ? a >= b : a <= b);
}

void arrange(VectorBundle& bundle) {
  Tile& result = bundle.destinations[0];
  const DataType type = result.shape().type;
  const uint64_t width = ones(element_bits(type));
  const uint64_t first = bundle.scalars[0];
  const uint64_t second = bundle.scalars[1];
  const auto row_offset = static_cast<unsigned>(first);
  const auto column_offset = static_cast<unsigned>(second);
  switch (bundle.schema.pattern) {
    case VectorPattern::kConcat:
      place(result, bundle.source(0));
      return place(result, bundle.source(1), 0, bundle.source(0).shape().columns);
    case VectorPattern::kExtract:
      return fill(result, [&](unsigned row, unsigned column) {
        return bundle.source(0).element(row_offset + row, column_offset + column);
      });
    case VectorPattern::kInsert:
      place(result, bundle.source(0));
      return place(result, bundle.source(1), row_offset, column_offset);
    case VectorPattern::kFillPad:
      result.pad_with(first & width);
      fill(result, [&](unsigned /*row*/, unsigned /*column*/) { return first & width; });
      return place(result, bundle.source(0));
    case VectorPattern::kTranspose:
      return fill(result, [&](unsigned i, unsigned j) { return bundle.source(0).element(j, i); });
    case VectorPattern::kGather:
      return fill(result, [&](unsigned row, unsigned column) {
        const Tile& source = bundle.source(0);
        return source.element(row_index(bundle.sources[1], row, column, source), column);
      });
    case VectorPattern::kScatter:
      return scatter(result, bundle.source(0), bundle.sources[1]);
    case VectorPattern::kCount:
      return fill(result, [&](unsigned /*row*/, unsigned column) {
        return (second != 0 ? first - column : first + column) & width;
      });
    case VectorPattern::kTriangle:
      return fill(result, [&](unsigned row, unsigned column) {
        const int64_t boundary = row + static_cast<int64_t>(first);
        const bool inside = second != 0 ? column >= boundary : column <= boundary;
        return inside ? one_of(type) : 0;
      });
    case VectorPattern::kHistogram:
      return histogram(result, bundle.source(0), bundle.source(1), bundle.histogram_byte());
    case VectorPattern::kSort:
      note_signalling_nans(bundle);
      return sort(bundle);
    default:  // TMRGSORT
      note_signalling_nans(bundle);
      return merge(result, bundle.source(0), bundle.source(1), first != 0);
  }
}

}  // namespace pto::model
