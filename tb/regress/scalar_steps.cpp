// Random scalar bundles: arithmetic, memory accesses, atomics, calls and system registers.

#include <fmt/format.h>

#include <algorithm>

#include "sw/asm/disassemble.hpp"
#include "tb/regress/instructions.hpp"
#include "tb/regress/program_builder.hpp"
#include "tb/regress/steps.hpp"
#include "tb/sim/program.hpp"

namespace pto::regress {
namespace {

using isa::Action;
using isa::Field;
using isa::Form;

constexpr unsigned kA0 = 2;
constexpr unsigned kA1 = 3;
constexpr unsigned kA2 = 4;
constexpr unsigned kRa = 10;

// One scalar bundle.
class ScalarCode {
 public:
  explicit ScalarCode(ProgramBuilder& program, std::string_view start = kScalarBundle)
      : program_(program), text_(start) {}

  void set(unsigned gpr, uint64_t value, std::string_view symbol = {}) {
    text_ += set_register(gpr, value, symbol);
  }

  // With destinations that leave sp and the loop counters alone.
  isa::Instruction draw(Form form, std::vector<isa::FieldValue> given = {}) {
    for (const Field field : {Field::kDst, Field::kDst2}) {
      unsigned gpr = 1;
      while (gpr == 1 || gpr == kRa || (gpr > kLastScratch && gpr < 24)) gpr = program_.below(32);
      given.push_back({field, gpr});
    }
    return random_instruction(program_, form, given);
  }

  void add(const isa::Instruction& instruction, const as::Names& names = {}) {
    text_ += fmt::format("  {}\n", as::to_text(instruction, names));
  }

  // Its sources get these values as a rule, and otherwise are whatever earlier code has left.
  void compute(Form form, std::vector<isa::FieldValue> given, const Values& values) {
    unsigned gpr = kA0 + program_.below(kLastScratch - kA2 + 1);
    for (const Field field : {Field::kLeft, Field::kRight, Field::kThird}) {
      if (isa::placement(form, field) == nullptr || program_.one_in(4)) continue;
      set(gpr, values());
      given.push_back({field, gpr++});
    }
    add(draw(form, given));
  }

  // Any load or store of the address `symbol` + `offset`, rounded down to its size and then moved.
  void access(std::string_view symbol, uint64_t offset, unsigned moved = 0) {
    const isa::FormInfo& form = program_.row<Form>([&](const auto& row) {
      return row.action >= Action::kLoad && row.action <= Action::kStorePair &&
             (row.base == isa::Base::kRegister || (!symbol.empty() && moved == 0));
    });
    if (form.base != isa::Base::kRegister) {
      return add(draw(form.id), {.immediate = fmt::format("{} + {}", symbol, offset / 8 * 8)});
    }
    const isa::Instruction instruction = draw(form.id, {{Field::kLeft, kA0}, {Field::kRight, kA1}});
    auto step = static_cast<uint64_t>(instruction[Field::kImm]);
    if (instruction.has(Field::kRight)) {
      step = program_.below(1000);
      set(kA1, step);
      if (instruction.modifier() == isa::Modifier::kNeg) step = -step;
    }
    step <<= instruction[Field::kShift] + form.scale;
    const uint64_t address = (offset >> form.size_log2 << form.size_log2) + moved;
    set(kA0, form.update == isa::Update::kPost ? address : address - step, symbol);
    add(instruction);
  }

  void atomic(const isa::FormInfo& form, unsigned offset) {
    const unsigned aligned = offset >> form.size_log2 << form.size_log2;
    const bool copies = form.atomic_op == isa::AtomicOp::kCopy;
    set(kA0, copies ? offset : aligned, "arena");
    if (copies) {
      set(kA1, offset - std::min(offset, program_.below(128)), "arena");
    } else if (program_.one_in(2)) {
      text_ += fmt::format("  l{}i [a0, 0], ->a1\n", "bhwd"[form.size_log2]);
    } else {
      set(kA1, corner_case_word(program_));
    }
    const bool swapped = form.atomic_op == isa::AtomicOp::kConditional;
    add(draw(form.id, {{Field::kLeft, swapped ? kA1 : kA0}, {Field::kRight, swapped ? kA0 : kA1}}));
  }

  void finish(std::string_view more = {}) { program_.append(text_.append(more)); }

 private:
  ProgramBuilder& program_;
  std::string text_;
};

unsigned near_focus(ProgramBuilder& program) {
  if (program.one_in(8)) return program.below(kArenaBytes);
  const unsigned distance = program.scaled(256) - 1;
  return program.one_in(2) ? program.focus - std::min(program.focus, distance)
                           : std::min(program.focus + distance, kArenaBytes - 1);
}

}  // namespace

void fill_queues(ProgramBuilder& program) {
  program.append(std::string(kScalarBundle) + ".rept 4\n  c.movi 1, ->t\n  c.movi 2, ->u\n.endr\n");
}

void arithmetic_step(ProgramBuilder& program) {
  const auto computes = [](const isa::FormInfo& row) {
    return (row.action >= Action::kAdd && row.action <= Action::kCompare) ||
           row.action == Action::kPrefetch;
  };
  ScalarCode code(program);
  for (unsigned count = program.up_to(3); count > 0; --count) {
    code.compute(program.row<Form>(computes).id, {}, [&] { return corner_case_word(program); });
  }
  code.finish();
}

void float_step(ProgramBuilder& program) {
  const isa::FormInfo& form =
      program.row<Form>([](const auto& row) { return row.action == Action::kFloat; });
  const bool narrow = program.one_in(2);
  const isa::FloatOpInfo& op = info(form.float_op);
  ScalarCode code(program, program.one_in(2) ? kScalarBundle : "C.BSTART.FP FALL\n");
  code.compute(form.id, {{Field::kSrcType, narrow ? 1 : 0}},
               any_values(program, narrow ? op.narrow : op.wide));
  code.finish();
}

void access_step(ProgramBuilder& program) {
  ScalarCode code(program);
  for (unsigned count = program.up_to(2); count > 0; --count) {
    code.access("arena", near_focus(program));
  }
  code.finish();
}

// Between a reservation and its use, a store may come that takes it away.
void atomic_step(ProgramBuilder& program) {
  const unsigned offset = near_focus(program);
  const auto add = [&](auto wanted) {
    ScalarCode code(program);
    code.atomic(program.row<Form>([&](const auto& row) {
      return row.action == Action::kAtomic && wanted(row.atomic_op);
    }),
                offset);
    code.finish();
  };
  if (!program.one_in(3)) return add([](isa::AtomicOp) { return true; });
  add([](isa::AtomicOp op) { return op == isa::AtomicOp::kReserve; });
  if (program.one_in(2)) program.pick({store_step, access_step})(program);
  add([](isa::AtomicOp op) { return op == isa::AtomicOp::kConditional; });
}

// The MCOPY or MSET sometimes follows a tile store, and then commits it.
void block_step(ProgramBuilder& program) {
  const bool copies = program.one_in(2);
  const unsigned bytes = program.below(64);
  const unsigned near = near_focus(program);
  const unsigned far = (near + bytes + program.scaled(kArenaBytes / 2) - 1) % kArenaBytes;
  const bool inwards = program.one_in(2);
  ScalarCode code(program);
  code.set(kLastScratch - 2, inwards ? near : far, "arena");
  code.set(kLastScratch - 1, inwards ? far : near, "arena");
  code.set(kLastScratch, bytes);
  code.finish();
  if (program.one_in(2)) store_step(program);
  ScalarCode command(program, "");
  command.add(command.draw(copies ? Form::kMCOPY : Form::kMSET, {{Field::kLeft, kLastScratch - 2},
                                                                 {Field::kRight, kLastScratch - 1},
                                                                 {Field::kThird, kLastScratch}}));
  command.finish();
}

// A function in line, which saves registers, changes some and returns in one of three ways.
void call_step(ProgramBuilder& program) {
  constexpr unsigned kFrameBytes = 8 * 24;
  const unsigned last = kA0 + program.below(22);
  const std::string frame =
      fmt::format("[ra ~ r{}], sp!, {}", last, kFrameBytes + 8 * program.below(8));
  ScalarCode code(program, fmt::format("BSTART.CALL 2f, 1f, ->ra\n1: C.BSTART DIRECT, 3f\n"
                                       "2: FENTRY {}\n{}",
                                       frame, kScalarBundle));
  const unsigned changed = kA0 + program.below(kRa - kA0);
  code.set(changed, corner_case_word(program));
  const char* const way = program.pick({"FRET.STK", "FRET.RA", "FEXIT"});
  code.finish(fmt::format("{} {}\nC.BSTART.STD RET\nC.BSTOP\n3:\n", way, frame));
}

// CORE_STATE holds the flags of the bundles in flight, and the scalar rounding mode. The counters
// are left alone, so that what a program does never depends on its timing.
void system_step(ProgramBuilder& program) {
  ScalarCode code(program, "C.BSTART.SYS FALL\n");
  const bool has_registers = program.config().system_registers != 0;
  if (!has_registers || program.one_in(3)) {
    const auto harmless = [](const auto& row) {
      return row.action == Action::kFence || row.action == Action::kAdvise;
    };
    code.add(code.draw(program.row<Form>(harmless).id));
    return code.finish();
  }
  const auto deterministic = [](const auto& row) { return !row.basic || row.name == "THREAD_ID"; };
  const auto& ssr = program.one_in(2) ? info(isa::ReadableSsr::kCORE_STATE)
                                      : program.row<isa::ReadableSsr>(deterministic);
  const bool writes = ssr.writable && program.one_in(2);
  if (writes) code.set(kA0, program.word());
  const Form form = writes ? program.pick({Form::kSSRSET, Form::kSSRSWAP, Form::kHL_SSRSET})
                           : program.pick({Form::kSSRGET, Form::kHL_SSRGET});
  code.add(code.draw(form, {{Field::kLeft, kA0}, {Field::kImm, isa::code(ssr.id)}}));
  if (program.one_in(4)) code.add(code.draw(Form::kLSRGET, {{Field::kImm, program.pick({0, 2})}}));
  code.finish();
}

void bad_address_access_step(ProgramBuilder& program) {
  ScalarCode code(program);
  if (program.one_in(2)) {
    code.access("arena", near_focus(program), 1);
  } else {
    constexpr uint64_t kEnd = sim::kDefaultMemoryBytes;
    code.access("", program.pick<uint64_t>({kEnd - 1, kEnd, uint64_t{1} << 32, program.word()}));
  }
  code.finish();
}

void arbitrary_instruction_step(ProgramBuilder& program) {
  // The action is drawn first, or nearly all would be loads and stores.
  const auto may_fault = [](const auto& row) {
    return (row.id < Action::kAdd || row.id > Action::kCompare) && row.id != Action::kJump;
  };
  const Action action = program.row<Action>(may_fault).id;
  const Form form = program.row<Form>([&](const auto& row) { return row.action == action; }).id;
  ScalarCode code(program, program.pick<std::string_view>({kScalarBundle, "C.BSTART.SYS FALL\n"}));
  if (program.one_in(2)) code.set(kA0, corner_case_word(program));
  std::vector<isa::FieldValue> given;
  if (program.one_in(2)) given = {{Field::kImm, program.below(4)}};
  code.add(code.draw(form, given));
  code.finish();
}

}  // namespace pto::regress
