// What the rules allow, by operation, type and layout, and which engines can meet in a hazard.
#include "sw/model/vector.hpp"
#include "tb/verify/coverage/bins.hpp"

namespace pto::coverage {
namespace {

using isa::DataType;
using isa::Layout;
using isa::TileOp;
using isa::Variant;

constexpr std::array kPlainLayouts{Layout::kRowMajor, Layout::kColumnMajor, Layout::kZN,
                                   Layout::kNZ};

void add_transfers(std::vector<Operation>& found, TileOp op, DataType type) {
  const bool moves = op == TileOp::kTMOV;
  for (const auto& layout : isa::rows<Layout>()) {
    if (!layout.cube || (!moves && info(type).cube)) {
      found.push_back({op, Variant::kNone, false, type, layout.id});
    }
  }
  for (const auto& variant : isa::rows<Variant>()) {
    if (variant.id == Variant::kNone ? moves : variant.op != op) continue;
    for (const Layout layout : kPlainLayouts) found.push_back({op, variant.id, true, type, layout});
  }
}

// A row-major A is a Shared one, and then so is B. TGEMV takes no Shared operand.
void add_products(std::vector<Operation>& found, TileOp op, DataType type) {
  if (!(info(op).mx ? info(type).mx : info(type).matrix)) return;
  for (const Layout layout : {Layout::kCUBE_M16, Layout::kCUBE_M32, Layout::kRowMajor}) {
    if (info(layout).cube) found.push_back({op, Variant::kNone, false, type, layout});
    if (!info(op).gemv) found.push_back({op, Variant::kNone, true, type, layout});
  }
}

// A mask must have the result's layout, and only row-major masks can be made. TIMG2COL always
// faults.
void add_vector(std::vector<Operation>& found, TileOp op, DataType type) {
  constexpr unsigned kLayoutField = 1;
  const auto& schema = info(info(op).schema);
  if (schema.pattern == isa::VectorPattern::kImage) return;
  if (!is_in(type, info(op).types)) return;
  const bool masked =
      schema.second == isa::SourceRole::kEnable || schema.third == isa::SourceRole::kEnable;
  for (const Layout layout : kPlainLayouts) {
    if (layout == Layout::kRowMajor || ((info(op).datr & kLayoutField) != 0 && !masked)) {
      found.push_back({op, Variant::kNone, false, type, layout});
    }
  }
}

}  // namespace

Kind kind_of(TileOp op) {
  if (info(op).family == isa::OpFamily::kCUBE) return Kind::kMatrix;
  return info(op).schema == isa::VectorSchema::kNone ? Kind::kTransfer : Kind::kVector;
}

std::vector<Operation> legal_operations() {
  constexpr std::array kAdders{add_transfers, add_products, add_vector};
  std::vector<Operation> found;
  for (const auto& op : isa::rows<TileOp>()) {
    for (const auto& type : isa::rows<DataType>()) {
      if (op.id == TileOp::kNone || type.id == DataType::kNone) continue;
      kAdders.at(static_cast<size_t>(kind_of(op.id)))(found, op.id, type.id);
    }
  }
  return found;
}

std::vector<TypePair> legal_type_pairs() {
  std::vector<TypePair> found;
  for (const auto& a : isa::rows<DataType>()) {
    for (const auto& b : isa::rows<DataType>()) {
      if (a.id == DataType::kNone || b.id == DataType::kNone) continue;
      if (a.matrix && b.matrix && a.kind == b.kind) found.push_back({TileOp::kTMATMUL, a.id, b.id});
      if (a.mx && b.mx) found.push_back({TileOp::kTMATMULMX, a.id, b.id});
      if (b.id != DataType::kE8M0 || is_in(a.id, isa::TypeSet::kExponent)) {
        found.push_back({TileOp::kTCVT, a.id, b.id});
      }
    }
  }
  return found;
}

// A Local tile is written once, before any read. The vector unit touches memory only after a dry
// run, for which it must be idle, so it has no memory hazard with itself.
std::vector<Hazard> possible_hazards() {
  using enum isa::Engine;
  using Engines = std::initializer_list<isa::Engine>;
  std::vector<Hazard> found{{Place::kAccumulator, Order::kReadAfterWrite, kCube, kCube}};
  const auto add = [&](Place place, Order order, Engines olders, Engines youngers) {
    for (const isa::Engine older : olders) {
      for (const isa::Engine younger : youngers) {
        if (place == Place::kMemory && older == kVector && younger == kVector) continue;
        found.push_back({place, order, older, younger});
      }
    }
  };
  const auto add_all = [&](Place place, Engines writers, Engines readers) {
    add(place, Order::kReadAfterWrite, writers, readers);
    add(place, Order::kWriteAfterRead, readers, writers);
    add(place, Order::kWriteAfterWrite, writers, writers);
  };
  add(Place::kLocal, Order::kReadAfterWrite, {kLoad, kMove, kCube, kVector},
      {kStore, kMove, kCube, kVector});
  add_all(Place::kShared, {kLoad, kMove}, {kStore, kMove, kCube});
  add_all(Place::kMemory, {kStore, kVector}, {kLoad, kVector});
  return found;
}

}  // namespace pto::coverage
