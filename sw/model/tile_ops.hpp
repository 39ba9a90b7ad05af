// The commit of a tile bundle. It takes one of four paths, each of which applies the rules of
// isa/rules_commit.tbl in their order, and has no effect unless all of them hold.
#pragma once

#include "sw/model/pe.hpp"

namespace pto::model {

void commit_tile_bundle(Pe& pe);

void execute_conversion(Pe& pe);
void execute_matrix(Pe& pe);
void execute_shared_transfer(Pe& pe);
void execute_local_transfer(Pe& pe);

}  // namespace pto::model
