// The operations that put elements through a function: element-wise, expanding and reducing.
#include "sw/model/element.hpp"
#include "sw/model/special.hpp"
#include "sw/model/vector.hpp"

namespace pto::model {
namespace {

using isa::VectorFunction;
using isa::VectorPattern;
using Arguments = std::array<uint64_t, 3>;

// The bundle's element function. Its flags gather in the bundle.
class ElementFunction {
 public:
  ElementFunction(VectorBundle& bundle, isa::DataType result)
      : flags_(bundle.flags),
        operation_{.function = bundle.op.element,
                   .source = bundle.frame.type,
                   .destination = result,
                   .control = {bundle.header.datr.rounding, bundle.header.datr.saturate},
                   .comparison = bundle.header.datr.comparison} {}

  uint64_t operator()(const Arguments& arguments) const {
    const auto [a, b, c] = arguments;
    const VectorFunction function = operation_.function;
    if (function == VectorFunction::kSelect) return a != 0 ? b : c;
    if (function == VectorFunction::kExpDif) {
      ElementOperation subtraction = operation_;
      subtraction.function = VectorFunction::kSub;
      const uint64_t difference = with_flags(evaluate(subtraction, a, b));
      return with_flags(special(VectorFunction::kExp, operation_.destination, difference));
    }
    return with_flags(is_special(function) ? special(function, operation_.source, a, b)
                                           : evaluate(operation_, a, b, c));
  }

 private:
  [[nodiscard]] uint64_t with_flags(const Element& result) const {
    flags_ |= result.flags;
    return result.bits;
  }

  Flags& flags_;
  ElementOperation operation_;
};

// An element of each source, and then the scalars. The last source of an expansion has a single
// column or row, which serves for all.
Arguments arguments_at(const VectorBundle& bundle, unsigned row, unsigned column) {
  Arguments arguments{};
  size_t count = 0;
  for (const Source& source : bundle.sources) {
    arguments[count++] = source.tile().element(source.shape().rows == 1 ? 0 : row,
                                               source.shape().columns == 1 ? 0 : column);
  }
  const bool whole = bundle.schema.registers == isa::RegisterUse::kScale;
  for (size_t i = 0; i < bundle.op.registers; ++i) {
    arguments.at(count++) =
        bundle.scalars.at(i) & ones(whole ? 64 : element_bits(bundle.frame.type));
  }
  return arguments;
}

void map(VectorBundle& bundle) {
  Tile& result = bundle.destinations[0];
  const ElementFunction function(bundle,
                                 result.is_predicate() ? bundle.frame.type : result.shape().type);
  fill(result,
       [&](unsigned row, unsigned column) { return function(arguments_at(bundle, row, column)); });
}

// Where only one source has an element, that is copied as it is.
void combine_parts(VectorBundle& bundle) {
  const Tile& left = bundle.source(0);
  const Tile& right = bundle.source(1);
  const ElementFunction function(bundle, bundle.frame.type);
  fill(bundle.destinations[0], [&](unsigned row, unsigned column) {
    const auto in = [&](const Tile& tile) {
      return row < tile.shape().rows && column < tile.shape().columns;
    };
    const auto of = [&](const Tile& tile) { return tile.element(row, column); };
    if (in(left) && in(right)) return function({of(left), of(right)});
    return of(in(left) ? left : right);
  });
}

// ExecuteTileReduction. A sum starts from +0 and a product from 1, and each step is rounded to the
// tile's type. A minimum or maximum starts from the first element; its index is that of the last
// element to change it.
void reduce(VectorBundle& bundle, bool along_rows) {
  const Tile& source = bundle.source(0);
  const isa::DataType type = source.shape().type;
  const ElementFunction function(bundle, type);
  const bool sum = bundle.op.element == VectorFunction::kAdd;
  const bool product = bundle.op.element == VectorFunction::kMul;
  const unsigned length = along_rows ? source.shape().columns : source.shape().rows;
  fill(bundle.destinations[0], [&](unsigned row, unsigned column) {
    const auto element = [&](unsigned i) {
      return along_rows ? source.element(row, i) : source.element(i, column);
    };
    uint64_t value = sum ? 0 : product ? one_of(type) : element(0);
    unsigned index = 0;
    for (unsigned i = sum || product ? 0 : 1; i < length; ++i) {
      const uint64_t next = function({value, element(i)});
      if (next == element(i) && next != value) index = i;
      value = next;
    }
    return bundle.schema.result == isa::ResultType::kIndex ? index : value;
  });
}

}  // namespace

void compute(VectorBundle& bundle) {
  const VectorPattern pattern = bundle.schema.pattern;
  if (pattern == VectorPattern::kPartial) return combine_parts(bundle);
  if (pattern == VectorPattern::kRowReduce) return reduce(bundle, true);
  if (pattern == VectorPattern::kColumnReduce) return reduce(bundle, false);
  map(bundle);
}

}  // namespace pto::model
