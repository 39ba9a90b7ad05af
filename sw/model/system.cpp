// The system registers, and the open bundle's state as LSRGET shows it.
#include <array>
#include <utility>

#include "sw/base/bits.hpp"
#include "sw/model/execute.hpp"

namespace pto::model {
namespace {

using isa::Rounding;
using Register = isa::ReadableSsr;

// In CORE_STATE.
constexpr unsigned kFlagsBit = 32;
constexpr unsigned kFlagBits = 5;
constexpr unsigned kRoundingBit = kFlagsBit + kFlagBits;

// ReadSystemRegister
uint64_t read_register(Pe& pe, Register id) {
  switch (id) {
    case Register::kTHREAD_ID:
      return pe.thread_id;
    case Register::kTIME:
    case Register::kCYCLE:
      return std::exchange(pe.next_cycle, std::nullopt).value_or(pe.instructions);
    case Register::kCORE_STATE:
      return (pe.system[id] & ~(ones(kFlagBits) << kFlagsBit)) | uint64_t{pe.flags} << kFlagsBit;
    default:
      return info(id).writable ? pe.system[id] : info(id).fixed;
  }
}

// PackCurrentBARGControlWord, in which falling through counts as a transfer that is taken.
uint64_t control_word(const Bundle& bundle) {
  uint64_t word = info(bundle.kind).shown;
  if (info(bundle.kind).targets) {
    word |= uint64_t{info(bundle.branch).shown} << 4;
    if (bundle.taken || bundle.branch == isa::Branch::kFALL) word |= 1U << 7;
  }
  unsigned bit = 8;
  for (const bool set :
       {bundle.atomic, bundle.acquire, bundle.release, bundle.far, bundle.reduce}) {
    word |= static_cast<uint64_t>(set) << bit++;
  }
  return word;
}

}  // namespace

// ScalarFPActiveRoundingMode
Rounding active_rounding(const Pe& pe) {
  constexpr std::array kModes{Rounding::kRNE, Rounding::kRTM, Rounding::kRTP, Rounding::kRTZ};
  const auto state = pe.system.find(Register::kCORE_STATE);
  const uint64_t mode = state == pe.system.end() ? 0 : field(state->second, kRoundingBit, 3);
  return mode < kModes.size() ? kModes[mode] : Rounding::kRNE;
}

void execute_system_register(Pe& pe, const Operation& operation) {
  const uint64_t address = operation.right;
  const bool writing = operation.form.action == Action::kWriteSystem;
  const auto id = isa::from_code<Register>(address);
  require(pe.scalar.system_registers || (id && info(*id).basic && !writing),
          Rule::kSystemRegistersLeftOut);
  if (!id) halt({.rule = Rule::kSystemRegisterNotImplemented, .value = address});
  require(!writing || info(*id).writable, Rule::kSystemRegisterReadOnly, address);

  pe.write(operation[Field::kDst], read_register(pe, *id));
  if (!writing) return;
  pe.system[*id] = operation.left;
  if (id == Register::kCORE_STATE) {
    pe.flags = static_cast<Flags>(field(operation.left, kFlagsBit, kFlagBits));
  }
}

// ExecuteLocalStateRegisterGet
void execute_read_bundle(Pe& pe, const Operation& operation) {
  using isa::BundleWord;
  require(pe.scalar.system_registers, Rule::kSystemRegistersLeftOut);
  const auto word = isa::from_code<BundleWord>(operation.right);
  if (!pe.bundle || !word || (word == BundleWord::kTarget && !info(pe.bundle->kind).targets)) {
    halt({.rule = Rule::kBundleWordMissing, .value = operation.right});
  }
  uint64_t value = control_word(*pe.bundle);
  if (word == BundleWord::kStart) value = pe.bundle->pc;
  if (word == BundleWord::kTarget) value = pe.bundle->target;
  pe.write(operation[Field::kDst], value);
}

}  // namespace pto::model
