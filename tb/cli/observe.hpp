// Attaches the trace, the tile dumps, the timeline and the progress line to a run, and lets Ctrl-C
// end it cleanly.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tb/sim/observer.hpp"

namespace pto::cli {

struct ObserveArguments {
  std::function<std::string(sim::Window)> command_with_wave;  // repeats the run
  std::string subject;                                        // what runs, for a title
  bool json = false;                                          // so listings go to standard error

  std::string trace;  // a file, or "-"
  std::vector<std::string> dumps;
  bool dump_cells = false;
  bool dump_bits = false;
  std::vector<std::string> timelines;
  std::string window;
};

// Checks the arguments, and adds to `options` an observer that must outlive the run.
std::unique_ptr<sim::Observer> observe_run(const ObserveArguments& arguments,
                                           sim::Options& options);

}  // namespace pto::cli
