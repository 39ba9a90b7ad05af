#include "sw/model/rendezvous.hpp"

#include <tuple>

#include "sw/model/tile_ops.hpp"

namespace pto::model {
namespace {

auto agenda(const Header& header) {
  return std::tuple(header.op, header.variant, header.type, header.mask(), header.shared);
}

}  // namespace

void meet(const Pe& pe, const Arrival& arrival) {
  if (pe.in_collective() && pe.meeting == nullptr) throw Waits(arrival);
}

std::optional<unsigned> dissenter(std::span<const Pe> pes, const Meeting& meeting) {
  std::optional<isa::TileShape> first;
  for (const Pe& pe : pes) {
    const std::optional<isa::TileShape>& shape = meeting.at(pe.thread_id).shape;
    if (!first) first = shape;
    if (agenda(pe.header) != agenda(pes[0].header) || (shape && shape != first)) {
      return pe.thread_id;
    }
  }
  return std::nullopt;
}

void hold(std::span<Pe> pes, const Meeting& meeting) {
  for (Pe& pe : pes) {
    pe.meeting = &meeting;
    commit_tile_bundle(pe);
    pe.meeting = nullptr;
    pe.has_met = true;
  }
}

}  // namespace pto::model
