// The operand schema of each tile operation: the shape, storage and element types of its operands,
// and what its B.DIM holds. It drives both the checks of a call and its lowering to a bundle.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <stdexcept>
#include <utility>

#include "sw/tileop/schema/tile_type.hpp"

namespace pto::tileop {

// The constraint on an operand's valid rows or columns. The first three are the bundle's extents,
// which in a matrix operation are M, N and K.
enum Extent : uint8_t {
  kRows,
  kColumns,
  kDepth,
  kFree,
  kOne,
  kBins,
  kBlocks,  // of MX scales along kDepth
  kGroups,  // of GroupMax along kColumns
  kUpToRows,
  kUpToColumns,
  kFromRows,
  kFromColumns,
};

// The element types that an operand may have, and the diagnostic for any other.
struct TypeRule {
  uint64_t members = 0;  // one bit for each type's code; none means the type that BSTART names
  Mistake mistake = Mistake::kSameType;

  [[nodiscard]] constexpr bool has(isa::DataType type) const { return (members >> code(type)) & 1; }
};

constexpr TypeRule only_type(isa::DataType type, Mistake mistake) {
  return {1U << code(type), mistake};
}

// For a type set of isa/vector.tbl.
constexpr TypeRule type_rule(isa::TypeSet set) {
  using enum isa::TypeSet;
  constexpr auto kMistakes = std::to_array<std::pair<isa::TypeSet, Mistake>>({
      {kAny, Mistake::kOperands},  // only a missing operand has no type
      {kMovable, Mistake::kMovableType},
      {kWhole, Mistake::kWholeType},
      {kNarrow, Mistake::kNarrowType},
      {kWord, Mistake::kWordType},
      {kArithmetic, Mistake::kArithmeticType},
      {kFloating, Mistake::kFloatType},
      {kInteger, Mistake::kIntegerType},
      {kCommon, Mistake::kCommonType},
      {kExponent, Mistake::kExponentType},
      {kCount, Mistake::kCountType},
      {kTriangle, Mistake::kTriangleType},
      {kSort, Mistake::kSortType},
      {kCounted, Mistake::kHistogramType},
      {kFilter, Mistake::kHistogramType},
      {kSingle, Mistake::kQuantisedType},
      {kByte, Mistake::kQuantisedType},
      {kRowIndex, Mistake::kRowIndexType},
      {kOffset, Mistake::kOffsetType},
  });
  for (const auto& [named, mistake] : kMistakes) {
    if (named == set) return {info(set).members, mistake};
  }
  throw std::logic_error("this type set has no diagnostic");
}

// The constraint on an operand's physical shape.
enum class Storage : uint8_t {
  kOwn,
  kAlike,     // the physical rows and columns of the bundle's other such operands
  kPitch,     // their physical columns
  kInside,    // no more physical rows or columns than the destination
  kExact,     // no more physical columns than its valid ones need
  kPredicate  // as kAlike, with one bit an element, whatever type it was declared with
};

struct Slot {
  Extent rows = kRows;
  Extent columns = kColumns;
  Storage storage = Storage::kAlike;
  Mistake shape = Mistake::kSameShape;
  TypeRule types{};
};

enum class Dimensions : uint8_t {
  kNone,
  kShape,   // LB0 columns, LB1 rows, and LB2 physical columns unless the tile is in a CUBE layout
  kRow,     // the same, with LB1 always 1
  kWidth,   // LB0 is an argument of the call
  kMatrix,  // M, N, K
};

struct Schema {
  std::span<const Slot> slots{};  // destinations, then sources; an operation may use only the first
  uint8_t typed = 0;              // the slot whose type BSTART names
  Dimensions dimensions = Dimensions::kShape;
  uint8_t shaped = 0;  // the slot whose physical columns are LB2
  bool any_layout = false;
  TypeRule types{};  // of BSTART
};

// The slots of a matrix operation, in the order of binding. Unused ones are skipped.
enum MatrixSlot : uint8_t {
  kSlotD,
  kSlotRowMax,
  kSlotGroupMax,
  kSlotC,
  kSlotA,
  kSlotScaleA,
  kSlotB,
  kSlotScaleB,
  kSlotBias,
  kSlotRowMaxIn,
  kSlotQuant,
  kSlotSlope,
  kMaxOperands,
};

namespace slots {

using enum Storage;
using isa::TypeSet;

inline constexpr TypeRule kAnyType = type_rule(TypeSet::kAny);
inline constexpr TypeRule kIndexType = only_type(isa::DataType::kU32, Mistake::kResultIndexType);
inline constexpr TypeRule kScaleType = only_type(isa::DataType::kE8M0, Mistake::kScales);
inline constexpr TypeRule kParameterType = only_type(isa::DataType::kU64, Mistake::kParameterType);

constexpr Slot typed(Slot slot, TypeRule rule) {
  slot.types = rule;
  return slot;
}

inline constexpr Slot kFull{};
inline constexpr Slot kWide{kRows, kColumns, kPitch};
inline constexpr Slot kLoose{kRows, kColumns, kOwn};
inline constexpr Slot kMask{kRows, kColumns, kPredicate, Mistake::kSameShape, kAnyType};
inline constexpr Slot kColumn{kRows, kOne, kExact, Mistake::kColumnShape};
inline constexpr Slot kRow{kOne, kColumns, kPitch, Mistake::kRowShape};
inline constexpr Slot kPart{kUpToRows, kUpToColumns, kOwn, Mistake::kPartShape};
inline constexpr Slot kHalf{kRows, kFree, kOwn, Mistake::kJoinedShape};
inline constexpr Slot kRun{kOne, kFree, kOwn, Mistake::kOneRow};
inline constexpr Slot kOffsets{kRows, kColumns, kOwn, Mistake::kIndexShape,
                               type_rule(TypeSet::kOffset)};

inline constexpr std::array kSame{kFull, kFull, kFull, kFull};
inline constexpr std::array kCompare{kMask, kFull, kFull};
inline constexpr std::array kSelect{kFull, kMask, kFull, kFull};
inline constexpr std::array kConvert{typed(kFull, kAnyType), kFull};
inline constexpr std::array kQuantise{typed(kWide, type_rule(TypeSet::kByte)), kWide};
inline constexpr std::array kDequantise{typed(kWide, type_rule(TypeSet::kSingle)), kWide};
inline constexpr std::array kReduceRows{kColumn, kFull};
inline constexpr std::array kFindInRows{typed(kColumn, kIndexType), kFull};
inline constexpr std::array kReduceColumns{kRow, kFull};
inline constexpr std::array kFindInColumns{typed(kRow, kIndexType), kFull};
inline constexpr std::array kFromColumn{kFull, kColumn};
inline constexpr std::array kWithColumn{kFull, kFull, kColumn};
inline constexpr std::array kExpWithColumn{typed(kFull, type_rule(TypeSet::kExponent)), kFull,
                                           kColumn};
inline constexpr std::array kFromRow{kFull, kRow};
inline constexpr std::array kWithRow{kFull, kFull, kRow};
inline constexpr std::array kExpWithRow{typed(kFull, type_rule(TypeSet::kExponent)), kFull, kRow};
inline constexpr std::array kConcat{kLoose, kHalf, kHalf};
inline constexpr std::array kExtract{kLoose,
                                     Slot{kFromRows, kFromColumns, kOwn, Mistake::kPartShape}};
inline constexpr std::array kInsert{kFull, kFull, kPart};
inline constexpr std::array kImage{kLoose, Slot{kFree, kFree, kOwn}};
inline constexpr std::array kPad{kFull,
                                 Slot{kUpToRows, kUpToColumns, kInside, Mistake::kPartShape}};
inline constexpr std::array kCount{Slot{kOne, kColumns, kOwn, Mistake::kOneRow}};
inline constexpr std::array kHistogram{
    Slot{kRows, kBins, kExact, Mistake::kHistogramShape, kIndexType},
    Slot{kRows, kColumns, kOwn, Mistake::kHistogramShape},
    Slot{kFree, kFree, kOwn, Mistake::kNone, type_rule(TypeSet::kFilter)}};
inline constexpr std::array kSort{kFull, typed(kFull, kIndexType), kFull};
inline constexpr std::array kMerge{Slot{kOne, kColumns, kExact, Mistake::kOneRow}, kRun, kRun};
inline constexpr std::array kTranspose{kLoose,
                                       Slot{kColumns, kRows, kOwn, Mistake::kTransposedShape}};
inline constexpr std::array kGather{kLoose, Slot{kFree, kFromColumns, kOwn, Mistake::kIndexShape},
                                    typed(kOffsets, type_rule(TypeSet::kRowIndex))};
inline constexpr std::array kScatter{
    kLoose, Slot{kDepth, kColumns, kOwn, Mistake::kIndexShape},
    Slot{kDepth, kColumns, kOwn, Mistake::kIndexShape, type_rule(TypeSet::kRowIndex)}};
inline constexpr std::array kPartial{kLoose, kPart, kPart};
inline constexpr std::array kIndexed{kLoose, kOffsets, kMask};
inline constexpr std::array kSwap{kLoose, kOffsets, kLoose, kLoose};

inline constexpr Slot kRowMax{kRows, kOne, kExact, Mistake::kShapeRowMax, kAnyType};
inline constexpr Slot kPerColumn{kOne, kColumns, kOwn, Mistake::kShapeRow, kParameterType};
inline constexpr std::array<Slot, kMaxOperands> kProduct{{
    typed(kLoose, kAnyType),
    kRowMax,
    {kRows, kGroups, kExact, Mistake::kShapeGroupMax, kAnyType},
    {kRows, kColumns, kOwn, Mistake::kShapeC, kAnyType},
    {kRows, kDepth, kOwn, Mistake::kShapeA},
    {kRows, kBlocks, kOwn, Mistake::kShapeScale, kScaleType},
    {kDepth, kColumns, kOwn, Mistake::kShapeB, kAnyType},
    {kBlocks, kColumns, kOwn, Mistake::kShapeScale, kScaleType},
    typed(kPerColumn, kAnyType),
    kRowMax,
    kPerColumn,
    kPerColumn,
}};

}  // namespace slots

constexpr bool is_matrix(isa::TileOp op) { return info(op).family == isa::OpFamily::kCUBE; }

// Operations that share a vector_schema in isa/operations.tbl share their slots.
inline constexpr auto kSchemas = [] {
  using Of = isa::VectorSchema;
  using namespace slots;
  constexpr Dimensions kShape = Dimensions::kShape;
  constexpr Dimensions kNoDimensions = Dimensions::kNone;

  std::array<Schema, isa::rows<isa::TileOp>().size()> table{};
  const auto row = [&table](std::initializer_list<isa::VectorSchema> names, Schema schema) {
    for (const auto& op : isa::rows<isa::TileOp>()) {
      for (const Of name : names) {
        if (op.schema == name) table[code(op.id)] = schema;
      }
    }
  };
  row({Of::kNone}, {kSame, 0, kShape, 0, true});  // TLOAD, TSTORE and TMOV
  row({Of::kPeer}, {kSame, 0, kNoDimensions, 0, true});
  row({Of::kPrefetch}, {});
  row({Of::kLoad, Of::kMaskedLoad, Of::kStore, Of::kMaskedStore}, {kIndexed});
  row({Of::kSwap}, {kSwap});
  row({Of::kBinary, Of::kExtremum, Of::kBitwise, Of::kUnary, Of::kSpecial, Of::kFused, Of::kScalar,
       Of::kFill, Of::kTriangle},
      {kSame});
  row({Of::kCompare, Of::kCompareScalar}, {kCompare, 1, kShape, 1});
  row({Of::kSelect, Of::kSelectScalar}, {kSelect});
  row({Of::kConvert}, {kConvert, 1, kShape, 0, true});
  row({Of::kQuantise}, {kQuantise, 1});
  row({Of::kRowReduce}, {kReduceRows, 1, kShape, 1});
  row({Of::kColumnReduce}, {kReduceColumns, 1, kShape, 1});
  row({Of::kRowIndex}, {kFindInRows, 1, kShape, 1});
  row({Of::kColumnIndex}, {kFindInColumns, 1, kShape, 1});
  row({Of::kRowCopy}, {kFromColumn});
  row({Of::kColumnCopy}, {kFromRow});
  row({Of::kRowExpand}, {kWithColumn});
  row({Of::kColumnExpand}, {kWithRow});
  row({Of::kRowExp}, {kExpWithColumn, 1});
  row({Of::kColumnExp}, {kExpWithRow, 1});
  row({Of::kConcat}, {kConcat, 0, kShape, 0, true});
  row({Of::kExtract}, {kExtract, 0, kShape, 0, true});
  row({Of::kInsert}, {kInsert, 0, kShape, 0, true});
  row({Of::kTranspose}, {kTranspose, 0, kShape, 0, true});
  row({Of::kFillPad}, {kPad, 0, kShape, 0, true});
  row({Of::kImage}, {kImage});
  row({Of::kCount}, {kCount, 0, Dimensions::kRow});
  row({Of::kHistogram}, {kHistogram, 1, kNoDimensions});
  row({Of::kSort}, {kSort, 0, Dimensions::kWidth});
  row({Of::kMerge}, {kMerge, 0, kNoDimensions});
  row({Of::kGather}, {kGather});
  row({Of::kScatter}, {kScatter});
  row({Of::kPartial}, {kPartial});
  table[code(isa::TileOp::kTDEQUANT)].slots = kDequantise;
  table[code(isa::TileOp::kNone)] = {};
  for (const auto& op : isa::rows<isa::TileOp>()) {
    if (is_matrix(op.id)) table[code(op.id)] = {kProduct, kSlotA, Dimensions::kMatrix};
    table[code(op.id)].types = type_rule(op.types);
  }
  return table;
}();

constexpr const Schema& schema(isa::TileOp op) { return kSchemas[code(op)]; }
constexpr bool is_bitwise(isa::TileOp op) {
  return op == isa::TileOp::kTANDS || op == isa::TileOp::kTORS || op == isa::TileOp::kTXORS;
}
constexpr size_t destination_slots(isa::TileOp op) {
  return is_matrix(op) ? size_t{kSlotC} : info(op).destinations;
}

}  // namespace pto::tileop
