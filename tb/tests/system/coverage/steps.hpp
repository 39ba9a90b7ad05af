// Generates the bundles that hit a given functional coverage bin.
#pragma once

#include "tb/tests/system/coverage/script.hpp"

namespace pto::test {

struct Product {
  isa::TileOp op = isa::TileOp::kTMATMUL;
  isa::DataType a = isa::DataType::kFP16;
  isa::DataType b = isa::DataType::kFP16;
  isa::Layout layout = isa::Layout::kCUBE_M16;  // row-major for a Shared A
  bool shared_b = false;
  unsigned m = 1;
  unsigned n = 1;
  unsigned k = 1;
  model::PostAttributes fpatr{};
  isa::Rounding rounding = isa::Rounding::kRNONE;
  bool saturate = false;
};

// Each adds the bundles that produce the sources, and returns the bundle under test.
Script::Bundle product_step(Script& script, const Product& product);
Script::Bundle transfer_step(Script& script, const coverage::Operation& operation);

// `target` is the type of TCVT's result.
Script::Bundle vector_step(Script& script, const coverage::Operation& operation,
                           isa::DataType target = isa::DataType::kFP32);

// Adds both bundles. The older one waits for memory, so it is still there for the younger one.
void add_hazard(Script& script, const coverage::Hazard& hazard);

}  // namespace pto::test
