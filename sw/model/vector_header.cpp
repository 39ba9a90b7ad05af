// The rules on the header of a vector bundle: the Closed...SchemaLegal functions, as far as they
// need no tile.
#include <algorithm>
#include <bit>
#include <cmath>

#include "sw/model/vector.hpp"

namespace pto::model {
namespace {

using isa::DataType;
using isa::DimensionUse;
using isa::RegisterUse;
using isa::VectorPattern;

constexpr unsigned kMaxElements = 16384;
constexpr unsigned kMaxSortWidth = 64;
constexpr int64_t kMaxDiagonal = 65535;
constexpr uint16_t kLastPe = 3;

// BundleOperationBindingsComplete
void check_bindings(const VectorBundle& bundle) {
  const Header& header = bundle.header;
  const auto& op = bundle.op;
  const bool tlsu = op.family == isa::OpFamily::kTLSU;
  const unsigned fewest = ceil_div(std::max<unsigned>(op.sources, op.destinations), 2);
  require(header.shared.empty(), Rule::kVectorShared);
  require(fewest == 0 ? header.iot_count == 0 : header.binds(op.sources, op.destinations),
          {.rule = tlsu ? Rule::kMemoryOperands : Rule::kVectorOperands,
           .wanted = {.rows = op.sources, .columns = op.destinations}});
  require(header.names_at_most(op.registers),
          tlsu ? Rule::kMemoryRegisters : Rule::kTransferRegisters, op.registers);
  require(bundle.schema.pattern != VectorPattern::kImage, Rule::kImageDescriptor);
  require(!bundle.schema.tight || (header.iot_count == fewest && !header.iot_loose),
          Rule::kVectorSpread, fewest);
  require(!header.ior || bundle.schema.registers != RegisterUse::kForbidden,
          Rule::kVectorNoRegisters);
  require(header.ior || bundle.schema.registers != RegisterUse::kBase, Rule::kVectorBase);
}

// TileOperationDATRFieldsLegal
void check_attributes(const VectorBundle& bundle) {
  const DataAttributes& datr = bundle.header.datr;
  unsigned given = 0;
  for (const bool set : {code(datr.comparison) != 0, code(datr.pad) != 0, datr.saturate,
                         datr.canonicalize, code(datr.type) != 0 && datr.type != DataType::kNone,
                         code(datr.rounding) != 0, code(datr.layout) != 0}) {
    given = given << 1 | (set ? 1 : 0);
  }
  require((given & ~unsigned{bundle.op.datr}) == 0, Rule::kVectorAttributes);
  require(!bundle.header.has_datr || bundle.schema.pattern != VectorPattern::kPartial,
          Rule::kVectorNoAttributes);
  require(!datr.canonicalize, Rule::kConvertCanonicalize);
}

void check_dimensions(const VectorBundle& bundle) {
  const auto& lb = bundle.header.lb;
  const DimensionUse use = bundle.schema.dimensions;
  if (use == DimensionUse::kInherited) return;
  if (use == DimensionUse::kNone) {
    return require(!lb[0] && !lb[1] && !lb[2], Rule::kVectorNoDimensions);
  }
  if (use == DimensionUse::kWidth) {
    return require(lb[0].value_or(0) <= kMaxSortWidth && !lb[1] && !lb[2], Rule::kSortWidth);
  }
  require((lb[0] || use == DimensionUse::kPrefetch) && lb[0] != 0 && lb[1] != 0 && lb[2] != 0,
          Rule::kVectorDimensions);
  if (use == DimensionUse::kGiven) return;

  const isa::TileShape& frame = bundle.frame;
  const bool memory = use == DimensionUse::kIndexed || use == DimensionUse::kPrefetch;
  require(frame.columns <= frame.pitch && (!memory || std::has_single_bit(frame.pitch)),
          {.rule = Rule::kVectorPitch, .wanted = frame});
  require(use != DimensionUse::kRow || frame.rows == 1,
          {.rule = Rule::kVectorOneRow, .wanted = frame});
  require(!memory || unsigned{frame.rows} * frame.columns <= kMaxElements,
          {.rule = Rule::kVectorElements, .wanted = frame});
}

constexpr uint64_t only(DataType type) { return uint64_t{1} << code(type); }

// The types that an operation with a Target result can make from that of BSTART.
uint64_t targets(const VectorBundle& bundle) {
  const DataType from = bundle.header.type;
  switch (bundle.op.element) {
    case isa::VectorFunction::kConvert:  // HardwareTCVTTypePairSupported
      return info(isa::TypeSet::kAny).members &
             ~(is_in(from, isa::TypeSet::kExponent) ? 0 : only(DataType::kE8M0));
    case isa::VectorFunction::kExpDif:  // TileExpandExpdifTypePairLegal
      return only(from) | only(DataType::kFP32);
    case isa::VectorFunction::kQuant:
      return info(isa::TypeSet::kByte).members;
    case isa::VectorFunction::kDequant:
      return only(DataType::kFP32);
    default:  // THISTOGRAM
      return only(DataType::kU32);
  }
}

void check_types(const VectorBundle& bundle) {
  const Header& header = bundle.header;
  const isa::TypeSet early = bundle.schema.early_types;
  require_type(header.type, early == isa::TypeSet::kSame ? bundle.op.types : early);
  if (bundle.schema.result != isa::ResultType::kTarget) return;
  const uint64_t members = targets(bundle);
  const bool optional = bundle.op.element == isa::VectorFunction::kConvert ||
                        bundle.op.element == isa::VectorFunction::kExpDif;
  require(optional || header.datr.type != DataType::kNone, Rule::kVectorTargetMissing);
  require((members & only(header.effective_type())) != 0,
          {.rule = Rule::kVectorTarget,
           .value = members,
           .found = {.type = header.type},
           .wanted = {.type = header.effective_type()}});
}

// BundleTileInstructionOperands
std::array<uint64_t, 2> read_scalars(const Pe& pe, const VectorBundle& bundle) {
  const auto& ior = bundle.header.ior;
  const RegisterUse use = bundle.schema.registers;
  if (ior) return {pe.read(ior->sources[0]), pe.read(ior->sources[1])};
  if (use == RegisterUse::kScale) return {std::bit_cast<uint32_t>(1.0F), 0};
  return {0, use == RegisterUse::kStride ? bundle.frame.pitch : 0U};
}

// BundleOperationGPRBindingValuesLegal
void check_scalars(const VectorBundle& bundle) {
  const auto require_that = [](bool condition, Rule rule, uint64_t value, DataType type) {
    require(condition, {.rule = rule, .value = value, .found = {.type = type}});
  };
  const auto require_choice = [](uint64_t value, uint16_t most) {
    require(value <= most, {.rule = Rule::kScalarChoice, .value = value, .wanted = {.rows = most}});
  };
  const auto [first, second] = bundle.scalars;
  const DataType type = bundle.header.type;
  switch (bundle.schema.registers) {
    case RegisterUse::kElement: {
      const uint64_t element = first & ones(element_bits(type));
      require_that((element & info(type).reserved) == 0, Rule::kScalarEncoding, element, type);
      return require(element != 0 || !bundle.divides_integers(type), Rule::kScalarZero);
    }
    case RegisterUse::kScale: {
      const auto scale = std::bit_cast<float>(static_cast<uint32_t>(first));
      require(std::isfinite(scale) && scale > 0, Rule::kScalarScale, first);
      const DataType bytes = is_float(type) ? bundle.header.datr.type : type;
      return require_that(extended(bytes, second & ones(element_bits(bytes))) == second,
                          Rule::kScalarZeroPoint, second, bytes);
    }
    case RegisterUse::kDiagonal: {
      const auto diagonal = static_cast<int64_t>(first);
      require(diagonal >= -kMaxDiagonal && diagonal <= kMaxDiagonal, Rule::kScalarDiagonal, first);
      return require_choice(second, 1);
    }
    case RegisterUse::kStart:
      return require_choice(second, 1);
    case RegisterUse::kFlag:
      return require_choice(first, 1);
    case RegisterUse::kPeer:
      return require_choice(first, kLastPe);
    default:
      return;
  }
}

}  // namespace

void require_type(DataType type, isa::TypeSet set) {
  require(is_in(type, set),
          {.rule = Rule::kVectorType, .value = info(set).members, .found = {.type = type}});
}

void check_vector_header(const Pe& pe, VectorBundle& bundle) {
  bundle.frame = bundle.header.described_shape(0);
  bundle.scalars = read_scalars(pe, bundle);
  check_bindings(bundle);
  check_attributes(bundle);
  check_dimensions(bundle);
  check_types(bundle);
  check_scalars(bundle);
}

}  // namespace pto::model
