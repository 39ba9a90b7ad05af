// How four PEs execute a collective: a bundle that binds a Shared tile, or a GMOV.
//
// Each runs the bundle twice. The first time ends at meet(), after every check and before any
// effect. When all four have got so far and agree, each runs it again, and meet() returns.
#pragma once

#include <array>
#include <exception>
#include <optional>
#include <span>

#include "sw/model/tile.hpp"

namespace pto::model {

struct Pe;

struct Arrival {
  std::optional<isa::TileShape> shape{};  // of a tile of which this PE moves a part
  TilePtr offer{};                        // its source in a GMOV
};

using Meeting = std::array<Arrival, kMostPes>;

struct Waits : std::exception {
  explicit Waits(Arrival with) : arrival(std::move(with)) {}

  Arrival arrival;
};

// Between the commit of a tile bundle and the instruction's own accesses, other PEs may make
// theirs.
struct Pauses : std::exception {};

// Does nothing for a PE alone, or in a bundle that is no collective.
void meet(const Pe& pe, const Arrival& arrival = {});

// The first PE that has come with something else than one before it.
std::optional<unsigned> dissenter(std::span<const Pe> pes, const Meeting& meeting);

// Has each PE do its part, which leaves the results in its step.
void hold(std::span<Pe> pes, const Meeting& meeting);

}  // namespace pto::model
