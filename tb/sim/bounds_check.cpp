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

constexpr uint64_t kWordBytes = 8;

Tagged stack_pointer(const Region& stack, uint64_t value) {
  return {value, Kind::kComputed, {&stack, Root::kStackPointer}};
}

// A scaled value is never the distance between two symbols.
Tagged scaled(uint64_t value, Kind kind) {
  return {
      .value = value, .kind = std::max(kind, Kind::kComputed), .is_index = kind != Kind::kConstant};
}

Tagged product(const Tagged& left, const Tagged& right) {
  const auto negates = [](const Tagged& factor) {
    return factor.kind != Kind::kInput && static_cast<int64_t>(factor.value) < 0;
  };
  return scaled(left.value * right.value, negates(left) || negates(right)
                                              ? Kind::kComputed
                                              : std::max(left.kind, right.kind));
}

// For a value that is stepped in place. It is no counter if it is an address or a high part.
bool may_be_counter(const Tagged& before, const Tagged& after) {
  constexpr uint64_t kHighPartUnit = 4096;
  return before.root.region == nullptr && after.root.region == nullptr &&
         (before.value == 0 || before.value % kHighPartUnit != 0);
}

// All of the data is named by the label at the end that the access has passed.
Region named(const Program& program, const Region& region, uint64_t address) {
  if (region.kind != RegionKind::kData) return region;
  const elf::Image::Symbol* label =
      program.image.symbol_at(address < region.begin ? region.begin : region.end - 1);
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
    return tags[selector].value == value ? tags[selector] : Tagged{value};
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
    : program_(program), map_(program, pes), provenance_(map_), tags_(pes) {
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
  Tagged base = known ? tag : Tagged{};

  // Without a base in the data, the indices of a gather or scatter are addresses.
  const bool indexed = info(step.op).schema != isa::VectorSchema::kNone;
  if (indexed && base.root.region == nullptr && !map_.at(base.value).holds_data()) return;
  if (indexed) base.kind = Kind::kInput;
  provenance_.check({step.pe, step.bundle_pc, true}, base,
                    std::span(step.writes).first(step.bundle_writes));
  provenance_.check({step.pe, step.bundle_pc, false}, base,
                    std::span(step.reads).first(step.bundle_reads));
}

void BoundsCheck::follow_arithmetic(const Retired& retired) {
  const model::Step& step = retired.step;
  const unsigned destination = retired[Field::kDst];
  const unsigned second = retired[Field::kDst2];
  if (destination == 0 && second == 0) return;
  const uint64_t value = retired.result(destination);
  const Tagged left = retired.left();
  const Tagged right = right_of(retired);
  const Kind kind = std::max(left.kind, right.kind);
  Tagged tag{value};
  switch (retired.form.action) {
    case Action::kAdd:
    case Action::kSub:
      if (retired.form.scale != 0 && step.instruction.has(Field::kImm)) {
        tag.kind = Kind::kConstant;  // a high part, which is not yet in its symbol
        break;
      }
      tag = retired.form.action == Action::kAdd
                ? provenance_.advance(step.pe, step.pc, left, right)
                : provenance_.difference(step.pe, step.pc, left, right);
      if (destination == retired[Field::kLeft] && may_be_counter(left, tag)) {
        tag.kind = std::max(tag.kind, Kind::kComputed);
      }
      break;
    case Action::kMulAdd:
      tag = provenance_.sum(step.pc, retired.third(), product(left, right));
      break;
    case Action::kMulSub:
      tag = provenance_.sum(step.pc, retired.third(),
                            scaled(-(left.value * right.value), std::min(kind, Kind::kComputed)));
      break;
    case Action::kShiftLeft:
      tag = scaled(value, kind);
      break;
    case Action::kSelect:
    case Action::kMin:
    case Action::kMax:
      tag = value == left.value ? left : right;
      break;
    case Action::kAnd:
    case Action::kOr:
    case Action::kXor:
      if (kind == Kind::kConstant) tag.kind = kind;
      break;
    default:
      break;
  }
  write(retired, destination, tag.value == value ? tag : Tagged{value});
  write(retired, second, {});
}

void BoundsCheck::follow_access(const Retired& retired) {
  const model::Step& step = retired.step;
  const isa::FormInfo& form = retired.form;
  const Tagged left = retired.left();
  const Tagged right = right_of(retired);
  const bool updates = form.update != isa::Update::kNone;
  const Tagged sum = updates ? provenance_.advance(step.pe, step.pc, left, right)
                             : provenance_.sum(step.pc, left, right);
  if (form.action == Action::kPrefetch) return write(retired, retired[Field::kDst], sum);

  const bool loads = form.action == Action::kLoad || form.action == Action::kLoadPair;
  const uint64_t size = uint64_t{1} << form.size_log2;
  const auto transfer = [&](const Tagged& address, Field data) {
    check(retired, !loads, address, size);
    const unsigned selector = retired[data];
    if (loads) {
      write(retired, selector, load(step.pc, address.value, retired.result(selector)));
    } else if (size == kWordBytes) {
      store(address.value, selector == 0 ? Tagged{} : retired.tags[selector]);
    }
  };
  const Tagged& address = form.update == isa::Update::kPost ? left : sum;
  transfer(address, loads ? Field::kDst : Field::kThird);
  if (form.action == Action::kLoadPair || form.action == Action::kStorePair) {
    transfer(provenance_.sum(step.pc, address, {size, Kind::kConstant}),
             loads ? Field::kDst2 : Field::kFourth);
  }
  if (updates) write(retired, retired[Field::kDst2], sum);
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
      store(slot.address, retired.tags[gpr]);
    } else {
      retired.tags[gpr] = load(step.pc, slot.address, retired.registers.gpr[gpr]);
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
  if (step.instruction.has(Field::kImm)) {
    const bool may_be_address = retired.form.action == Action::kAdd && retired.form.scale == 0;
    return may_be_address ? provenance_.constant(step.pc, step.right)
                          : Tagged{step.right, Kind::kConstant};
  }
  const unsigned selector = retired[Field::kRight];
  if (selector == 0 || retired[Field::kShift] + retired.form.scale == 0) {
    return retired.read(selector, step.right);
  }
  const bool negated = step.instruction.modifier() == isa::Modifier::kNeg;
  return scaled(step.right, negated ? Kind::kComputed : retired.tags[selector].kind);
}

Tagged BoundsCheck::load(uint64_t pc, uint64_t address, uint64_t value) {
  const auto found = stored_.find(address);
  if (found != stored_.end() && found->second.value == value) return found->second;
  return provenance_.loaded(pc, address, value);
}

void BoundsCheck::store(uint64_t address, const Tagged& word) {
  if (word.root.region != nullptr) {
    stored_[address] = word;
  } else {
    stored_.erase(address);
  }
}

// A program may move sp to a stack of its own, and back.
void BoundsCheck::write(const Retired& retired, unsigned selector, Tagged tag) {
  Tags& tags = retired.tags;
  if (selector == model::kSp) {
    const Region& stack = map_.stack(retired.step.pe);
    if (tag.root.region == nullptr && tag.value > stack.begin && tag.value <= stack.end) {
      tag = stack_pointer(stack, tag.value);
    } else if (tag.root.pc == Root::kStackPointer && tag.value > tag.root.region->end) {
      tag = {tag.value};
    }
    tag.kind = Kind::kComputed;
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
  const std::optional<Violation> violation = provenance_.final_violation();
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
