// The rules on the tiles of a vector bundle, and the shapes of its destinations: the
// TileOperandsLegal functions and ResolveBundleTileDestinationsForOperation.
#include <algorithm>
#include <bit>

#include "sw/model/vector.hpp"

namespace pto::model {
namespace {

using isa::DataType;
using isa::Fit;
using isa::Operand;
using isa::Precedence;
using isa::ResultType;
using isa::TileShape;
using isa::VectorPattern;

constexpr std::array kOperands{Operand::kSource, Operand::kSecond, Operand::kThird};
constexpr uint16_t kBins = 256;

const isa::SourceRoleInfo& role_of(const VectorBundle& bundle, size_t index) {
  const auto& schema = bundle.schema;
  return info(std::array{schema.first, schema.second, schema.third}.at(index));
}

// The filter holds the bytes above the counted one: one set for a U32 tile, and one a row for U16.
uint16_t filter_rows(const VectorBundle& bundle) {
  const TileShape& counted = bundle.sources[0].shape();
  if (counted.type == DataType::kU32) return static_cast<uint16_t>(3 - bundle.histogram_byte());
  return bundle.histogram_byte() == 0 ? counted.rows : 0;
}

// The source's shape, with the fields that its role constrains replaced.
TileShape wanted_shape(const VectorBundle& bundle, size_t index) {
  const auto& role = role_of(bundle, index);
  const TileShape& frame = bundle.frame;
  const TileShape& first = bundle.sources[0].shape();
  TileShape wanted = bundle.sources[index].shape();
  const auto ask = [&](Fit fit, uint16_t TileShape::*extent, uint64_t offset) {
    const auto shift = static_cast<int>(std::min<uint64_t>(offset, UINT16_MAX));
    int value = frame.*extent;
    if (fit == Fit::kOne) value = 1;
    if (fit == Fit::kFirst) value = first.*extent;
    if (fit == Fit::kSwapped) value = extent == &TileShape::rows ? frame.columns : frame.rows;
    if (fit == Fit::kAtLeast) value += shift;
    if (fit == Fit::kAtMost) value -= shift;
    if (fit != Fit::kAny) wanted.*extent = static_cast<uint16_t>(std::clamp(value, 0, UINT16_MAX));
  };
  const bool offset = bundle.schema.registers == isa::RegisterUse::kOffsets;
  ask(role.rows, &TileShape::rows, offset ? bundle.scalars[0] : 0);
  ask(role.columns, &TileShape::columns, offset ? bundle.scalars[1] : 0);
  ask(role.pitch, &TileShape::pitch, 0);
  if (role.id == isa::SourceRole::kFilter) wanted.rows = filter_rows(bundle);

  const auto& layouts = info(bundle.header.datr.layout);
  if (role.layout == isa::LayoutFit::kRowMajor) wanted.layout = isa::Layout::kRowMajor;
  if (role.layout == isa::LayoutFit::kFrom) wanted.layout = layouts.from;
  if (role.layout == isa::LayoutFit::kTo) wanted.layout = layouts.to;
  if (role.types == isa::TypeSet::kSame) wanted.type = frame.type;
  return wanted;
}

void check_kind(const VectorBundle& bundle, size_t index) {
  const Source& source = bundle.sources[index];
  const auto& role = role_of(bundle, index);
  const DataType type = source.shape().type;
  source.require_not_cube();
  if (role.types == isa::TypeSet::kPredicate) {
    source.require(source.tile().is_predicate(), Rule::kSourceNotPredicate);
  } else {
    source.require_not_predicate();
  }
  source.require_layout_and_type(wanted_shape(bundle, index));
  source.require(role.types == isa::TypeSet::kSame || is_in(type, role.types), Rule::kSourceTypes,
                 {}, info(role.types).members);
  if (role.id == isa::SourceRole::kCounted) {
    const unsigned byte = bundle.histogram_byte();
    source.require(byte < source.tile().element_bytes(), Rule::kHistogramByte, {}, byte);
  }
  if (role.id == isa::SourceRole::kPeer) {
    const uint8_t size = bundle.header.destinations[0].size;
    source.require(source.shape().size == size, Rule::kSourceSize, {.size = size});
    source.require(source.tile().holders() == kAllPes, Rule::kSourceHolders);
  }
  if (role.id != isa::SourceRole::kFilter || filter_rows(bundle) != 0) source.require_whole();
}

void check_shape(const VectorBundle& bundle, size_t index) {
  const Source& source = bundle.sources[index];
  const auto& role = role_of(bundle, index);
  const TileShape& found = source.shape();
  const TileShape wanted = wanted_shape(bundle, index);
  const auto has = [&](Fit fit) { return role.rows == fit || role.columns == fit; };
  const auto require_that = [&](bool condition, Rule rule) {
    source.require(condition, rule, wanted);
  };
  const bool reaches = found.rows >= wanted.rows && found.columns >= wanted.columns;
  const bool within = found.rows <= wanted.rows && found.columns <= wanted.columns;
  require_that(has(Fit::kAtLeast) || has(Fit::kAtMost) || (reaches && within), Rule::kSourceShape);
  require_that(role.pitch == Fit::kAtMost || found.pitch == wanted.pitch, Rule::kSourcePitch);
  require_that(!has(Fit::kAtLeast) || reaches, Rule::kSourceExtent);
  require_that(!has(Fit::kAtMost) || within, Rule::kSourceExcess);
  require_that(found.pitch <= wanted.pitch, Rule::kSourcePitchExcess);
  if (role.room == Fit::kSame && role_of(bundle, 0).room == Fit::kSame) {
    const unsigned room = bundle.source(0).storage_rows();
    source.require(source.tile().storage_rows() == room, Rule::kSourceRoom, wanted, room);
  }
}

uint16_t joined_columns(const VectorBundle& bundle) {
  return static_cast<uint16_t>(bundle.sources[0].shape().columns +
                               bundle.sources[1].shape().columns);
}

void check_kinds(const VectorBundle& bundle) {
  for (size_t index = 0; index < bundle.sources.size(); ++index) check_kind(bundle, index);
}

void check_shapes(const VectorBundle& bundle) {
  for (size_t index = 0; index < bundle.sources.size(); ++index) check_shape(bundle, index);
  const TileShape& frame = bundle.frame;
  if (bundle.schema.pattern == VectorPattern::kPartial) {
    const auto fills = [&](const Source& source) {
      return source.shape().rows == frame.rows && source.shape().columns == frame.columns;
    };
    require(std::ranges::any_of(bundle.sources, fills),
            {.rule = Rule::kPartialCover, .wanted = frame});
  }
  if (bundle.schema.pattern == VectorPattern::kConcat) {
    require(joined_columns(bundle) == frame.columns,
            {.rule = Rule::kConcatColumns, .value = joined_columns(bundle), .wanted = frame});
  }
}

void require_of_elements(const Source& source, Rule rule, auto legal) {
  for_each_element(source.shape(), [&](unsigned row, unsigned column) {
    const uint64_t element = source.tile().element(row, column);
    const TileShape place{.rows = static_cast<uint16_t>(row),
                          .columns = static_cast<uint16_t>(column)};
    source.require(legal(element), rule, place, element);
  });
}

// TileSourceEncodingsValid, TilePayloadNonzero and TileSortSequenceOrdered
void check_contents(const VectorBundle& bundle) {
  for (const Source& source : bundle.sources) {
    const uint64_t reserved = info(source.shape().type).reserved;
    if (!bundle.schema.encodings || reserved == 0) continue;
    require_of_elements(source, Rule::kSourceEncoding,
                        [&](uint64_t element) { return (element & reserved) == 0; });
  }
  if (bundle.sources.size() == 2 && bundle.divides_integers(bundle.frame.type)) {
    require_of_elements(bundle.sources[1], Rule::kSourceZero,
                        [](uint64_t element) { return element != 0; });
  }
  if (bundle.schema.pattern != VectorPattern::kMerge) return;
  for (const Source& source : bundle.sources) {
    for (unsigned column = 1; column < source.shape().columns; ++column) {
      source.require(may_precede(source.shape().type, source.tile().element(0, column - 1),
                                 source.tile().element(0, column), bundle.scalars[0] != 0),
                     Rule::kSourceUnsorted, {}, column);
    }
  }
}

DataType destination_type(const VectorBundle& bundle, size_t index) {
  const ResultType result = bundle.schema.result;
  if (index != 0 || result == ResultType::kIndex) return DataType::kU32;
  if (result == ResultType::kPredicate) return DataType::kNone;
  return result == ResultType::kOwn ? bundle.header.type : bundle.header.effective_type();
}

TileShape destination_shape(const VectorBundle& bundle, size_t index) {
  const VectorPattern pattern = bundle.schema.pattern;
  const bool inherits = bundle.schema.dimensions == isa::DimensionUse::kInherited ||
                        pattern == VectorPattern::kPartial || pattern == VectorPattern::kPeer;
  const TileShape* first = bundle.sources.empty() ? nullptr : &bundle.sources[0].shape();
  TileShape shape = bundle.header.described_shape(bundle.header.destinations[index].size,
                                                  inherits && first->pitch != 0 ? first : nullptr);
  shape.type = destination_type(bundle, index);
  const auto resized = [&](uint16_t rows, uint16_t columns, uint16_t pitch) {
    return TileShape{shape.layout, shape.type, shape.size, rows, columns, pitch};
  };
  switch (pattern) {
    case VectorPattern::kRowReduce:
      return resized(shape.rows, 1, 1);
    case VectorPattern::kColumnReduce:
      return resized(1, shape.columns, shape.pitch);
    case VectorPattern::kSort:
      return resized(first->rows, first->columns, first->pitch);
    case VectorPattern::kHistogram:
      return resized(first->rows, kBins, kBins);
    case VectorPattern::kMerge:
      return resized(1, joined_columns(bundle), std::bit_ceil(joined_columns(bundle)));
    default:
      return shape;
  }
}

// A predicate has a bit for each physical element of the tile that was compared.
Tile allocate(const VectorBundle& bundle, const TileShape& shape) {
  if (bundle.schema.result != ResultType::kPredicate) {
    check_destination(Operand::kDestination, shape);
    return {shape, bundle.header.local_mask};
  }
  const unsigned rows = bundle.source(0).storage_rows();
  const unsigned needed = ceil_div(rows * shape.pitch, 8);
  require(needed <= shape.bytes(), {.rule = Rule::kDestinationSize,
                                    .value = needed,
                                    .operand = Operand::kDestination,
                                    .wanted = shape});
  return {shape, bundle.header.local_mask, {rows, shape.pitch}};
}

void check_destination_type(const VectorBundle& bundle) {
  const Header& header = bundle.header;
  const bool of_bundle = bundle.schema.result == ResultType::kBundle;
  require_type(of_bundle ? header.effective_type() : header.type, bundle.op.types);
  require(!of_bundle || bundle.sources.empty() || header.effective_type() == bundle.frame.type,
          {.rule = Rule::kDestinationType, .found = {.type = header.type}});
}

void check_room(const VectorBundle& bundle, const Tile& destination) {
  const Fit fit = role_of(bundle, 0).room;
  if (fit == Fit::kAny) return;
  const unsigned room = bundle.source(0).storage_rows();
  const bool same = fit == Fit::kSame;
  require(same ? destination.storage_rows() == room : destination.storage_rows() >= room,
          {.rule = same ? Rule::kDestinationRoom : Rule::kDestinationRoomShort,
           .value = room,
           .operand = Operand::kDestination,
           .wanted = destination.shape()});
}

}  // namespace

void check_vector_operands(const Pe& pe, VectorBundle& bundle) {
  const Header& header = bundle.header;
  for (size_t index = 0; index < header.sources.size(); ++index) {
    bundle.sources.emplace_back(pe, kOperands.at(index),
                                isa::TileName{.id = header.sources[index]});
  }
  const Precedence before = bundle.schema.precedence;
  const bool generates = header.sources.empty() && !header.destinations.empty();
  if (before == Precedence::kNone || generates) bundle.frame = destination_shape(bundle, 0);

  if (before != Precedence::kNone) check_kinds(bundle);
  if (before == Precedence::kAll) check_shapes(bundle);
  if (before != Precedence::kNone) check_contents(bundle);

  for (size_t index = 0; index < header.destinations.size(); ++index) {
    bundle.destinations.push_back(allocate(bundle, destination_shape(bundle, index)));
    bundle.destinations.back().pad(bundle.pad());
  }
  check_destination_type(bundle);

  if (before == Precedence::kNone) check_kinds(bundle);
  if (before != Precedence::kAll) check_shapes(bundle);
  for (const Tile& destination : bundle.destinations) check_room(bundle, destination);
  if (before == Precedence::kNone) check_contents(bundle);
  for (const Source& source : bundle.sources) check_survives_push(pe, source);
}

}  // namespace pto::model
