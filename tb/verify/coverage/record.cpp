#include "tb/verify/coverage/record.hpp"

#include "tb/verify/coverage/collector.hpp"
#include "tb/verify/instrument/runtime/probes.hpp"

namespace pto::coverage {
namespace {

class Recorder final : public sim::Observer {};

}  // namespace

bool is_recorded(const sim::Options& options) {
  return !options.observers.empty() && dynamic_cast<Recorder*>(options.observers.back()) != nullptr;
}

sim::Outcome run_recorded(sim::Program& program, sim::Options options) {
  Collector collector;
  Recorder mark;
  options.observers.insert(options.observers.end(), {&collector, &mark});
  sim::Outcome outcome = sim::run(program, options);
  for (const Bin& bin : collector.bins()) instrument::leave("bin\t" + bin);
  return outcome;
}

}  // namespace pto::coverage
