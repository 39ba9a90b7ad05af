#include "tb/tests/system/coverage/steps.hpp"

namespace pto::test {
namespace {

using coverage::Order;
using coverage::Place;
using isa::Engine;

// Every operand is one FP32, which any engine can read and any can write.
const isa::TileShape kOne{isa::Layout::kRowMajor, isa::DataType::kFP32, 1, 1, 1, 1};

Script::Bundle on_one(std::string_view op, std::vector<Script::Tile> sources, bool result) {
  Script::Bundle bundle = shaped(op, kOne);
  bundle.sources = std::move(sources);
  if (result) bundle.sizes = {1};
  return bundle;
}

Script::Bundle at_scratch(Script::Bundle bundle) {
  bundle.registers = {Script::kScratch};
  return bundle;
}

Script::Bundle one_product(Script& script, isa::TileOp op, model::PostAttributes fpatr = {}) {
  return product_step(script, {.op = op, .a = kOne.type, .b = kOne.type, .fpatr = fpatr});
}

void add_local_hazard(Script& script, Engine older, Engine younger) {
  Script::Bundle biased = one_product(script, isa::TileOp::kTMATMUL_BIAS);
  const Script::Bundle row_max = one_product(script, isa::TileOp::kTMATMUL, {.row_max = true});
  Script::Tile tile = script.load(kOne);
  const auto use = [&](Engine engine) {
    if (engine == Engine::kStore) return script.add(at_scratch(on_one("TSTORE", {tile}, false)));
    return script.add(on_one(engine == Engine::kMove ? "TMOV" : "TABS", {tile}, true));
  };
  if (older != Engine::kLoad) tile = older == Engine::kCube ? script.add(row_max) : use(older);
  biased.sources.back() = tile;
  younger == Engine::kCube ? script.add(biased) : use(younger);
}

void add_shared_hazard(Script& script, const coverage::Hazard& hazard) {
  Script::Bundle product = one_product(script, isa::TileOp::kTMATMUL);
  const Script::Tile local = script.load(kOne);
  const Script::Tile shared = product.sources.back() = script.load(kOne, true);
  const auto use = [&](Engine engine, bool writes) {
    Script::Bundle bundle = product;
    if (engine == Engine::kLoad) bundle = at_scratch(on_one("TLOAD", {}, false));
    if (engine == Engine::kStore) bundle = at_scratch(on_one("TSTORE", {shared}, false));
    if (engine == Engine::kMove) {
      bundle = writes ? on_one("TMOV.L2S.PUBLISH", {local}, false)
                      : on_one("TMOV.S2L.BROADCAST", {shared}, true);
    }
    if (writes) bundle.shared_destination = {shared, kOne.size};
    script.add(bundle);
  };
  use(hazard.older, hazard.order != Order::kWriteAfterRead);
  use(hazard.younger, hazard.order != Order::kReadAfterWrite);
}

// The vector unit makes the operands, since a gather's commit would wait for a load.
void add_memory_hazard(Script& script, const coverage::Hazard& hazard) {
  Script::Bundle zero = on_one("TEXPANDS", {}, true);
  zero.start = "TEXPANDS U32";
  const Script::Tile offset = script.add(zero);
  const auto use = [&](Engine engine, bool writes, const Script::Tile& value) {
    const bool indexed = engine == Engine::kVector;
    std::vector<Script::Tile> sources;
    if (writes) sources.push_back(value);
    if (indexed) sources.push_back(offset);
    const char* const op = writes ? indexed ? "MSCATTER" : "TSTORE" : indexed ? "MGATHER" : "TLOAD";
    script.add(at_scratch(on_one(op, sources, !writes)));
  };
  Script::Bundle fill = on_one("TEXPANDS", {}, true);
  fill.registers = {0x11111111};
  const Script::Tile first = script.add(fill);
  fill.registers = {0x22222222};
  const Script::Tile second = script.add(fill);
  use(hazard.older, hazard.order != Order::kWriteAfterRead, first);
  use(hazard.younger, hazard.order != Order::kReadAfterWrite, second);
}

}  // namespace

void add_hazard(Script& script, const coverage::Hazard& hazard) {
  if (hazard.place == Place::kLocal) return add_local_hazard(script, hazard.older, hazard.younger);
  if (hazard.place == Place::kShared) return add_shared_hazard(script, hazard);
  if (hazard.place == Place::kMemory) return add_memory_hazard(script, hazard);
  Script::Bundle link = one_product(script, isa::TileOp::kTMATMUL_ACC);
  link.sources.front() = script.add(link);
  script.add(link);
}

}  // namespace pto::test
