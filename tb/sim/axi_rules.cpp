#include "tb/sim/axi_rules.hpp"

#include <fmt/format.h>

namespace pto::sim {

AxiRules::AxiRules(const MemoryPins& pins, uint64_t memory_bytes)
    : pins_(pins), memory_bytes_(memory_bytes) {}

void AxiRules::check() {
  if (pins_.ar.valid || waiting_read_) check_address("AR", pins_.ar, waiting_read_);
  if (pins_.aw.valid || waiting_write_) check_address("AW", pins_.aw, waiting_write_);
  if ((pins_.w.valid && !pins_.w.ready) || !waiting_data_.empty()) check_data();
}

void AxiRules::check_address(std::string_view channel, const AddressPins& pins,
                             std::optional<Request>& waiting) const {
  constexpr uint64_t kPageBytes = 4096;
  constexpr uint8_t kIncrementing = 1;
  const Request request{pins.id, pins.address, pins.length, pins.size, pins.burst};
  const auto require = [&](bool kept, std::string_view breach) {
    if (kept) return;
    const Request& shown = waiting ? *waiting : request;
    throw Mismatch(fmt::format("on AXI {}: the burst with ID {} of {} beats at {:#x} {}", channel,
                               shown.id, shown.length + 1, shown.address, breach));
  };
  const uint64_t beat = pins_.r_data.size();
  const uint64_t last = request.address + (request.length + 1U) * beat - 1;
  require(pins.valid, "was withdrawn before it was taken");
  require(!waiting || *waiting == request, "changed before it was taken");
  require(request.burst == kIncrementing, "is not INCR");
  require(uint64_t{1} << request.size == beat, "does not use the width of the bus");
  require(request.address % beat == 0, "is not aligned to the bus");
  require(request.address / kPageBytes == last / kPageBytes, "crosses a 4 KiB boundary");
  require(last < memory_bytes_, "lies outside the memory");
  waiting = pins.ready ? std::nullopt : std::optional(request);
}

void AxiRules::check_data() {
  const WriteDataPins& w = pins_.w;
  if (!w.valid) throw Mismatch("on AXI W: a beat was withdrawn before it was taken");
  offered_data_.assign(w.data.begin(), w.data.end());
  offered_data_.insert(offered_data_.end(), w.strobe.begin(), w.strobe.end());
  offered_data_.push_back(w.last);
  if (!waiting_data_.empty() && waiting_data_ != offered_data_) {
    throw Mismatch("on AXI W: a beat changed before it was taken");
  }
  waiting_data_.swap(offered_data_);
  if (w.ready) waiting_data_.clear();
}

}  // namespace pto::sim
