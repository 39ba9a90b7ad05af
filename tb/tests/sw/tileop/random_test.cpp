// Random kernels of nested loops, conditions, arithmetic and tiles. Each is also interpreted on the
// host, with plain integers, so that a wrong register or a wrong name shows as a wrong output.

#include "tb/regress/random.hpp"

#include <numeric>

#include "tb/tests/sw/tileop/run.hpp"

namespace pto {
namespace {

constexpr int kTableRows = 64;
constexpr int kLogRows = 4096;
constexpr int kArguments = 3;
constexpr int kVariables = 3;

struct Expression {
  int op = 0;  // a constant, an argument, a Variable or an index, and then operators
  int64_t number = 0;
  std::vector<Expression> sides;
};

struct Step {
  enum Kind { kLoad, kLog, kMove, kCopy, kAssign, kLogValue, kLoop, kWhen };
  Kind kind = kLoad;
  size_t first = 0;
  size_t second = 0;
  Expression value;
  std::vector<Step> body;
  std::vector<Step> otherwise;
};

class Generator : regress::Random {
 public:
  Generator(uint64_t seed, size_t tiles) : Random(seed), tiles_(tiles) {}

  std::vector<Step> steps(int depth) {
    std::vector<Step> list(1 + below(depth == 0 ? 12 : 5));
    for (Step& step : list) {
      step.kind = static_cast<Step::Kind>(below(depth < 3 ? 8 : 6));
      if (step.kind == Step::kCopy && below(3) != 0) step.kind = Step::kLog;
      step.first = below(tiles_);
      step.second = below(tiles_);
      step.value = expression(3);
      if (step.kind >= Step::kLoop) step.body = steps(depth + 1);
      if (step.kind == Step::kWhen && below(2) == 0) step.otherwise = steps(depth + 1);
    }
    return list;
  }

 private:
  Expression expression(int depth) {
    const auto small = static_cast<int64_t>(below(19)) - 6;
    if (depth == 0 || below(4) == 0) {
      return {static_cast<int>(below(4)), below(9) == 0 ? small * 0x1234'5677 : small, {}};
    }
    return {4 + static_cast<int>(below(16)), small, {expression(depth - 1), expression(depth - 1)}};
  }

  size_t tiles_;
};

// The same text computes with int64_t on the host and with Value in a kernel.
template <typename Number, typename Machine>
Number evaluate(const Expression& e, const Machine& machine) {
  using std::max;
  using std::min;
  const auto pick = static_cast<size_t>(std::abs(e.number));
  if (e.op == 0) return e.number;
  if (e.op == 1) return machine.arguments[pick % kArguments];
  if (e.op == 2) return machine.variables[pick % kVariables];
  if (e.op == 3)
    return machine.indices.empty() ? 1 : machine.indices[pick % machine.indices.size()];
  const auto a = evaluate<Number>(e.sides[0], machine);
  const auto b = evaluate<Number>(e.sides[1], machine);
  const int64_t divisor = 1 + std::abs(e.number);
  // clang-format off
  switch (e.op) {
    case 4: case 5: return a + b;
    case 6:  return a - b;
    case 7: case 8: return a * e.number + b;
    case 9:  return (a % 1000) * (b % 1000);
    case 10: return a / divisor + b;
    case 11: return a % divisor;
    case 12: return (a & 7) | (b ^ 5);
    case 13: return (a << 2) + (b >> 1);
    case 14: return min(a, b);
    case 15: return max(a, b);
    case 16: return (a < b) + (a >= 2) * 2;
    case 17: return a == b || a > 3;
    case 18: return a != b && !(b <= 0);
    default: return (b % 1000) << (a & 3);
  }
  // clang-format on
}

struct Host {
  void run(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      const auto value = evaluate<int64_t>(step.value, *this);
      if (step.kind == Step::kLoad) tiles[step.first] = 1000 + (value & (kTableRows - 1));
      if (step.kind == Step::kLog) log.push_back(tiles[step.first]);
      if (step.kind == Step::kMove || step.kind == Step::kCopy)
        tiles[step.first] = tiles[step.second];
      if (step.kind == Step::kAssign) variables[step.first % kVariables] = value % 100'000;
      if (step.kind == Step::kLogValue) log.push_back(value);
      if (step.kind == Step::kWhen) run(value != 0 ? step.body : step.otherwise);
      if (step.kind != Step::kLoop) continue;
      const auto first = static_cast<int64_t>(step.first % 3) - 1;
      for (int64_t i = first; i < (value & 3); i += 1 + static_cast<int64_t>(step.second % 2)) {
        indices.push_back(i);
        run(step.body);
        indices.pop_back();
      }
    }
  }

  std::vector<int64_t> arguments;
  std::vector<int64_t> tiles;
  std::vector<int64_t> variables = std::vector<int64_t>(kVariables);
  std::vector<int64_t> indices{};
  std::vector<int64_t> log{};
};

// A tile holds one number, but takes 2 KiB, so that a small hand's bytes run out before its names.
struct Core {
  using Cell = VecTile<int64_t, 256, 1, 1, 1>;
  using Column = global_tensor<int64_t, RowMajor<kLogRows, 1>>;

  Core(Kernel& kernel, size_t count)
      : table(kernel.buffer<int64_t>("table", kTableRows)),
        log(kernel.buffer<int64_t>("log", kLogRows)),
        tiles(count) {
    for (const char* name : {"x", "y", "z"}) arguments.push_back(kernel.argument(name));
    for (Cell& tile : tiles) TLOAD(tile, Column(table));
  }

  void run(const std::vector<Step>& steps) {
    for (const Step& step : steps) {
      const auto value = evaluate<Value>(step.value, *this);
      if (step.kind == Step::kLoad)
        TLOAD(tiles[step.first], Column(table + (value & (kTableRows - 1))));
      if (step.kind == Step::kLog) TSTORE(Column(log + Value(logged)), tiles[step.first]);
      if (step.kind == Step::kMove) TMOV(tiles[step.first], tiles[step.second]);
      if (step.kind == Step::kCopy) tiles[step.first] = tiles[step.second];
      if (step.kind == Step::kAssign) variables[step.first % kVariables] = value % 100'000;
      if (step.kind == Step::kLogValue) store(log + Value(logged), value);
      if (step.kind == Step::kLog || step.kind == Step::kLogValue) logged += 1;
      if (step.kind == Step::kWhen) {
        when(
            value, [&] { run(step.body); }, [&] { run(step.otherwise); });
      }
      if (step.kind != Step::kLoop) continue;
      const auto first = static_cast<int64_t>(step.first % 3) - 1;
      for (const Value i : range(first, value & 3, 1 + static_cast<int64_t>(step.second % 2))) {
        indices.push_back(i);
        run(step.body);
        indices.pop_back();
      }
    }
  }

  int64_t* table;
  int64_t* log;
  std::vector<Cell> tiles;
  std::vector<Value> arguments;
  std::vector<Variable> variables = std::vector<Variable>(kVariables);
  std::vector<Value> indices;
  Variable logged;
};

// False if the kernel is refused, which it may be only for a tile out of reach.
bool builds_and_agrees(uint64_t seed, const sim::Options& options) {
  SCOPED_TRACE(testing::Message() << "seed " << seed << " on " << options.config);
  const size_t tiles = 1 + seed % 6;
  const std::vector<Step> steps = Generator(seed, tiles).steps(0);
  Kernel kernel(sim::target_of(options.config));
  Core(kernel, tiles).run(steps);
  std::optional<test::Kernel> built;
  try {
    built = test::loaded(kernel);
  } catch (const InputError& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr("cannot be kept in reach"));
    return false;
  }

  std::vector<int64_t> table(kTableRows);
  std::iota(table.begin(), table.end(), 1000);
  for (const std::vector<int64_t>& arguments : {std::vector<int64_t>{0, 3, -5}, {7, 2, 1}}) {
    Host host{arguments, std::vector<int64_t>(tiles, table[0])};
    host.run(steps);
    host.log.resize(kLogRows);
    test::Kernel program = *built;
    program.write("table", table);
    for (size_t i = 0; i < kArguments; ++i)
      program.write(std::string(1, "xyz"[i]), std::vector{arguments[i]});
    EXPECT_TRUE(test::ok(program.run(options)));
    EXPECT_TRUE(program.read<int64_t>("log") == host.log);
  }
  return true;
}

TEST(RandomKernels, ComputeWhatTheHostDoesOrAreRefused) {
  constexpr uint64_t kKernels = 600;
  for (const char* config : {"default", "ulx3s"}) {
    uint64_t built = 0;
    for (uint64_t seed = 0; seed < kKernels && !HasFailure(); ++seed) {
      built += builds_and_agrees(seed, test::on_model(config));
    }
    EXPECT_GT(built, kKernels * 9 / 10) << config;
  }
}

class RandomKernelsOnRtl : public test::CoreTest {};
PTO_ON_EVERY_CONFIG(RandomKernelsOnRtl);

TEST_P(RandomKernelsOnRtl, ComputeWhatTheHostDoes) {
  int built = 0;
  for (uint64_t seed = 1000; seed < 1012; ++seed) built += builds_and_agrees(seed, stalled(seed));
  EXPECT_GT(built, 8);
}

}  // namespace
}  // namespace pto
