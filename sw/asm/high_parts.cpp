#include "sw/asm/high_parts.hpp"

#include <algorithm>

#include "sw/asm/disassemble.hpp"
#include "sw/asm/registers.hpp"

namespace pto::as {
namespace {

constexpr int64_t kAnyRegister = -1;

// Keeps the time of assembly linear. Longer code is taken to push enough.
constexpr size_t kMaxScannedBytes = 4096;

bool pushes_at_least(std::string_view code, int64_t queue, int64_t count) {
  if (code.size() > kMaxScannedBytes) return true;
  while (count > 0 && !code.empty()) {
    const auto [instruction, bytes] = piece_at(code);
    for (const isa::Field field : {isa::Field::kDst, isa::Field::kDst2}) {
      if (instruction && (*instruction)[field] == queue) --count;
    }
    code.remove_prefix(bytes.size());
  }
  return count <= 0;
}

}  // namespace

HighParts::Target HighParts::target_of(const Fixup& fixup, const Value& value, int64_t holder) {
  return {fixup.position.section, value.base, value.addend, holder};
}

void HighParts::add(const Draft& draft, const Fixup& fixup, const Value& value) {
  const uint64_t address = draft.address_of(fixup.position);
  Part& part = by_address_[{fixup.position.section, address}] = {&fixup, value, address};
  for (const int64_t holder : {fixup.instruction[isa::Field::kDst], kAnyRegister}) {
    by_target_.emplace(std::pair(target_of(fixup, value, holder), address), &part);
  }
}

HighParts::Part* HighParts::before(const Target& target, uint64_t address) const {
  auto found = by_target_.lower_bound({target, address});
  if (found == by_target_.begin() || (--found)->first.first != target) return nullptr;
  return found->second;
}

// The nearest that wrote the low part's register. t#n cannot come from one of the last n - 1
// pushes.
HighParts::Part* HighParts::in_register(const Fixup& low, const Value& value,
                                        std::string_view code) const {
  const int64_t source = low.instruction[isa::Field::kLeft];
  const int64_t holder = destination_read_by(source);
  const int64_t rank = source < kRegisters ? 1 : source % kQueueDepth + 1;
  const Target target = target_of(low, value, holder);
  Part* part = before(target, code.size());
  while (part != nullptr && rank > 1 &&
         !pushes_at_least(code.substr(part->address), holder, rank)) {
    part = before(target, part->address);
  }
  return part;
}

const HighParts::Part* HighParts::complete(const Draft& draft, const Fixup& low, const Value& value,
                                           std::string_view code) {
  const uint64_t address = draft.address_of(low.position);
  Part* part = in_register(low, value, code.substr(0, address));
  bool certain = part != nullptr && part->address + part->fixup->instruction.bytes == address;
  const std::optional<uint64_t> label = draft.address_in(low.position.section, value);
  if (part == nullptr && label) {
    const auto found = by_address_.find({low.position.section, *label});
    certain = found != by_address_.end();
    if (certain) part = &found->second;
  }
  const Target any = target_of(low, value, kAnyRegister);
  if (part == nullptr) part = before(any, address);
  if (part == nullptr) return nullptr;
  part->completed = true;
  if (!certain) last_inferred_[any] = std::max(last_inferred_[any], part->address);
  return part;
}

void HighParts::check_all_completed(std::vector<Problem>& problems) const {
  for (const auto& [where, part] : by_address_) {
    if (part.completed || problems.size() >= kMaxProblems) continue;
    const auto inferred = last_inferred_.find(target_of(*part.fixup, part.value, kAnyRegister));
    if (inferred == last_inferred_.end() || inferred->second < part.address) continue;
    problems.emplace_back(part.fixup->place,
                          "nothing completes this addtpc, and a later %tpcrel_lo may be meant to; "
                          "give each addtpc a label, and name that in its %tpcrel_lo");
  }
}

}  // namespace pto::as
