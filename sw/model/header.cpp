// The header instructions: ExecuteDecodedBundleCommand.
#include <utility>

#include "sw/model/execute.hpp"

namespace pto::model {
namespace {

constexpr unsigned kMaxTileBindings = 16;
constexpr size_t kMaxSharedBindings = 4;

void only_once(bool& seen) { require(!std::exchange(seen, true), Rule::kHeaderRepeated); }

void set_data_attributes(Header& header, const Operation& operation) {
  only_once(header.has_datr);
  header.datr = {.type = operation.as<isa::DataType>(Field::kDataType),
                 .layout = operation.as<isa::LayoutCode>(Field::kLayout),
                 .pad = operation.as<isa::Pad>(Field::kPad),
                 .comparison = operation.as<isa::Comparison>(Field::kComparison),
                 .rounding = operation.as<isa::Rounding>(Field::kRounding),
                 .saturate = operation.flag(Field::kSaturate),
                 .canonicalize = operation.flag(Field::kCanonicalize)};
}

// BundleFixedPointAttributesCanBePlaced and BundleFPATRFieldsLegal
void set_post_attributes(const Bundle& bundle, Header& header, const Operation& operation) {
  require(!header.fpatr, Rule::kHeaderRepeated);
  require(bundle.opened_by_trace || bundle.kind == isa::BundleKind::kMatrix, Rule::kFpatrOperation);
  require(!header.ior && header.iot_count == 0 && header.shared.empty(), Rule::kFpatrLate);
  const PostAttributes fpatr{.prequant = operation.as<isa::Prequant>(Field::kPreQuant),
                             .relu = operation.as<isa::Relu>(Field::kRelu),
                             .group_size = operation.as<isa::GroupSize>(Field::kGroupSize),
                             .row_max = operation.flag(Field::kRowMax),
                             .group_max = operation.flag(Field::kGroupMax),
                             .row_max_init = operation.flag(Field::kRowMaxInit),
                             .max_abs = operation.flag(Field::kMaxAbs),
                             .trans_a = operation.flag(Field::kTransA),
                             .trans_b = operation.flag(Field::kTransB)};
  require(fpatr.row_max || !fpatr.row_max_init, Rule::kFpatrRowMaxInit);
  require(fpatr.group_max == (fpatr.group_size != isa::GroupSize::kNone), Rule::kFpatrGroupSize);
  require(fpatr.row_max || fpatr.group_max || !fpatr.max_abs, Rule::kFpatrMaxAbs);
  header.fpatr = fpatr;
}

void set_dimension(Header& header, const Operation& operation) {
  const unsigned index = operation[Field::kDim];
  require(!header.lb.at(index), Rule::kDimensionRepeated, index);
  header.lb.at(index) = static_cast<uint16_t>(operation.left + operation.right);
}

void bind_registers(Header& header, const Operation& operation) {
  require(!header.ior, Rule::kHeaderRepeated);
  header.ior = {{operation[Field::kLeft], operation[Field::kRight], operation[Field::kThird]},
                operation[Field::kDst]};
}

uint8_t byte(const Operation& operation, Field field) {
  return static_cast<uint8_t>(operation[field]);
}

void bind_tiles(Header& header, const Operation& operation) {
  const PeMask mask = byte(operation, Field::kMask);
  const uint8_t size = byte(operation, Field::kSize);
  const bool to_shared =
      header.variant == isa::Variant::kL2S_INSERT || header.variant == isa::Variant::kL2S_PUBLISH;
  require(!header.iot_last, Rule::kIotAfterLast);
  require(header.iot_count == 0 || header.local_mask == mask, Rule::kBindingMask);
  require(size == 0 || !to_shared, Rule::kIotLocalDestination);
  require(header.iot_count < kMaxTileBindings, Rule::kIotCount);
  ++header.iot_count;
  header.iot_last = operation.flag(Field::kLast);
  if (!header.iot_last && (size != 0 || operation[Field::kSources] < 2)) header.iot_loose = true;
  header.local_mask = mask;
  if (operation[Field::kSources] >= 1) header.sources.push_back(byte(operation, Field::kTile0));
  if (operation[Field::kSources] >= 2) header.sources.push_back(byte(operation, Field::kTile1));
  if (size != 0) header.destinations.push_back({operation.as<isa::Hand>(Field::kHand), size});
}

// BindBundleSharedIO
void bind_shared(Header& header, const Operation& operation) {
  const PeMask mask = byte(operation, Field::kMask);
  const uint8_t id = byte(operation, Field::kSharedId);
  require(header.iot_count == 0 || header.local_mask == mask, Rule::kBindingMask);
  require(header.shared.empty() || header.shared_mask == mask, Rule::kBindingMask);
  for (const SharedBinding& earlier : header.shared)
    require(earlier.id != id, Rule::kIosRepeated, id);
  require(header.shared.size() < kMaxSharedBindings, Rule::kIosCount);
  header.shared_mask = mask;
  header.shared.push_back({id, byte(operation, Field::kSize)});
}

}  // namespace

void execute_header(Pe& pe, const Operation& operation) {
  Header& header = pe.header;
  if (operation.instruction.has(Field::kMask) && operation[Field::kMask] == 0) {
    if (pe.bundle && !pe.bundle->in_body) header.zero_mask = true;
    return;
  }
  require(pe.bundle.has_value(), Rule::kHeaderOutsideBundle);
  Bundle& bundle = *pe.bundle;
  require(!bundle.in_body, Rule::kHeaderInBody);
  switch (operation.form.action) {
    case Action::kControlAttributes:
      only_once(bundle.has_catr);
      bundle.trap = operation.flag(Field::kTrap);
      bundle.reduce = operation.flag(Field::kReduce);
      bundle.atomic = operation.flag(Field::kAtomic);
      bundle.acquire = operation.flag(Field::kAcquire);
      bundle.release = operation.flag(Field::kRelease);
      bundle.far = operation.flag(Field::kFar);
      return;
    case Action::kDataAttributes:
      return set_data_attributes(header, operation);
    case Action::kPostAttributes:
      return set_post_attributes(bundle, header, operation);
    case Action::kDimension:
      return set_dimension(header, operation);
    case Action::kBindRegisters:
      return bind_registers(header, operation);
    case Action::kBindTiles:
      return bind_tiles(header, operation);
    case Action::kBindShared:
      return bind_shared(header, operation);
    default:
      return only_once(bundle.has_hint);
  }
}

}  // namespace pto::model
