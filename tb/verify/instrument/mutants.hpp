// Mutation testing of the RTL. All the mutants of a run are compiled into one copy, and the
// environment variable PTO_MUTANT, a number from 1, enables one of them in a simulation.
#pragma once

#include <cstdint>

#include "tb/verify/instrument/outline.hpp"

namespace pto::instrument {

struct Mutant {
  enum Context { kStatement, kAssign, kExpression };

  File* file = nullptr;
  Context context = kStatement;
  Range whole;  // what is there twice in the copy
  Range part;   // what differs
  std::string replacement;

  // The file's name and a hash of `whole` and the change, which unrelated edits do not alter.
  std::string key;

  [[nodiscard]] unsigned line() const { return file->source[part.first].line; }
  [[nodiscard]] std::string changed_text() const;

  // The change, as [-old-]{+new+} with a few tokens on each side.
  [[nodiscard]] std::string description() const;
};

std::vector<Mutant> possible_mutants(std::span<File> files);

// Each has the same chance. A greater count only adds to the end, and an edit of the RTL leaves the
// choice among the others as it was.
std::vector<Mutant> choose(std::vector<Mutant> mutants, uint64_t seed, size_t count);

void insert_mutants(std::span<const Mutant> mutants);

// To be put before the first file that Verilator reads.
void declare_selector(File& file);

}  // namespace pto::instrument
