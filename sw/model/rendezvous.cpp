#include "sw/model/rendezvous.hpp"

#include <tuple>

#include "sw/model/execute.hpp"

namespace pto::model {
namespace {

auto signature(const Header& header) {
  return std::tuple(header.op, header.variant, header.type, header.mask(), header.shared);
}

}  // namespace

void rendezvous(const Pe& pe, const Arrival& arrival) {
  if (pe.in_collective() && pe.arrivals == nullptr) throw RendezvousWait(arrival);
}

std::optional<unsigned> first_mismatch(std::span<const Pe> pes, const Arrivals& arrivals) {
  std::optional<isa::TileShape> first;
  for (const Pe& pe : pes) {
    const std::optional<isa::TileShape>& shape = arrivals.at(pe.thread_id).shape;
    if (!first) first = shape;
    if (signature(pe.header) != signature(pes[0].header) || (shape && shape != first)) {
      return pe.thread_id;
    }
  }
  return std::nullopt;
}

void execute_collective(std::span<Pe> pes, const Arrivals& arrivals) {
  for (Pe& pe : pes) {
    pe.arrivals = &arrivals;
    commit_tile_bundle(pe);
    pe.arrivals = nullptr;
    pe.collective_done = true;
  }
}

}  // namespace pto::model
