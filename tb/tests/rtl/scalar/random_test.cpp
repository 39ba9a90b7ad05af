// Random instructions, in lockstep: the RTL and the model must agree on each of them, and on the
// rule that ends the program.

#include <bit>
#include <set>

#include "tb/regress/instructions.hpp"
#include "tb/regress/steps.hpp"
#include "tb/tests/support/kernel.hpp"

namespace pto {
namespace {

using isa::Action;
using isa::Field;
using isa::Form;

constexpr uint64_t kEntry = 0x1000;
constexpr uint64_t kData = 0x3000;
constexpr uint64_t kMemoryBytes = 0x4000;

// Writes bytes and not text, since these instructions need make no sense.
class Writer : public regress::Random {
 public:
  explicit Writer(uint64_t seed) : Random(seed) {
    program_.memory.resize(kMemoryBytes);
    program_.entry = kEntry;
    program_.stack = kMemoryBytes - 0x400;
    for (uint64_t address = kData; address < kMemoryBytes; address += 8) {
      const uint64_t value = regress::corner_case_word(*this);
      std::memcpy(&program_.memory[address], &value, sizeof value);
    }
  }

  void add(Form form, const std::vector<isa::FieldValue>& given = {}) {
    const isa::Instruction instruction = random_instruction(*this, form, given);
    std::memcpy(&program_.memory[pc_], &instruction.word, instruction.bytes);
    pc_ += instruction.bytes;
  }

  void load_awkward(int64_t destination) {
    add(Form::kLDI, {{Field::kDst, destination},
                     {Field::kLeft, 0},
                     {Field::kImm, int64_t{kData / 8} + below(512)}});
  }

  sim::Program finish() {
    add(Form::kC_BSTART_SYS);
    add(Form::kEBREAK, {{Field::kImm, 0}});
    return program_;
  }

 private:
  sim::Program program_;
  uint64_t pc_ = kEntry;
};

template <typename Filter>
std::vector<Form> forms_where(Filter filter) {
  std::vector<Form> forms;
  for (const isa::FormInfo& row : isa::rows<Form>()) {
    if (filter(row)) forms.push_back(row.id);
  }
  return forms;
}

class Random : public test::CoreTest {
 protected:
  static sim::Outcome run(Writer& writer, uint64_t seed) {
    return run(test::Kernel(writer.finish()), seed);
  }

  static sim::Outcome run(test::Kernel kernel, uint64_t seed) {
    sim::Options options = seed % 2 == 0 ? steady() : stalled(seed);
    options.memory.latency = 2;
    options.max_cycles = 100'000;
    return kernel.run(options);
  }
};
PTO_ON_EVERY_CONFIG(Random);

TEST_P(Random, ArithmeticAgreesOnAwkwardOperands) {
  for (uint64_t seed = 1; seed <= 16; ++seed) {
    regress::ProgramBuilder program(config(), seed);
    fill_queues(program);
    for (int step = 0; step < 250; ++step) arithmetic_step(program);
    ASSERT_TRUE(test::ok(run(test::Kernel(program.text()), seed))) << "seed " << seed;
  }
}

TEST_P(Random, ShortSequencesOfCommandsEndByTheSameRule) {
  const auto starts = forms_where([](const auto& row) { return row.action == Action::kStart; });
  const auto others = forms_where([](const isa::FormInfo& row) {
    return row.action >= Action::kSetTarget && row.action <= Action::kFence &&
           row.action != Action::kStart &&
           (row.form_class != isa::FormClass::kAGU || row.id == Form::kSDI);
  });
  std::set<isa::Rule> met;
  for (uint64_t seed = 1; seed <= 300; ++seed) {
    Writer writer(seed);
    for (int64_t gpr = 2; gpr < 4; ++gpr) writer.load_awkward(gpr);
    for (int i = 0; i < 8; ++i) {
      const bool start = writer.below(i == 0 ? 1 : 6) == 0;
      const Form form = writer.pick(start ? starts : others);
      writer.add(form, {{Field::kImm, 2 + writer.below(24)},
                        {Field::kLeft, writer.below(4)},
                        {Field::kMask, writer.below(3)}});
    }
    const sim::Outcome outcome = run(writer, seed);
    ASSERT_NE(outcome.status, sim::Status::kMismatch) << "seed " << seed << '\n' << outcome.report;
    met.insert(outcome.fault.rule);
  }
  EXPECT_GE(met.size(), 20);
}

TEST_P(Random, EveryFormThatIsNotImplementedSaysSo) {
  const auto forms =
      forms_where([](const auto& row) { return row.action == Action::kUnimplemented; });
  for (const Form form : forms) {
    Writer writer(isa::code(form));
    writer.add(Form::kC_BSTART_SYS);
    writer.add(form);
    EXPECT_TRUE(test::breaks(run(writer, 0), isa::Rule::kInstructionNotImplemented)) << name(form);
  }
}

TEST_P(Random, FloatsAndAtomicsRunOrSayThatTheyAreLeftOut) {
  for (const Form form :
       forms_where([](const auto& row) { return row.action >= Action::kAtomic; })) {
    const bool floats = info(form).action == Action::kFloat;
    Writer writer(isa::code(form));
    for (const int64_t gpr : {2, 3, 4}) writer.load_awkward(gpr);
    writer.add(form, {{Field::kLeft, floats ? 2 : 1},
                      {Field::kRight, form == Form::kDMA ? 1 : 3},
                      {Field::kThird, 4}});
    const sim::Outcome outcome = run(writer, 0);
    if ((floats ? config().scalar_float : config().scalar_atomics) != 0) {
      EXPECT_TRUE(test::ok(outcome)) << name(form);
    } else {
      const auto rule = floats ? isa::Rule::kFloatLeftOut : isa::Rule::kAtomicsLeftOut;
      EXPECT_TRUE(test::breaks(outcome, rule)) << name(form);
    }
  }
}

TEST_P(Random, EveryKindOfConstraintIsEnforced) {
  for (const isa::FormInfo& row : isa::rows<Form>()) {
    for (const isa::Placement& place : isa::encoding(row.id).placements) {
      if (place.legal == ~uint64_t{0}) continue;
      const int64_t value = std::countr_one(place.legal);  // the least that is reserved
      Writer writer(isa::code(row.id));
      writer.add(Form::kC_BSTART_SYS);
      writer.add(row.id);
      sim::Program program = writer.finish();
      uint64_t word = 0;
      std::memcpy(&word, &program.memory[kEntry + 2], sizeof word);
      word = place.insert(word, value);
      if (isa::decode(word).value().form != row.id) continue;  // that value belongs to another form
      std::memcpy(&program.memory[kEntry + 2], &word, sizeof word);
      EXPECT_TRUE(test::breaks(test::Kernel(program).run(steady()), isa::Rule::kReservedField))
          << row.name << ' ' << name(place.field);
    }
  }
}

}  // namespace
}  // namespace pto
