// What pto run and pto matmul show of a run: the trace, the timeline, the cycle account and
// progress. Ctrl-C ends a run in good order.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tb/sim/observer.hpp"

namespace CLI {
class App;
}

namespace pto::cli {

struct ObserveArguments {
  std::vector<std::string> command;  // as it was typed, from the program's name on
  std::string subject;               // what runs, for a title
  bool json = false;                 // standard output is taken

  std::string trace;  // a file, or "-"
  std::vector<std::string> dumps;
  bool dump_cells = false;
  bool dump_bits = false;
  std::vector<std::string> timelines;
  std::string window;
};

void add_observe_options(CLI::App& command, ObserveArguments& arguments);

// Checks the arguments, and adds to `options` an observer that must outlive the run.
std::unique_ptr<sim::Observer> observe_run(const ObserveArguments& arguments,
                                           sim::Options& options);

// Where the CUBE's cycles went, as whole lines.
std::string describe_account(const sim::Outcome& outcome);

}  // namespace pto::cli
