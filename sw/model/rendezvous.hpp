// The rendezvous of four PEs at a collective: a bundle that binds a Shared tile, or a GMOV.
//
// Each PE executes the bundle twice. The first pass stops at rendezvous(), after every check and
// before any side effect. Once all four have arrived with matching bundles, each executes it again,
// and rendezvous() returns.
#pragma once

#include <array>
#include <exception>
#include <optional>
#include <span>

#include "sw/model/tile.hpp"

namespace pto::model {

struct Pe;

struct Arrival {
  std::optional<isa::TileShape> shape{};  // of the tile that this PE moves a part of
  TilePtr source{};                       // of a GMOV
};

using Arrivals = std::array<Arrival, kMostPes>;

struct RendezvousWait : std::exception {
  explicit RendezvousWait(Arrival with) : arrival(std::move(with)) {}

  Arrival arrival;
};

// Ends a step between the commit of a tile bundle and the instruction's own memory accesses, so
// that other PEs' accesses can come between them.
struct PauseAfterCommit : std::exception {};

// Does nothing in a core with one PE, or if the bundle is not a collective.
void rendezvous(const Pe& pe, const Arrival& arrival = {});

// The first PE whose bundle or tile shape differs from an earlier PE's.
std::optional<unsigned> first_mismatch(std::span<const Pe> pes, const Arrivals& arrivals);

// The second pass, on every PE. The results are left in each PE's step.
void execute_collective(std::span<Pe> pes, const Arrivals& arrivals);

}  // namespace pto::model
