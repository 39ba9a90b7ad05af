// Models of the ECP5's cells, in the modes to which Yosys maps a design with one clock.
#pragma once

#include "tb/verify/board/netlist/cell.hpp"

namespace pto::rig {

struct CellContext {
  Circuit& circuit;
  Net clock;
  Net next_net;  // the first that is not in use

  // An output that the netlist leaves open gets a net of its own.
  Net output(Cell& cell, std::string_view pin) {
    return cell.pins.contains(pin) ? cell.pin(pin) : next_net++;
  }
  Nets outputs(Cell& cell, const std::string& prefix, size_t count) {
    Nets nets;
    for (size_t i = 0; i < count; ++i) nets.push_back(output(cell, prefix + std::to_string(i)));
    return nets;
  }
};

// Any other cell, mode or clock is an InputError.
void add_ecp5_cell(CellContext& context, Cell& cell);

void add_block_ram(CellContext& context, Cell& cell);

}  // namespace pto::rig
