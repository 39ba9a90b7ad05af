// The operands and dimensions of every operation, as the specification's bundle schemas have them.
// The checks and the one lowering both follow this table.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "sw/tileop/schema/tile_type.hpp"

namespace pto::tileop {

// What an operand's valid rows or columns must be. A bundle has three extents of its own; in a
// matrix operation they are M, N and K.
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

// Element types, one bit for each code.
struct TypeSet {
  uint32_t members = 0;  // none stands for the bundle's own type
  Mistake mistake = Mistake::kSameType;

  [[nodiscard]] constexpr bool has(isa::DataType type) const { return (members >> code(type)) & 1; }
};

// What the specification wants of an operand's physical shape.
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
  TypeSet types{};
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
  TypeSet types{};                // that BSTART may name
  uint8_t typed = 0;              // the slot whose type it names
  Dimensions dimensions = Dimensions::kShape;
  uint8_t shaped = 0;  // the slot whose physical columns are LB2
  bool any_layout = false;
};

// The slots of a matrix operation, in the order of binding. Those it lacks are left out.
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

namespace types {

using enum isa::DataType;

constexpr uint32_t of(std::initializer_list<isa::DataType> list) {
  uint32_t members = 0;
  for (const isa::DataType type : list) members |= 1U << code(type);
  return members;
}

inline constexpr uint32_t k4Bit = of({kE2M1X2, kE1M2X2, kHiF4X2, kS4X2, kU4X2});
inline constexpr uint32_t k64Bit = of({kFP64, kS64, kU64});
inline constexpr uint32_t kBytes = of({kS8, kU8});

inline constexpr TypeSet kAny{~0U};
inline constexpr TypeSet kCount{of({kS16, kU16, kS32, kU32}), Mistake::kCountType};
inline constexpr TypeSet kRowIndex{kCount.members | of({kS64, kU64}), Mistake::kRowIndexType};
inline constexpr TypeSet kInteger{kRowIndex.members | kBytes, Mistake::kIntegerType};
inline constexpr TypeSet kOffset{kInteger.members | of({kS4X2, kU4X2}), Mistake::kOffsetType};
inline constexpr TypeSet kSort{of({kFP32, kFP16}), Mistake::kSortType};
inline constexpr TypeSet kExponent{of({kFP32, kFP16, kBF16}), Mistake::kExponentType};
inline constexpr TypeSet kFloat{kExponent.members | of({kFP64, kTF32, kHF32, kE4M3, kE5M2}),
                                Mistake::kFloatType};
inline constexpr TypeSet kArithmetic{kInteger.members | kFloat.members, Mistake::kArithmeticType};
inline constexpr TypeSet kCommon{kExponent.members | kCount.members | kBytes, Mistake::kCommonType};
inline constexpr TypeSet kTriangle{kSort.members | kCount.members, Mistake::kTriangleType};
inline constexpr TypeSet kMovable{~of({kHiF4X2}), Mistake::kMovableType};
inline constexpr TypeSet kNarrow{~k64Bit, Mistake::kNarrowType};
inline constexpr TypeSet kWhole{~k4Bit, Mistake::kWholeType};
inline constexpr TypeSet kWord{~k4Bit & ~k64Bit, Mistake::kWordType};
inline constexpr TypeSet kCounted{of({kU16, kU32}), Mistake::kHistogramType};
inline constexpr TypeSet kFilter{of({kU8}), Mistake::kHistogramType};
inline constexpr TypeSet kReal{of({kFP32}), Mistake::kQuantisedType};
inline constexpr TypeSet kQuantised{kBytes, Mistake::kQuantisedType};
inline constexpr TypeSet kResultIndex{of({kU32}), Mistake::kResultIndexType};
inline constexpr TypeSet kScale{of({kE8M0}), Mistake::kScales};
inline constexpr TypeSet kParameter{of({kU64}), Mistake::kParameterType};

}  // namespace types

namespace slots {

using enum Storage;

constexpr Slot typed(Slot slot, TypeSet set) {
  slot.types = set;
  return slot;
}

inline constexpr Slot kFull{};
inline constexpr Slot kWide{kRows, kColumns, kPitch};
inline constexpr Slot kLoose{kRows, kColumns, kOwn};
inline constexpr Slot kMask{kRows, kColumns, kPredicate, Mistake::kSameShape, types::kAny};
inline constexpr Slot kColumn{kRows, kOne, kExact, Mistake::kColumnShape};
inline constexpr Slot kRow{kOne, kColumns, kPitch, Mistake::kRowShape};
inline constexpr Slot kPart{kUpToRows, kUpToColumns, kOwn, Mistake::kPartShape};
inline constexpr Slot kHalf{kRows, kFree, kOwn, Mistake::kJoinedShape};
inline constexpr Slot kRun{kOne, kFree, kOwn, Mistake::kOneRow};
inline constexpr Slot kOffsets{kRows, kColumns, kOwn, Mistake::kIndexShape, types::kOffset};

inline constexpr std::array kSame{kFull, kFull, kFull, kFull};
inline constexpr std::array kCompare{kMask, kFull, kFull};
inline constexpr std::array kSelect{kFull, kMask, kFull, kFull};
inline constexpr std::array kConvert{typed(kFull, types::kAny), kFull};
inline constexpr std::array kQuantise{typed(kWide, types::kQuantised), kWide};
inline constexpr std::array kDequantise{typed(kWide, types::kReal), kWide};
inline constexpr std::array kReduceRows{kColumn, kFull};
inline constexpr std::array kFindInRows{typed(kColumn, types::kResultIndex), kFull};
inline constexpr std::array kReduceColumns{kRow, kFull};
inline constexpr std::array kFindInColumns{typed(kRow, types::kResultIndex), kFull};
inline constexpr std::array kFromColumn{kFull, kColumn};
inline constexpr std::array kWithColumn{kFull, kFull, kColumn};
inline constexpr std::array kExpWithColumn{typed(kFull, types::kExponent), kFull, kColumn};
inline constexpr std::array kFromRow{kFull, kRow};
inline constexpr std::array kWithRow{kFull, kFull, kRow};
inline constexpr std::array kExpWithRow{typed(kFull, types::kExponent), kFull, kRow};
inline constexpr std::array kConcat{kLoose, kHalf, kHalf};
inline constexpr std::array kExtract{kLoose,
                                     Slot{kFromRows, kFromColumns, kOwn, Mistake::kPartShape}};
inline constexpr std::array kInsert{kFull, kFull, kPart};
inline constexpr std::array kImage{kLoose, Slot{kFree, kFree, kOwn}};
inline constexpr std::array kPad{kFull,
                                 Slot{kUpToRows, kUpToColumns, kInside, Mistake::kPartShape}};
inline constexpr std::array kCount{Slot{kOne, kColumns, kOwn, Mistake::kOneRow}};
inline constexpr std::array kHistogram{
    Slot{kRows, kBins, kExact, Mistake::kHistogramShape, types::kResultIndex},
    Slot{kRows, kColumns, kOwn, Mistake::kHistogramShape},
    Slot{kFree, kFree, kOwn, Mistake::kNone, types::kFilter}};
inline constexpr std::array kSort{kFull, typed(kFull, types::kResultIndex), kFull};
inline constexpr std::array kMerge{Slot{kOne, kColumns, kExact, Mistake::kOneRow}, kRun, kRun};
inline constexpr std::array kTranspose{kLoose,
                                       Slot{kColumns, kRows, kOwn, Mistake::kTransposedShape}};
inline constexpr std::array kGather{kLoose, Slot{kFree, kFromColumns, kOwn, Mistake::kIndexShape},
                                    typed(kOffsets, types::kRowIndex)};
inline constexpr std::array kScatter{
    kLoose, Slot{kDepth, kColumns, kOwn, Mistake::kIndexShape},
    Slot{kDepth, kColumns, kOwn, Mistake::kIndexShape, types::kRowIndex}};
inline constexpr std::array kPartial{kLoose, kPart, kPart};
inline constexpr std::array kIndexed{kLoose, kOffsets, kMask};
inline constexpr std::array kSwap{kLoose, kOffsets, kLoose, kLoose};

inline constexpr Slot kRowMax{kRows, kOne, kExact, Mistake::kShapeRowMax, types::kAny};
inline constexpr Slot kPerColumn{kOne, kColumns, kOwn, Mistake::kShapeRow, types::kParameter};
inline constexpr std::array<Slot, kMaxOperands> kProduct{{
    typed(kLoose, types::kAny),
    kRowMax,
    {kRows, kGroups, kExact, Mistake::kShapeGroupMax, types::kAny},
    {kRows, kColumns, kOwn, Mistake::kShapeC, types::kAny},
    {kRows, kDepth, kOwn, Mistake::kShapeA},
    {kRows, kBlocks, kOwn, Mistake::kShapeScale, types::kScale},
    {kDepth, kColumns, kOwn, Mistake::kShapeB, types::kAny},
    {kBlocks, kColumns, kOwn, Mistake::kShapeScale, types::kScale},
    typed(kPerColumn, types::kAny),
    kRowMax,
    kPerColumn,
    kPerColumn,
}};

}  // namespace slots

inline constexpr auto kSchemas = [] {
  using enum isa::TileOp;
  using namespace slots;
  constexpr Dimensions kShape = Dimensions::kShape;
  constexpr Dimensions kNoDimensions = Dimensions::kNone;

  std::array<Schema, isa::rows<isa::TileOp>().size()> table{};
  const auto row = [&table](std::initializer_list<isa::TileOp> ops, Schema schema) {
    for (const isa::TileOp op : ops) table[code(op)] = schema;
  };
  row({kTLOAD, kTSTORE, kTMOV}, {kSame, types::kAny, 0, kShape, 0, true});
  row({kGMOV}, {kSame, types::kNarrow, 0, kNoDimensions, 0, true});
  row({kTPREFETCH}, {{}, types::kNarrow});
  row({kMGATHER, kMGATHER_MASK, kMSCATTER, kMSCATTER_MASK}, {kIndexed, types::kWhole});
  row({kMGATHER_CAS}, {kSwap, types::kWhole});
  row({kTMATMUL, kTMATMUL_BIAS, kTMATMUL_ACC, kTMATMULMX, kTMATMULMX_BIAS, kTMATMULMX_ACC, kTGEMV,
       kTGEMV_BIAS, kTGEMV_ACC, kTGEMVMX, kTGEMVMX_BIAS, kTGEMVMX_ACC},
      {kProduct, types::kAny, kSlotA, Dimensions::kMatrix});
  row({kTADD, kTSUB, kTMUL, kTDIV, kTREM, kTMAX, kTMIN, kTABS, kTNEG, kTRELU, kTFMA, kTADDS, kTSUBS,
       kTMULS, kTDIVS, kTREMS, kTMAXS, kTMINS, kTEXPANDS},
      {kSame, types::kArithmetic});
  row({kTAND, kTOR, kTXOR, kTSHL, kTSHR, kTNOT, kTANDS, kTORS, kTXORS, kTSHLS, kTSHRS},
      {kSame, types::kInteger});
  row({kTEXP, kTLOG, kTRECIP, kTSQRT, kTRSQRT}, {kSame, types::kFloat});
  row({kTCMP, kTCMPS}, {kCompare, types::kArithmetic, 1, kShape, 1});
  row({kTSEL, kTSELS}, {kSelect, types::kArithmetic});
  row({kTCVT}, {kConvert, types::kAny, 1, kShape, 0, true});
  row({kTQUANT}, {kQuantise, types::kReal, 1});
  row({kTDEQUANT}, {kDequantise, types::kQuantised, 1});
  row({kTROWSUM, kTROWMAX, kTROWMIN, kTROWPROD}, {kReduceRows, types::kArithmetic, 1, kShape, 1});
  row({kTCOLSUM, kTCOLMAX, kTCOLMIN, kTCOLPROD},
      {kReduceColumns, types::kArithmetic, 1, kShape, 1});
  row({kTROWARGMAX, kTROWARGMIN}, {kFindInRows, types::kCommon, 1, kShape, 1});
  row({kTCOLARGMAX, kTCOLARGMIN}, {kFindInColumns, types::kCommon, 1, kShape, 1});
  row({kTROWEXPAND}, {kFromColumn, types::kArithmetic});
  row({kTCOLEXPAND}, {kFromRow, types::kArithmetic});
  row({kTROWEXPANDADD, kTROWEXPANDSUB, kTROWEXPANDMUL, kTROWEXPANDDIV, kTROWEXPANDMAX,
       kTROWEXPANDMIN},
      {kWithColumn, types::kArithmetic});
  row({kTCOLEXPANDADD, kTCOLEXPANDSUB, kTCOLEXPANDMUL, kTCOLEXPANDDIV, kTCOLEXPANDMAX,
       kTCOLEXPANDMIN},
      {kWithRow, types::kArithmetic});
  row({kTROWEXPANDEXPDIF}, {kExpWithColumn, types::kExponent, 1});
  row({kTCOLEXPANDEXPDIF}, {kExpWithRow, types::kExponent, 1});
  row({kTCONCAT}, {kConcat, types::kMovable, 0, kShape, 0, true});
  row({kTEXTRACT}, {kExtract, types::kMovable, 0, kShape, 0, true});
  row({kTINSERT}, {kInsert, types::kMovable, 0, kShape, 0, true});
  row({kTTRANS}, {kTranspose, types::kMovable, 0, kShape, 0, true});
  row({kTFILLPAD}, {kPad, types::kWord, 0, kShape, 0, true});
  row({kTIMG2COL}, {kImage, types::kCommon});
  row({kTCI}, {kCount, types::kCount, 0, Dimensions::kRow});
  row({kTTRI}, {kSame, types::kTriangle});
  row({kTHISTOGRAM}, {kHistogram, types::kCounted, 1, kNoDimensions});
  row({kTSORT}, {kSort, types::kSort, 0, Dimensions::kWidth});
  row({kTMRGSORT}, {kMerge, types::kSort, 0, kNoDimensions});
  row({kTGATHER}, {kGather, types::kWhole});
  row({kTSCATTER}, {kScatter, types::kWhole});
  row({kTPARTADD, kTPARTMUL, kTPARTMAX, kTPARTMIN}, {kPartial, types::kCommon});
  return table;
}();

constexpr const Schema& schema(isa::TileOp op) { return kSchemas[code(op)]; }
constexpr bool is_matrix(isa::TileOp op) { return info(op).family == isa::OpFamily::kCUBE; }
constexpr bool is_bitwise(isa::TileOp op) {
  return op == isa::TileOp::kTANDS || op == isa::TileOp::kTORS || op == isa::TileOp::kTXORS;
}
constexpr size_t destination_slots(isa::TileOp op) {
  return is_matrix(op) ? size_t{kSlotC} : info(op).destinations;
}

}  // namespace pto::tileop
