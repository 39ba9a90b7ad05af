// Checks the machine code of a straight-line kernel for wasteful or illegal forms, by tracing each
// register back to its source.
#pragma once

#include <string>
#include <vector>

#include "sw/isa/instruction.hpp"
#include "tb/verify/sweep/sweep.hpp"

namespace pto::sweep {

enum class Check {
  kBalance,            // as many static as dynamic forms on LB0, and on LB1
  kImmediate,          // LB2, N and K are not in registers
  kDimension,          // each LB has its own extent, in the form of its case
  kConstantDimension,  // no constant reaches B.DIM through a register
  kStack,
  kDeadDescriptor,  // nothing is built, or bound, that no bundle reads
  kIllegalForm,
};

struct Finding {
  Check check;
  std::string message;
};

struct Dimension {
  enum Form { kAbsent, kCompressed, kImmediate, kRegister };

  Form form = kAbsent;
  int64_t value = 0;  // for a register, with the arguments that the program starts with
};

struct Bundle {
  std::vector<isa::Instruction> header;  // from BSTART on
  std::array<Dimension, 3> dimensions{};
};

struct Listing {
  std::vector<Bundle> bundles;  // the tile ones
  std::vector<Finding> findings;
};

// Finds what is wrong in any program.
Listing follow(const elf::Image& image);

// Keeps only the interface's own bundles, and finds too where they are not what is wanted.
Listing audit(const Program& program, const Dimensions& wanted, size_t which_case);

// Of interfaces whose LB0 and LB1 are columns and rows.
struct Balance {
  std::array<int, 2> fixed{};
  std::array<int, 2> dynamic{};

  void count(const Listing& listing);
  [[nodiscard]] std::vector<Finding> findings() const;
};

}  // namespace pto::sweep
