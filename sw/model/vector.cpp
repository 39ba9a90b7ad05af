#include "sw/model/vector.hpp"

#include "sw/model/execute.hpp"

namespace pto::model {
namespace {

// GMOV. In a core with one PE, that PE is its own peer.
void exchange(const Pe& pe, VectorBundle& bundle) {
  const TilePtr& own = pe.hands.at(bundle.header.sources[0]);
  rendezvous(pe, {own->shape(), own});
  const Tile& source = pe.arrivals != nullptr ? *pe.arrivals->at(bundle.scalars[0]).source : *own;
  bundle.destinations[0].copy_quarters(source, kAllPes);
  if (!pe.selected()) bundle.destinations.clear();
}

}  // namespace

void execute_vector(Pe& pe) {
  require(pe.has_vector_unit, Rule::kOperationNotImplemented);
  VectorBundle bundle(pe.header);
  check_vector_header(pe, bundle);
  check_vector_operands(pe, bundle);

  const auto& pattern = info(bundle.schema.pattern);
  if (pattern.loads || pattern.stores || pattern.id == isa::VectorPattern::kPrefetch) {
    access_memory(pe, bundle);
  } else if (pattern.id == isa::VectorPattern::kPeer) {
    exchange(pe, bundle);
  } else if (pattern.arranged) {
    arrange(bundle);
  } else {
    compute(bundle);
  }

  if (bundle.schema.flags) pe.flags |= bundle.flags;
  std::vector<TilePtr> results;
  results.reserve(bundle.destinations.size());
  for (Tile& tile : bundle.destinations) {
    results.push_back(std::make_shared<const Tile>(std::move(tile)));
  }
  push_destinations(pe, results);
}

}  // namespace pto::model
