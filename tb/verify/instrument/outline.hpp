// A partial SystemVerilog parser, for coverage and mutation: finds the statements and signals of a
// file. It accepts only the constructs that rtl/ uses.
#pragma once

#include <filesystem>
#include <set>
#include <span>

#include "tb/verify/instrument/source.hpp"

namespace pto::instrument {

struct Statement {
  enum Kind { kEmpty, kSimple, kDeclaration, kIf, kCase, kLoop, kBlock };

  Kind kind = kEmpty;
  Range tokens;
  Range condition;               // of an if
  std::vector<Statement> parts;  // the branches, the arms, the body, or those of a block
};

// An always, or the block that is the body of a function or a task.
struct Procedure {
  std::string name;  // empty for an always
  Statement body;

  // Some constant needs this function, so nothing that depends on the run may be put into it.
  bool elaborated = false;
};

// An output or a variable, unless its declaration shows an unpacked array.
struct Signal {
  size_t name = 0;
  size_t declared = 0;  // the ';' after which it can be used
};

struct File {
  // What it cannot follow is an InputError. The checkers are no hardware, and have no outline.
  explicit File(Source text);

  Source source;
  std::vector<Procedure> procedures;
  std::vector<Range> assigns;  // from `assign` through ';'
  std::vector<Signal> signals;
  bool has_clock = false;
  std::set<std::string> constant_calls;  // in parameters, types and generate conditions
};

// Sets Procedure::elaborated.
void mark_elaborated(std::span<File> files);

// Every file of `root`/rtl, so marked, with its path from `root`.
std::vector<File> read_rtl(const std::filesystem::path& root);

}  // namespace pto::instrument
