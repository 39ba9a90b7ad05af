// Linked into every program of the build with probes, so that each run adds its bins to the counts
// that its process writes.

#include "tb/verify/coverage/collector.hpp"
#include "tb/verify/instrument/runtime/probes.hpp"

namespace pto {
namespace {

class Recorder final : public coverage::Collector {
  void end(sim::Outcome& outcome) override {
    Collector::end(outcome);
    for (const coverage::Bin& bin : bins()) instrument::report_at_exit("bin\t" + bin);
  }
};

}  // namespace

std::unique_ptr<sim::Observer> sim::make_linked_observer() { return std::make_unique<Recorder>(); }

}  // namespace pto
