// The commands that run programs. Each returns its exit status.
#pragma once

#include <string>
#include <vector>

#include "tb/sim/run.hpp"

namespace pto::cli {

struct RunArguments {
  std::string file;
  uint64_t memory_bytes = 0;
  bool json = false;

  // Each is SYMBOL=TEXT.
  std::vector<std::string> inputs;
  std::vector<std::string> values;
  std::vector<std::string> outputs;
  std::vector<std::string> types;
  std::vector<std::string> shapes;
};

struct ConformArguments {
  std::vector<std::string> files;
  std::string filter;
};

struct Output;

// Writes the outputs if all goes well, and prints the verdict.
int run_program(sim::Program& program, const std::vector<Output>& outputs,
                const sim::Options& options, bool json);

int run_command(const RunArguments& arguments, const sim::Options& options);
int conform_command(const ConformArguments& arguments, const sim::Options& options);

}  // namespace pto::cli
