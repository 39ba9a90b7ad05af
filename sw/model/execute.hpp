// Instruction execution: a function for each group of actions in isa/forms/meaning.tbl. They check
// the rules of isa/rules_scalar.tbl.
#pragma once

#include <cstdint>

#include "sw/isa/instruction.hpp"
#include "sw/model/halt.hpp"
#include "sw/model/pe.hpp"

namespace pto::model {

using isa::Action;
using isa::Field;

// An instruction, with its source operands already read.
struct Operation {
  Operation(const Pe& pe, const isa::Instruction& decoded);

  // For fields that are not signed.
  [[nodiscard]] unsigned operator[](Field field) const {
    return static_cast<unsigned>(instruction[field]);
  }
  [[nodiscard]] bool flag(Field field) const { return instruction[field] != 0; }
  template <isa::TableId Id>
  [[nodiscard]] Id as(Field field) const {
    return static_cast<Id>(instruction[field]);
  }

  const isa::Instruction& instruction;
  const isa::FormInfo& form;
  uint64_t left;
  uint64_t right;
  uint64_t third;
};

void execute(Pe& pe, const isa::Instruction& instruction);

void execute_arithmetic(Pe& pe, const Operation& operation);
void execute_access(Pe& pe, const Operation& operation);
void execute_header(Pe& pe, const Operation& operation);
void execute_between_bundles(Pe& pe, const Operation& operation);
void execute_frame(Pe& pe, const Operation& operation);
void execute_memory_copy(Pe& pe, const Operation& operation);
void execute_memory_set(Pe& pe, const Operation& operation);
void execute_atomic(Pe& pe, const Operation& operation);
void execute_float(Pe& pe, const Operation& operation);
void execute_system_register(Pe& pe, const Operation& operation);
void execute_read_bundle(Pe& pe, const Operation& operation);

// After every instruction, for its own writes and those of the bundle that it committed.
void lose_written_reservation(Pe& pe, std::span<const ByteRange> writes);

bool condition_holds(const Operation& operation);
isa::Rounding active_rounding(const Pe& pe);

inline uint64_t checked_target(uint64_t target) {
  require(target % 2 == 0, Rule::kTargetMisaligned, target);
  return target;
}

// Commits a tile bundle, by dispatching it to one of five paths. Each checks its rules from isa/ in
// priority order, and has no effect unless all of them hold.
void commit_tile_bundle(Pe& pe);

void execute_conversion(Pe& pe);
void execute_matrix(Pe& pe);
void execute_shared_transfer(Pe& pe);
void execute_local_transfer(Pe& pe);
void execute_vector(Pe& pe);

}  // namespace pto::model
