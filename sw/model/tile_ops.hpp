// Commits a tile bundle, by dispatching it to one of five paths. Each checks its rules from isa/ in
// priority order, and has no effect unless all of them hold.
#pragma once

#include "sw/model/pe.hpp"

namespace pto::model {

void commit_tile_bundle(Pe& pe);

void execute_conversion(Pe& pe);
void execute_matrix(Pe& pe);
void execute_shared_transfer(Pe& pe);
void execute_local_transfer(Pe& pe);
void execute_vector(Pe& pe);

}  // namespace pto::model
