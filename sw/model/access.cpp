// The scalar core's use of memory: loads and stores, stack frames, MCOPY and MSET.
#include <bit>
#include <cstring>

#include "sw/model/bits.hpp"
#include "sw/model/execute.hpp"

namespace pto::model {
namespace {

constexpr unsigned kWordBytes = 8;
constexpr uint64_t kMaxSetBytes = 63;
constexpr unsigned kFirstFrameRegister = 2;
constexpr unsigned kFrameRegisters = kGprCount - kFirstFrameRegister;

// ProbeDataAccess
void check_range(const Pe& pe, uint64_t address, uint64_t size) {
  require(address <= pe.memory.size() && size <= pe.memory.size() - address,
          Rule::kAccessOutOfRange, address);
}

void check_aligned(const Pe& pe, uint64_t address, unsigned size) {
  require(address % size == 0, Rule::kAccessMisaligned, address);
  check_range(pe, address, size);
}

uint64_t load(const Pe& pe, uint64_t address, unsigned size) {
  uint64_t value = 0;
  std::memcpy(&value, &pe.memory[address], size);
  return value;
}

void store(Pe& pe, uint64_t address, unsigned size, uint64_t value) {
  std::memcpy(&pe.memory[address], &value, size);
  std::vector<ByteRange>& writes = pe.step.writes;
  if (pe.step.own_writes().empty() || writes.back().address + writes.back().size != address) {
    writes.push_back({.address = address});
  }
  writes.back().size += size;
}

}  // namespace

// ExecuteDecodedAGUForm
void execute_access(Pe& pe, const Operation& operation) {
  const isa::FormInfo& form = operation.form;
  const uint64_t updated = operation.left + operation.right;
  if (form.action == Action::kPrefetch) return pe.write(operation[Field::kDst], updated);

  const uint64_t address = form.update == isa::Update::kPost ? operation.left : updated;
  const unsigned size = 1U << form.size_log2;
  const bool pair = form.action == Action::kLoadPair || form.action == Action::kStorePair;
  check_aligned(pe, address, size);
  if (pair) check_aligned(pe, address + size, size);

  if (form.action == Action::kLoad || form.action == Action::kLoadPair) {
    const auto extended = [&](uint64_t from) {
      const uint64_t value = load(pe, from, size);
      return form.is_signed ? static_cast<uint64_t>(sign_extend(value, 8 * size)) : value;
    };
    pe.write(operation[Field::kDst], extended(address));
    if (pair) pe.write(operation[Field::kDst2], extended(address + size));
  } else {
    store(pe, address, size, operation.third);
    if (pair) store(pe, address + size, size, pe.read(operation[Field::kFourth]));
  }
  if (form.update != isa::Update::kNone) pe.write(operation[Field::kDst2], updated);
}

// ExecuteFrameTemplate. The registers run from the first to the last, round from 23 to 2, and their
// slots run down from the caller's sp.
void execute_frame(Pe& pe, const Operation& operation) {
  const Action action = operation.form.action;
  const bool enter = action == Action::kFrameEnter;
  const uint64_t size = operation.right;
  const unsigned first = operation[Field::kFirstReg];
  const unsigned count =
      (operation[Field::kLastReg] + kFrameRegisters - first) % kFrameRegisters + 1;
  require(size >= count * kWordBytes, Rule::kFrameSize, size);
  if (action == Action::kFrameReturn) pe.step.next_pc = checked_target(pe.return_address);

  const uint64_t caller_sp = enter ? operation.left : operation.left + size;
  pe.write(kSp, enter ? caller_sp - size : caller_sp);
  for (unsigned slot = 0; slot < count; ++slot) {
    const unsigned gpr =
        (first - kFirstFrameRegister + slot) % kFrameRegisters + kFirstFrameRegister;
    const uint64_t address = caller_sp - (slot + 1) * kWordBytes;
    check_aligned(pe, address, kWordBytes);
    if (enter) {
      store(pe, address, kWordBytes, pe.read(gpr));
      continue;
    }
    const uint64_t value = load(pe, address, kWordBytes);
    if (action == Action::kFrameReturnStack && slot == 0) pe.step.next_pc = checked_target(value);
    pe.write(gpr, value);
    if (gpr == kRa) pe.set_return_address(value);
  }
}

// ExecuteMemoryCopyTemplate
void execute_memory_copy(Pe& pe, const Operation& operation) {
  const uint64_t to = operation.left;
  const uint64_t from = operation.right;
  const uint64_t length = operation.third;
  require(to + length >= to && from + length >= from, Rule::kCopyWraps, length);
  require(to >= from + length || from >= to + length, Rule::kCopyOverlaps, length);
  for (uint64_t done = 0; done < length;) {
    const auto size =
        static_cast<unsigned>(std::bit_floor(std::min<uint64_t>(length - done, kWordBytes)));
    check_range(pe, from + done, size);
    check_range(pe, to + done, size);
    store(pe, to + done, size, load(pe, from + done, size));
    done += size;
  }
}

// ExecuteBoundedMemorySet
void execute_memory_set(Pe& pe, const Operation& operation) {
  const uint64_t length = operation.third;
  require(length <= kMaxSetBytes, Rule::kSetLength, length);
  if (length != 0) check_range(pe, operation.left, length);
  for (uint64_t done = 0; done < length; ++done)
    store(pe, operation.left + done, 1, operation.right);
}

}  // namespace pto::model
