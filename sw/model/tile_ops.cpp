// Commits a tile bundle.
#include <utility>

#include "sw/model/execute.hpp"
#include "sw/model/halt.hpp"

namespace pto::model {
namespace {

// ExecuteBundleTileOperationLocally
void dispatch(Pe& pe) {
  const Header& header = pe.header;
  const auto& layouts = info(header.datr.layout);
  if (info(layouts.from).cube || info(layouts.to).cube) return execute_conversion(pe);
  if (info(header.op).family == isa::OpFamily::kCUBE) return execute_matrix(pe);
  if (info(header.op).schema != isa::VectorSchema::kNone) return execute_vector(pe);
  if (!header.shared.empty() || header.variant != isa::Variant::kNone) {
    return execute_shared_transfer(pe);
  }
  execute_local_transfer(pe);
}

}  // namespace

void commit_tile_bundle(Pe& pe) {
  const Header& header = pe.header;
  if (std::exchange(pe.collective_done, false)) return;
  if (header.zero_mask && !header.binds_any()) return;
  if (!pe.selected() && !pe.in_collective()) return;
  try {
    dispatch(pe);
  } catch (Halt& halt) {
    halt.fault.op = header.op;
    throw;
  }
  // Any PE may be a peer, so each has a part in a GMOV.
  if (pe.selected() || header.op == isa::TileOp::kGMOV) pe.step.op = header.op;
  pe.step.bundle_writes = pe.step.writes.size();
  pe.step.bundle_reads = pe.step.reads.size();
  pe.step.bundle_base = header.ior ? header.ior->sources[0] : 0;
}

}  // namespace pto::model
