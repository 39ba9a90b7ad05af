#include "tb/sim/bounds_check.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sw/model/pe.hpp"
#include "tb/sim/report.hpp"

namespace pto::sim {
namespace {

using isa::Action;
using isa::Field;
using model::Pe;
using Kind = Tagged::Kind;

Tagged stack_pointer(const Region& stack, uint64_t value) {
  return {value, Kind::kPointer, &stack};
}

// The result of anything but a sum. What is made from a pointer may be another buffer's address.
Tagged computed(uint64_t value, Kind operands) {
  return {value, operands == Kind::kPointer ? Kind::kUntracked : operands};
}

// Plain data is named by the label at the end that the access has passed.
Region named(const Program& program, const Region& region, uint64_t address) {
  if (region.kind != RegionKind::kData) return region;
  const elf::Image::Symbol* label =
      program.image.symbol_at(address < region.begin ? region.begin : region.end - 1);
  if (label == nullptr) label = program.image.symbol_at(address);
  if (label == nullptr) return {region.kind, region.begin, region.end, "the program's data"};
  return {region.kind, label->address, label->address + label->size, label->name};
}

}  // namespace

struct BoundsCheck::Retired {
  const model::Step& step;
  const model::Registers& registers;
  const isa::FormInfo& form;
  Tags& tags;

  [[nodiscard]] unsigned operator[](Field field) const {
    return static_cast<unsigned>(step.instruction[field]);
  }

  [[nodiscard]] Tagged read(unsigned selector, uint64_t value) const {
    if (selector == 0) return {value, Kind::kConstant};
    const Tagged& tag = tags[selector];
    return tag.value == value ? tag : computed(value, std::max(tag.kind, Kind::kNumber));
  }
  [[nodiscard]] Tagged left() const { return read((*this)[Field::kLeft], step.left); }
  [[nodiscard]] Tagged third() const { return read((*this)[Field::kThird], step.third); }

  // What Dst or Dst2 has been given. Where both push to one queue, this is that of Dst2.
  [[nodiscard]] uint64_t result(unsigned selector) const {
    if (selector == Pe::kPushT) return registers.t[0];
    if (selector == Pe::kPushU) return registers.u[0];
    return selector < model::kGprCount ? registers.gpr[selector] : 0;
  }
};

std::unique_ptr<BoundsCheck> BoundsCheck::make(const Program& program, unsigned pes) {
  if (program.image.segments.empty()) return nullptr;
  return std::make_unique<BoundsCheck>(program, pes);
}

BoundsCheck::BoundsCheck(const Program& program, unsigned pes)
    : program_(program), map_(program, pes), provenance_(program, map_), tags_(pes) {
  // A host that has moved the stack has not said how large it is.
  if (program.stack != program.image.stack_pointer) return;
  for (unsigned pe = 0; pe < pes; ++pe) {
    tags_[pe][model::kSp] = stack_pointer(map_.stack(pe), map_.stack(pe).end);
  }
}

void BoundsCheck::retired(const model::Step& step, const model::Registers& registers) {
  const Retired retired{step, registers, info(step.instruction.form), tags_[step.pe]};
  if (step.op != isa::TileOp::kNone) follow_bundle(retired);
  const Action action = retired.form.action;
  if (retired.form.form_class == isa::FormClass::kAGU) return follow_access(retired);
  if (action == Action::kAtomic) return follow_atomic(retired);
  if (retired.form.form_class != isa::FormClass::kCommand) return follow_arithmetic(retired);

  // A command that has accessed nothing either never does, or has lost to a taken transfer.
  if (step.own_reads().empty() && step.own_writes().empty()) return;
  if (action != Action::kMemoryCopy && action != Action::kMemorySet) return follow_frame(retired);
  if (action == Action::kMemoryCopy) check(retired, false, right_of(retired), step.third);
  check(retired, true, retired.left(), step.third);
}

void BoundsCheck::follow_bundle(const Retired& retired) {
  const model::Step& step = retired.step;
  // The base register still has its value, unless it is one that a frame instruction has loaded.
  const Tagged& tag = retired.tags[step.bundle_base];
  const bool known = step.bundle_base != 0 && step.bundle_base < model::kGprCount &&
                     retired.registers.gpr[step.bundle_base] == tag.value;
  const Tagged base = known ? tag : Tagged{};

  // Without a base in the data, the indices of a gather or scatter are addresses.
  const bool indexed = info(step.op).schema != isa::VectorSchema::kNone;
  if (indexed && base.region == nullptr && !map_.at(base.value).holds_data()) return;
  provenance_.check({step.pe, step.bundle_pc, true, !indexed}, base,
                    std::span(step.writes).first(step.bundle_writes));
  provenance_.check({step.pe, step.bundle_pc, false, !indexed}, base,
                    std::span(step.reads).first(step.bundle_reads));
}

void BoundsCheck::follow_arithmetic(const Retired& retired) {
  const unsigned destination = retired[Field::kDst];
  const unsigned second = retired[Field::kDst2];
  if (destination == 0 && second == 0) return;
  const uint64_t value = retired.result(destination);
  const Tagged tag = result_of(retired, value);
  write(retired, destination, tag.value == value ? tag : computed(value, tag.kind));
  if (second != 0) write(retired, second, computed(retired.result(second), tag.kind));
}

Tagged BoundsCheck::result_of(const Retired& retired, uint64_t value) {
  const model::Step& step = retired.step;
  const Action action = retired.form.action;
  const Tagged left = retired.left();
  if ((action == Action::kAdd || action == Action::kSub) && step.instruction.has(Field::kImm)) {
    const Region& stack = map_.stack(step.pe);
    if (left.value == stack.end && value > stack.end) return {value, Kind::kUntracked};  // a heap
    if (retired.form.scale == 0) return provenance_.add_immediate(step.pc, left, value);
    return {value, provenance_.immediate(step.pc, value).kind};  // a high part is no address yet
  }
  const Tagged right = right_of(retired);
  const Kind operands = std::max(left.kind, right.kind);
  const uint64_t product = left.value * right.value;
  switch (action) {
    case Action::kAdd:
      return provenance_.sum(step.pc, left, right);
    case Action::kSub:
      return provenance_.difference(step.pc, left, right);
    case Action::kMulAdd:
      return provenance_.sum(step.pc, retired.third(), computed(product, operands));
    case Action::kMulSub:
      return provenance_.sum(step.pc, retired.third(), computed(-product, operands));
    case Action::kSelect:
    case Action::kMin:
    case Action::kMax:
      // The end of one buffer may equal the start of the next.
      if (left.value == right.value && left.region != right.region) break;
      if (operands == Kind::kNumber) break;
      return value == left.value ? left : right;
    default:
      break;
  }
  return computed(value, operands);
}

void BoundsCheck::follow_access(const Retired& retired) {
  const model::Step& step = retired.step;
  const isa::FormInfo& form = retired.form;
  const Tagged left = retired.left();
  const Tagged sum = step.instruction.has(Field::kImm)
                         ? provenance_.add_immediate(step.pc, left, step.left + step.right)
                         : provenance_.sum(step.pc, left, right_of(retired));
  if (form.action == Action::kPrefetch) return write(retired, retired[Field::kDst], sum);

  const bool loads = form.action == Action::kLoad || form.action == Action::kLoadPair;
  const uint64_t size = uint64_t{1} << form.size_log2;
  const auto transfer = [&](const Tagged& address, Field data) {
    check(retired, !loads, address, size);
    const unsigned selector = retired[data];
    if (loads) {
      write(retired, selector, provenance_.load({address.value, size}, retired.result(selector)));
    } else {
      provenance_.store(address.value, retired.tags[selector]);
    }
  };
  Tagged address = form.update == isa::Update::kPost ? left : sum;
  transfer(address, loads ? Field::kDst : Field::kThird);
  if (form.action == Action::kLoadPair || form.action == Action::kStorePair) {
    // A pair may load two scalars that are symbols of their own.
    address.value += size;
    if (const Region* own = address.region;
        own && own->kind == RegionKind::kBuffer && !own->is_array) {
      address = {address.value};
    }
    transfer(address, loads ? Field::kDst2 : Field::kFourth);
  }
  if (form.update != isa::Update::kNone) write(retired, retired[Field::kDst2], sum);
}

void BoundsCheck::follow_atomic(const Retired& retired) {
  const auto written = retired.step.own_writes();
  const isa::AtomicOp op = retired.form.atomic_op;
  if (op == isa::AtomicOp::kCopy) check(retired, false, retired.left(), written[0].size);
  if (op != isa::AtomicOp::kCopy && op != isa::AtomicOp::kConditional) {
    check(retired, !written.empty(), retired.left(), uint64_t{1} << retired.form.size_log2);
  } else if (!written.empty()) {
    check(retired, true, right_of(retired), written[0].size);
  }
  write(retired, retired[Field::kDst], {});
}

// The slots run down from the caller's sp, for the registers from the first, round from 23 to 2.
void BoundsCheck::follow_frame(const Retired& retired) {
  constexpr unsigned kFirstSaved = 2;
  const model::Step& step = retired.step;
  const bool enters = retired.form.action == Action::kFrameEnter;
  const auto slots = enters ? step.own_writes() : step.own_reads();
  Tagged sp = retired.left();
  provenance_.check({step.pe, step.pc, enters}, sp, slots);
  unsigned gpr = retired[Field::kFirstReg];
  for (const model::ByteRange& slot : slots) {
    if (enters) {
      provenance_.store(slot.address, retired.tags[gpr]);
    } else {
      retired.tags[gpr] = provenance_.load(slot, retired.registers.gpr[gpr]);
    }
    gpr = gpr + 1 == model::kGprCount ? kFirstSaved : gpr + 1;
  }
  sp.value = retired.registers.gpr[model::kSp];
  retired.tags[model::kSp] = sp;
}

void BoundsCheck::check(const Retired& retired, bool writes, const Tagged& address,
                        uint64_t bytes) {
  const model::ByteRange range{address.value, bytes};
  provenance_.check({retired.step.pe, retired.step.pc, writes}, address, {&range, 1});
}

Tagged BoundsCheck::right_of(const Retired& retired) {
  const model::Step& step = retired.step;
  if (step.instruction.has(Field::kImm)) return provenance_.immediate(step.pc, step.right);
  const unsigned selector = retired[Field::kRight];
  if (selector == 0) return {step.right, Kind::kConstant};

  // The operand differs from its register if it is shifted, negated or extended.
  const Tagged& tag = retired.tags[selector];
  return tag.value == step.right ? tag : computed(step.right, tag.kind);
}

// A program may move sp to a stack of its own, and back.
void BoundsCheck::write(const Retired& retired, unsigned selector, Tagged tag) {
  Tags& tags = retired.tags;
  if (selector == model::kSp) {
    const Region& stack = map_.stack(retired.step.pe);
    if (tag.region == nullptr && tag.value > stack.begin && tag.value <= stack.end) {
      tag = stack_pointer(stack, tag.value);
    } else if (tag.region == &stack && tag.value > stack.end) {
      tag = {tag.value, Kind::kUntracked};
    }
  }
  if (selector == Pe::kPushT || selector == Pe::kPushU) {
    const auto queue = std::span(tags).subspan(selector == Pe::kPushT ? Pe::kFirstT : Pe::kFirstU,
                                               model::kQueueDepth);
    std::shift_right(queue.begin(), queue.end(), 1);
    queue.front() = tag;
  } else if (selector != 0 && selector < model::kGprCount) {
    tags[selector] = tag;
  }
}

void BoundsCheck::conclude(Outcome& outcome) const {
  if (outcome.status == Status::kInterrupted) return;
  const std::optional<Violation>& violation = provenance_.violation();
  if (!violation) return;
  const Access& access = violation->access;
  const Region buffer = named(program_, *violation->region, access.bytes.address);
  const Overrun& overrun = outcome.overrun.emplace(Overrun{
      buffer.name, access.pc, tags_.size() > 1 ? std::optional(access.pe) : std::nullopt,
      access.writes, static_cast<int64_t>(access.bytes.address - buffer.begin), access.bytes.size});
  outcome.status = Status::kFault;
  outcome.fault = {};
  outcome.fault.pc = overrun.pc;
  if (overrun.pe) outcome.fault.pe = static_cast<uint8_t>(*overrun.pe);
  outcome.bundle_pc.reset();
  outcome.suspect.reset();
  outcome.report = describe_overrun(program_, overrun, {buffer.begin, buffer.end - buffer.begin});
}

}  // namespace pto::sim
