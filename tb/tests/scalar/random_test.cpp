// Random instructions, in lockstep: the RTL and the model must agree on each of them, and on the
// rule that ends the program.

#include <bit>
#include <random>
#include <set>

#include "sw/isa/instruction.hpp"
#include "tb/tests/support/kernel.hpp"

namespace pto {
namespace {

using isa::Action;
using isa::Field;
using isa::Form;

constexpr uint64_t kEntry = 0x1000;
constexpr uint64_t kData = 0x3000;
constexpr uint64_t kMemoryBytes = 0x4000;

class Writer {
 public:
  explicit Writer(uint64_t seed) : random_(seed) {
    program_.memory.resize(kMemoryBytes);
    program_.entry = kEntry;
    program_.stack = kMemoryBytes - 0x400;
    for (uint64_t address = kData; address < kMemoryBytes; address += 8) {
      const uint64_t value = awkward_word();
      std::memcpy(&program_.memory[address], &value, sizeof value);
    }
  }

  int64_t below(size_t limit) { return static_cast<int64_t>(random_() % limit); }
  Form one_of(const std::vector<Form>& forms) { return forms[random_() % forms.size()]; }

  // The fields that are not given get legal values, often the least or the greatest.
  void add(Form form, const std::vector<isa::FieldValue>& given = {}) {
    std::vector<isa::FieldValue> values;
    for (const isa::Placement& place : isa::encoding(form).placements) {
      int64_t value = 0;
      do {
        const auto range = static_cast<size_t>(place.max() - place.min());
        value = place.min() + below(range + 1);
        if (below(4) == 0) value = below(2) == 0 ? place.min() : place.max();
      } while (!place.accepts(value));
      values.push_back({place.field, value});
    }
    for (const isa::FieldValue& each : given) {
      const isa::Placement* place = isa::placement(form, each.field);
      if (place != nullptr && place->accepts(each.value)) values.push_back(each);
    }
    const isa::Instruction instruction = isa::encode(form, values).value();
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
    add(Form::kEBREAK);
    return program_;
  }

 private:
  uint64_t awkward_word() {
    const uint64_t bit = uint64_t{1} << (below(2) == 0 ? below(64) : 32 * below(2) + 31);
    const std::array words{random_(), random_() >> below(64), bit, bit - 1, uint64_t{0}};
    const uint64_t word = words[random_() % words.size()];
    return below(3) == 0 ? ~word : word;
  }

  std::mt19937_64 random_;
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
    sim::Options options = seed % 2 == 0 ? steady() : stalled(seed);
    options.memory.latency = 2;
    options.max_cycles = 100'000;
    return test::Kernel(writer.finish()).run(options);
  }
};
PTO_ON_EVERY_CONFIG(Random);

TEST_P(Random, ArithmeticAgreesOnAwkwardOperands) {
  const auto forms = forms_where([](const isa::FormInfo& row) {
    const bool computes = row.action >= Action::kAdd && row.action <= Action::kCompare;
    return computes || row.action == Action::kPrefetch;
  });
  for (uint64_t seed = 1; seed <= 16; ++seed) {
    Writer writer(seed);
    for (int64_t i = 0; i < 8; ++i) writer.load_awkward(30 + i % 2);
    for (int i = 0; i < 450; ++i) {
      const int64_t left = 1 + writer.below(23);
      const int64_t right = 1 + writer.below(23);
      writer.load_awkward(left);
      writer.load_awkward(right);
      if (i % 4 == 0) writer.add(writer.one_of(forms));
      writer.add(writer.one_of(forms), {{Field::kLeft, left}, {Field::kRight, right}});
    }
    ASSERT_TRUE(test::ok(run(writer, seed))) << "seed " << seed;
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
      writer.add(writer.one_of(start ? starts : others), {{Field::kImm, 2 + writer.below(24)},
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
    if (config().setting(floats ? "ScalarFloat" : "ScalarAtomics") != 0) {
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
