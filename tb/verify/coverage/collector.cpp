#include "tb/verify/coverage/collector.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sw/model/execute.hpp"
#include "sw/model/vector.hpp"
#include "tb/sim/backends.hpp"

namespace pto::coverage {
namespace {

using isa::TileOp;

isa::Engine engine_of(TileOp op) {
  if (op == TileOp::kTLOAD) return isa::Engine::kLoad;
  if (op == TileOp::kTSTORE) return isa::Engine::kStore;
  if (op == TileOp::kTMOV || op == TileOp::kGMOV) return isa::Engine::kMove;
  return kind_of(op) == Kind::kMatrix ? isa::Engine::kCube : isa::Engine::kVector;
}

DimensionForm form_of(const isa::Instruction& instruction) {
  if (instruction.form == isa::Form::kC_B_DIMI) return DimensionForm::kCompressed;
  return instruction[isa::Field::kLeft] == 0 ? DimensionForm::kImmediate : DimensionForm::kRegister;
}

bool overlap(std::span<const model::ByteRange> some, std::span<const model::ByteRange> others) {
  return std::ranges::any_of(some, [&](const model::ByteRange& a) {
    return std::ranges::any_of(others, [&](const model::ByteRange& b) {
      return a.address < b.address + b.size && b.address < a.address + a.size;
    });
  });
}

}  // namespace

Collector::Shadow::Shadow(const sim::Program& program, const model::Config& config)
    : memory(program.memory),
      pool(config.shared_bytes),
      pe{memory, pool, model::Hands(config.hand_bytes), config.has_vector_unit} {
  pe.scalar = config.scalar;
  pe.step.next_pc = program.entry;
  pe.write(model::kSp, program.stack);
}

void Collector::begin(const sim::Program& program, const sim::Options& options) {
  const auto backend = sim::make_backend(options);
  on_rtl_ = backend->traits().has_core;
  shadow_.reset();
  if (!backend->traits().traces_pins || !backend->traits().runs_model) return;
  const model::Config config = sim::model_config(backend->config());
  if (config.pes == 1) shadow_ = std::make_unique<Shadow>(program, config);
}

void Collector::end(sim::Outcome& outcome) {
  if (!on_rtl_) return;
  if (outcome.status != sim::Status::kOk && outcome.status != sim::Status::kFault) return;
  for (const sim::PeOutcome& pe : each_pe(outcome)) bins_.insert(bin_of(pe.fault.rule));
  if (!shadow_ || shadow_->lost || outcome.fault.rule == isa::Rule::kBusError) return;
  add_waits(bins_, shadow_->waits);
  bins_.merge(shadow_->bins);
}

void Collector::sampled(uint64_t /*cycle*/, unsigned /*pe*/, const sim::TracePins& pins) {
  shadow_->waits |= waits_of(pins);
}

void Collector::issued(uint64_t /*cycle*/, const sim::Bundle& bundle) {
  Shadow& shadow = *shadow_;
  shadow.older.clear();
  for (const auto& [number, older] : shadow.in_flight) shadow.older.push_back(older);
  shadow.committing = shadow.in_flight[bundle.number] = std::make_shared<Footprint>();
}

void Collector::completed(uint64_t /*cycle*/, const sim::Bundle& bundle) {
  shadow_->in_flight.erase(bundle.number);
}

void Collector::retired(uint64_t /*cycle*/, const sim::Retirement& retirement) {
  Shadow& shadow = *shadow_;
  model::Pe& pe = shadow.pe;
  shadow.lost =
      shadow.lost || retirement.pc != pe.step.next_pc || retirement.pc >= pe.memory.size();
  if (shadow.lost) return;
  uint64_t window = 0;
  std::memcpy(&window, &pe.memory[retirement.pc],
              std::min<size_t>(sizeof window, pe.memory.size() - retirement.pc));
  const std::optional<isa::Instruction> instruction = isa::decode(window);
  shadow.lost = !instruction;
  if (!instruction) return;

  const FootprintPtr bundle = std::exchange(shadow.committing, nullptr);
  const model::Header header = bundle ? pe.header : model::Header{};
  if (bundle) note_operands(*bundle);
  pe.step = {};
  pe.step.pc = retirement.pc;
  pe.step.next_pc = retirement.pc + instruction->bytes;
  try {
    model::execute(pe, *instruction);
  } catch (const model::Halt&) {
    shadow.lost = true;
    return;
  }
  model::lose_written_reservation(pe, pe.step.writes);
  pe.registers = retirement.registers;  // only the RTL knows the cycle counter

  if (bundle && pe.step.op != TileOp::kNone) {
    bundle->destinations = pe.step.destinations;
    bundle->writes = pe.step.writes_of_bundle();
    classify(header, *bundle);
    for (const FootprintPtr& older : shadow.older) find_hazards(*older, *bundle);
  }
  const isa::Action action = info(instruction->form).action;
  if (info(action).commits) shadow.forms = {};
  if (action == isa::Action::kDimension) {
    shadow.forms.at(static_cast<size_t>((*instruction)[isa::Field::kDim])) = form_of(*instruction);
  }
}

// Before the commit, which changes the names.
void Collector::note_operands(Footprint& bundle) const {
  const model::Pe& pe = shadow_->pe;
  const model::Header& header = pe.header;
  bundle.engine = engine_of(header.op);
  bundle.shared = header.shared;
  for (const uint8_t selector : header.sources) bundle.sources.push_back(pe.hands.at(selector));
  if (std::ranges::count(bundle.sources, nullptr) != 0) bundle.sources.clear();
  if (info(header.op).addend == isa::Addend::kAccumulator && !bundle.sources.empty()) {
    bundle.accumulator = bundle.sources.front();
    bundle.sources.erase(bundle.sources.begin());
  }
  const uint64_t base = header.ior ? pe.read(header.ior->sources[0]) : 0;
  if (header.op == TileOp::kTLOAD && header.shared.empty()) bundle.reads.push_back({base, 1});
  if (header.op == TileOp::kMGATHER && !bundle.sources.empty()) {
    const model::Tile& offsets = *bundle.sources[0];
    bundle.reads.push_back(
        {base + model::extended(offsets.shape().type, offsets.element(0, 0)), 1});
  }
}

void Collector::classify(const model::Header& header, const Footprint& bundle) {
  Bins& bins = shadow_->bins;
  const Kind kind = kind_of(header.op);
  const auto& op = info(header.op);
  Operation operation{header.op, header.variant, !header.shared.empty(), header.type,
                      info(header.datr.layout).to};
  model::TilePtr tile = bundle.destinations.empty() ? nullptr : bundle.destinations[0];
  if (kind == Kind::kTransfer) {
    if (!tile) tile = operation.shared ? shadow_->pool.at(header.shared[0].id) : bundle.sources[0];
    operation.type = tile->shape().type;
    operation.layout = tile->shape().layout;
  } else if (kind == Kind::kMatrix) {
    const isa::DataType b_type = header.effective_type();
    const bool shared_a = header.shared.size() > (op.mx && info(b_type).scaled ? 2U : 1U);
    operation.layout = shared_a ? isa::Layout::kRowMajor : tile->shape().layout;
    bins.insert(
        bin_of(TypePair{op.mx ? TileOp::kTMATMULMX : TileOp::kTMATMUL, header.type, b_type}));
    add_product(bins, header.lb_or(0, 1), header.lb_or(1, 1), header.lb_or(2, 1));
    add_post(bins, isa::accumulator_type(header.type),
             header.fpatr.value_or(model::PostAttributes{}), header.datr);
  } else if (header.op == TileOp::kTCVT) {
    bins.insert(bin_of(TypePair{header.op, header.type, header.effective_type()}));
  } else if (info(op.schema).result == isa::ResultType::kBundle) {
    operation.type = header.effective_type();
  }
  if (operation.type != isa::DataType::kNone) bins.insert(bin_of(operation));
  add_forms(bins, kind, shadow_->forms);
  if (tile) add_extent(bins, kind, *tile);
}

void Collector::find_hazards(const Footprint& older, const Footprint& younger) {
  const auto add_if = [&](bool met, Place place, Order order) {
    if (met) shadow_->bins.insert(bin_of(Hazard{place, order, older.engine, younger.engine}));
  };
  for (const model::TilePtr& tile : older.destinations) {
    const bool chained = older.engine == isa::Engine::kCube;
    add_if(tile == younger.accumulator, chained ? Place::kAccumulator : Place::kLocal,
           Order::kReadAfterWrite);
    add_if(std::ranges::count(younger.sources, tile) != 0, Place::kLocal, Order::kReadAfterWrite);
  }
  for (const model::SharedBinding& first : older.shared) {
    for (const model::SharedBinding& second : younger.shared) {
      if (first.id != second.id) continue;
      add_if(first.is_destination(), Place::kShared,
             second.is_destination() ? Order::kWriteAfterWrite : Order::kReadAfterWrite);
      add_if(!first.is_destination() && second.is_destination(), Place::kShared,
             Order::kWriteAfterRead);
    }
  }
  add_if(overlap(older.writes, younger.reads), Place::kMemory, Order::kReadAfterWrite);
  add_if(overlap(older.reads, younger.writes), Place::kMemory, Order::kWriteAfterRead);
  add_if(overlap(older.writes, younger.writes), Place::kMemory, Order::kWriteAfterWrite);
}

}  // namespace pto::coverage
