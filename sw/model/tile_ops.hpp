// The commit of a tile bundle. It takes one of five paths, each of which applies its rules from
// isa/ in their order, and has no effect unless all of them hold.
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
