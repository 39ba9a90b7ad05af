// pto matmul, its emitted kernels and its library against the manual, over random options.

#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "sw/kernels/matmul.hpp"
#include "sw/npy/array.hpp"
#include "tb/harness/harness.hpp"
#include "tb/tests/system/matmul/fixture.hpp"

namespace pto {
namespace {

using test::save;

using kernels::Matmul;
using reference::kInfinity;
using reference::kNan;
using reference::Product;
using reference::round_to;
using reference::Type;
using reference::type_named;

class RandomMatmul : public test::MatmulTest {
 protected:
  void check_command(uint64_t first_seed, uint64_t seeds, const char* mode) {
    for (uint64_t seed = first_seed; seed < first_seed + seeds && !HasFailure(); ++seed) {
      choose(seed, "default");
      SCOPED_TRACE(fmt::format("seed {}: {}x{}x{}{}", seed, p_.m, p_.n, p_.k, flags_));
      run_command(mode);
    }
  }

  // The library needs no RTL of the configuration that it builds for.
  void check_library(uint64_t first_seed, uint64_t seeds, const char* target, const char* core,
                     sim::Mode mode) {
    for (uint64_t seed = first_seed; seed < first_seed + seeds && !HasFailure(); ++seed) {
      choose(seed, target);
      SCOPED_TRACE(fmt::format("seed {}: {}x{}x{}{}", seed, p_.m, p_.n, p_.k, flags_));
      sim::Options options;
      options.config = core;
      options.mode = mode;
      run_library(sim::target_of(target), options);
    }
  }

 private:
  void choose(uint64_t seed, std::string_view config) {
    random_.seed(seed);
    p_ = {};
    p_.vector_unit = config != "ulx3s";
    problem_ = {.run_time_m = one_in(5), .epilogue = {{.vector_unit = p_.vector_unit}}};
    flags_ = problem_.run_time_m ? " --run-time-m" : "";
    inputs_ = "";
    choose_inputs(config == "core4" ? 140 : 40);
    choose_conversion();
    choose_activation();
    choose_initial();
  }

  void run_command(const char* mode) {
    const std::string kernel = one_in(3) ? pick({"k.s", "k.elf"}) : "";
    if (!kernel.empty()) flags_ += " --emit " + kernel;
    SCOPED_TRACE(kernel);

    const std::string shared = fmt::format("{} --json", mode);
    std::filesystem::remove("d.npy");
    const Result direct = pto(fmt::format("matmul a.npy b.npy -o d.npy {}{}", shared, flags_));
    const auto expected = reference::result(p_);
    expect_outcome(direct, expected);
    if (kernel.empty() || HasFailure()) return;

    std::filesystem::remove("d.npy");
    const Result emitted = pto(fmt::format("run {} --out D=d.npy {}{}", kernel, shared, inputs_));
    expect_outcome(emitted, expected);
    if (HasFailure()) return;
    for (const char* count : {"cycles", "instructions"}) {
      EXPECT_EQ(nlohmann::json::parse(emitted.out)[count],
                nlohmann::json::parse(direct.out)[count]);
    }
  }

  static std::string packed(isa::DataType type, npy::Shape shape,
                            const std::vector<double>& values) {
    return npy::convert({isa::DataType::kFP64, std::move(shape), test::bytes_of(values)}, type)
        .bytes;
  }

  void run_library(const Target& target, const sim::Options& options) {
    Kernel kernel(target);
    if (reference::is_refused(p_)) {
      EXPECT_THAT([&] { kernels::matmul(kernel, problem_); },
                  testing::ThrowsMessage<InputError>(testing::HasSubstr("no vector unit")));
      return;
    }
    kernels::matmul(kernel, problem_);
    sim::Program program = sim::load(elf::load(kernel.elf(), "the kernel"), 0, target.pes);
    const auto fill = [&](const char* symbol, const std::string& bytes) {
      if (!bytes.empty()) std::ranges::copy(bytes, program.symbol(symbol).begin());
    };
    fill("A", packed(problem_.a, {p_.m, p_.k}, p_.a));
    fill("B", packed(problem_.b, {p_.k, p_.n}, p_.b));
    fill("A_scale", test::bytes_of(p_.a_scale));
    fill("B_scale", test::bytes_of(p_.b_scale));
    fill("C", packed(problem_.sum_type(), {p_.initial.size()}, p_.initial));

    const sim::Outcome outcome = sim::run(program, options);
    const auto expected = reference::result(p_);
    ASSERT_EQ(outcome.status == sim::Status::kOk, expected.has_value()) << outcome.report;
    if (!expected) {
      EXPECT_EQ(outcome.nv_failure, !p_.output.is_float()) << outcome.report;
      if (p_.output.is_float()) {
        EXPECT_EQ(outcome.fault.rule, isa::Rule::kExit) << outcome.report;
        EXPECT_EQ(outcome.fault.value, 3U);
      }
      return;
    }
    const std::span<uint8_t> d = program.symbol("D");
    expect_equal(reference::decode(p_.output, std::string(d.begin(), d.end()), p_.m, p_.n),
                 *expected);
  }

  void expect_outcome(const Result& run, const std::optional<std::vector<double>>& expected) const {
    ASSERT_EQ(run.status, expected ? 0 : 1) << run.err;
    if (!expected) {
      nlohmann::json report = nlohmann::json::parse(run.out);
      EXPECT_TRUE(p_.output.is_float() ? report["exit_status"] == 3 : report["rule"] == "nv-clear")
          << run.err;
      EXPECT_FALSE(std::filesystem::exists("d.npy"));
      return;
    }
    expect_equal(saved("d.npy", p_.output.name, p_.m, p_.n), *expected);
  }

  void expect_equal(const std::vector<double>& d, const std::vector<double>& expected) const {
    ASSERT_EQ(d.size(), expected.size());
    for (size_t i = 0; i < d.size(); ++i) {
      const double wanted = expected[i];
      const bool same = std::isnan(wanted)
                            ? std::isnan(d[i])
                            : d[i] == wanted && std::signbit(d[i]) == std::signbit(wanted);
      ASSERT_TRUE(same) << fmt::format("D[{}][{}] is {}, not {}", i / p_.n, i % p_.n, d[i], wanted);
    }
  }

  size_t below(size_t limit) { return random_() % limit; }
  bool one_in(size_t count) { return below(count) == 0; }
  double between(double least, double most) {
    return least + (most - least) * std::ldexp(static_cast<double>(random_() >> 11), -53);
  }
  template <typename T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }

  double element(const Type& type, double size) {
    if (extreme_ && one_in(20)) return pick({type.least, type.largest});
    if (!type.is_float()) {
      return std::round(between(std::max(type.least, -size), std::min(type.largest, size))) + 0.0;
    }
    const double value = round_to(type, between(-1, 1) * std::min(size, type.largest), "RNE");
    return type.name == "HiF8" ? value + 0.0 : value;
  }

  // Now and then one element is an infinity or a NaN, if the type has it.
  std::vector<double> elements(const Type& type, size_t count, double size) {
    std::vector<double> values(count);
    for (double& value : values) value = element(type, size);
    if (type.is_float() && type.largest >= 448 && one_in(12)) {
      values[below(count)] = type.name == "E4M3" ? kNan : pick({kNan, kInfinity, -kInfinity});
    }
    return values;
  }

  void save_input(const char* symbol, const char* path, npy::Shape shape, const auto& values) {
    save(path, sizeof(values[0]) == 1 ? 'u' : 'f', std::move(shape), values);
    inputs_ += fmt::format(" --in {}={}", symbol, path);
  }

  std::vector<uint8_t> mx_scales(size_t count) {
    std::vector<uint8_t> codes(count);
    for (uint8_t& code : codes) code = static_cast<uint8_t>(124 + below(7));
    if (one_in(4)) codes[below(count)] = pick<uint8_t>({0, 254, 255});
    return codes;
  }

  void choose_inputs(size_t most_rows) {
    p_.m = 1 + below(one_in(3) ? most_rows : 6);
    p_.n = 1 + below(one_in(3) ? 140 : 20);
    p_.k = 1 + below(p_.m * p_.n < 200 ? 150 : 4);
    extreme_ = one_in(4);
    p_.sum = type_named(one_in(20) ? "U32" : one_in(3) ? "S32" : "FP32");
    const bool mx = p_.sum.is_float() && one_in(4);
    const auto input_type = [&] {
      if (p_.sum.name == "U32") return type_named(pick({"U16", "U8", "U4X2"}));
      if (p_.sum.name == "S32") return type_named(pick({"S16", "S8", "S4X2"}));
      if (mx || one_in(2)) {
        return type_named(pick({"FP16", "BF16", "E4M3", "E5M2", "E2M1X2", "E1M2X2"}));
      }
      return type_named(pick({"FP32", "TF32", "HF32", "HiF8", "E3M2", "E2M3"}));
    };
    const Type a = input_type();
    const Type b = input_type();
    flags_ += fmt::format(" --a-type {} --b-type {}", a.name, b.name);
    problem_.m = static_cast<int64_t>(p_.m);
    problem_.n = static_cast<int64_t>(p_.n);
    problem_.k = static_cast<int64_t>(p_.k);
    problem_.a = isa::from_name<isa::DataType>(a.name).value();
    problem_.b = isa::from_name<isa::DataType>(b.name).value();
    problem_.mx = mx;
    const double size = pick({1.0, 8.0, 100.0});
    p_.a = elements(a, p_.m * p_.k, size);
    p_.b = elements(b, p_.k * p_.n, size);
    save_input("A", "a.npy", {p_.m, p_.k}, p_.a);
    save_input("B", "b.npy", {p_.k, p_.n}, p_.b);

    const size_t blocks = (p_.k + 31) / 32;
    if (mx && a.precision <= 4) {
      p_.a_scale = mx_scales(p_.m * blocks);
      save_input("A_scale", "as.npy", {p_.m, blocks}, p_.a_scale);
      flags_ += " --a-scale as.npy";
    }
    if (mx && b.precision <= 4) {
      p_.b_scale = mx_scales(blocks * p_.n);
      save_input("B_scale", "bs.npy", {blocks, p_.n}, p_.b_scale);
      flags_ += " --b-scale bs.npy";
    }
  }

  std::vector<double> choose_factors(const char* flag, const char* path, bool each, bool zeros) {
    const bool short_factors = one_in(2);
    std::vector<double> factors(each ? p_.n : 1);
    for (double& factor : factors) {
      factor = short_factors ? pick({1.0, 0.5, 0.125, 0.75, 3.0}) : std::exp2(between(-9, 3));
      if (zeros && one_in(6)) factor = 0;
    }
    if (each) {
      save(path, 'f', {p_.n}, factors);
      flags_ += fmt::format(" {} {}", flag, path);
    } else if (one_in(4)) {
      const size_t denominator = 1 + below(300);
      factors[0] = 3.0 / static_cast<double>(denominator);
      flags_ += fmt::format(" {} 3/{}", flag, denominator);
    } else {
      flags_ += fmt::format(" {} {}", flag, factors[0]);
    }
    return factors;
  }

  void choose_conversion() {
    p_.output = p_.sum.name == "U32" ? p_.sum
                : p_.sum.is_float()
                    ? type_named(pick({"FP32", "FP16", "BF16", "E4M3", "HiF8", "S8"}))
                    : type_named(pick({"S32", "S16", "S8", "S4X2", "FP16", "BF16"}));
    if (p_.output != p_.sum || one_in(2))
      flags_ += fmt::format(" --output-type {}", p_.output.name);
    kernels::Epilogue& epilogue = problem_.epilogue.value();
    epilogue.type = isa::from_name<isa::DataType>(p_.output.name);
    if (p_.output == p_.sum && !p_.sum.is_float()) return;

    const bool scaled = !one_in(3);
    if (scaled) p_.scales = choose_factors("--scale", "scales.npy", one_in(2), false);
    if (scaled && p_.scales.size() == 1) epilogue.scale = p_.scales[0];
    if (p_.scales.size() > 1) epilogue.column_scales = p_.scales;
    if (!scaled && p_.output == p_.sum) return;
    if (!p_.output.is_float() && one_in(2)) {
      p_.offset = static_cast<int>(std::floor(between(2, -2) * p_.output.least));
      epilogue.offset = p_.offset;
      flags_ += fmt::format(" --offset={}", p_.offset);
    }
    if (p_.output.name == "HiF8") p_.rounding = "RHB";
    if (one_in(2)) {
      const bool fixed = p_.sum.is_float() && p_.output.is_float() && p_.output != p_.sum;
      if (!fixed) p_.rounding = pick({"RNE", "RNA", "RHB", "RTZ", "RTM", "RTP", "RTO"});
      epilogue.rounding = isa::from_name<isa::Rounding>(p_.rounding).value();
      flags_ += " --rounding " + p_.rounding;
    }
    epilogue.saturate = p_.saturate = one_in(3);
    if (p_.saturate) flags_ += " --saturate";
  }

  void choose_activation() {
    const std::string activation = pick({"none", "relu", "lrelu", "prelu"});
    flags_ += " --activation " + activation;
    kernels::Epilogue& epilogue = problem_.epilogue.value();
    epilogue.activation = isa::from_name<isa::Relu>(activation).value();
    if (activation == "relu") p_.slopes = {0};
    if (activation == "lrelu" || activation == "prelu") {
      p_.slopes = choose_factors("--slope", "slopes.npy", activation == "prelu", true);
      epilogue.slopes = p_.slopes;
    }
  }

  // A sum that the column's scale takes to a tie, or to an end of the output's range, or beside
  // one.
  double edge(size_t column) {
    const Type& type = p_.output;
    const double value = element(type, pick({1.0, 100.0, type.largest}));
    const double tie = (value + round_to(type, std::nextafter(value, kInfinity), "RTP")) / 2;
    const double y = pick({tie, tie, 0.0, type.least / 2, type.largest, 456.0, 464.0, 40960.0,
                           65520.0, type.largest * 1.01});
    const double beside = pick({1.0, 1.0, 1 + 0x1p-23, 1 - 0x1p-23});
    const double s = pick({1, -1}) * y * beside / p_.scales[column % p_.scales.size()];
    const double least = p_.sum.is_float() ? -p_.sum.largest : p_.sum.least;
    const double held = std::clamp(round_to(p_.sum, s, "RNE"), least, p_.sum.largest);
    return p_.sum.is_float() ? held : held + 0.0;
  }

  // With a first row of zeros in A, the sums there are the initial values.
  void choose_initial() {
    if (one_in(4)) return;
    const bool bias = one_in(2);
    p_.initial = elements(p_.sum, bias ? p_.n : p_.m * p_.n, 100);
    if (!one_in(3)) {
      std::fill_n(p_.a.begin(), p_.k, 0);
      save("a.npy", 'f', {p_.m, p_.k}, p_.a);
      for (size_t j = 0; j < p_.n; ++j) p_.initial[j] = edge(j);
    }
    if (bias) {
      save("c.npy", 'f', {p_.n}, p_.initial);
    } else {
      save_input("C", "c.npy", {p_.m, p_.n}, p_.initial);
    }
    problem_.initial = bias ? Matmul::Initial::kBias : Matmul::Initial::kAccumulator;
    flags_ += bias ? " --bias c.npy" : " --accumulator c.npy";
  }

  std::mt19937_64 random_;
  Product p_;
  Matmul problem_;
  std::string flags_;   // of pto matmul
  std::string inputs_;  // of pto run
  bool extreme_ = false;
};

TEST_F(RandomMatmul, TheCommandAgreesWithTheManual) { check_command(0, 150, "--model"); }
TEST_F(RandomMatmul, TheCommandAgreesInLockstep) { check_command(1000, 16, ""); }

TEST_F(RandomMatmul, TheLibraryAgreesOnEveryConfiguration) {
  for (const char* config : {"default", "core4", "ulx3s"}) {
    check_library(2000, 200, config, config, sim::Mode::kModel);
  }
}

TEST_F(RandomMatmul, AKernelForNoVectorUnitAgreesInLockstep) {
  check_library(3000, 12, "ulx3s", "default", sim::Mode::kLockstep);
}

}  // namespace
}  // namespace pto
