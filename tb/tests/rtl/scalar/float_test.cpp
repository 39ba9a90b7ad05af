// The FSU forms against the host's IEEE 754 arithmetic, with its rounding modes and flags. The
// model takes every case, and the RTL a share of them in lockstep.

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <functional>
#include <limits>
#include <random>

#include "tb/tests/support/kernel.hpp"

namespace pto::floats {
namespace {

constexpr uint64_t kNv = 1, kDz = 2, kOf = 4, kUf = 8, kNx = 16;
constexpr uint64_t kNearest = 0, kDown = 1, kUp = 2, kInwards = 3;
constexpr std::array kHostModes{FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};

struct Result {
  uint64_t bits = 0;
  uint64_t flags = 0;
};

struct Case {
  std::array<uint64_t, 3> operands{};
  uint64_t mode = kNearest;
  Result expected{};
};

template <typename T>
using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <typename T>
uint64_t bits_of(T value) {
  return std::bit_cast<Bits<T>>(value);
}

template <typename T>
T value_of(uint64_t bits) {
  return std::bit_cast<T>(static_cast<Bits<T>>(bits));
}

template <typename T>
bool signals(T value) {
  return std::isnan(value) && (bits_of(value) >> (std::numeric_limits<T>::digits - 2) & 1) == 0;
}

// The call through std::function keeps the arithmetic between the two changes of mode.
template <typename T>
Result on_host(uint64_t mode, const std::function<T()>& compute) {
  std::fesetround(kHostModes.at(mode));
  std::feclearexcept(FE_ALL_EXCEPT);
  const volatile T value = compute();
  uint64_t flags = 0;
  for (const int flag : {FE_INEXACT, FE_UNDERFLOW, FE_OVERFLOW, FE_DIVBYZERO, FE_INVALID}) {
    flags = flags << 1 | (std::fetestexcept(flag) != 0 ? 1 : 0);
  }
  std::fesetround(FE_TONEAREST);
  return {bits_of<T>(std::isnan(value) ? std::numeric_limits<T>::quiet_NaN() : value), flags};
}

// Every pair of special values, and then random ones near 1. An FP32 has rubbish above it.
template <typename T>
std::vector<Case> cases_of() {
  using Limits = std::numeric_limits<T>;
  const std::array<T, 12> special{0,
                                  -T{0},
                                  1,
                                  -T{2.5},
                                  Limits::max(),
                                  -Limits::max(),
                                  Limits::min() * 3,
                                  -Limits::denorm_min(),
                                  Limits::infinity(),
                                  -Limits::infinity(),
                                  -Limits::quiet_NaN(),
                                  Limits::signaling_NaN()};
  std::mt19937_64 random(sizeof(T));
  const auto in_register = [&](T value) {
    return bits_of(value) | (sizeof(T) == 4 ? random() << 32 : 0);
  };
  const auto ordinary = [&] {
    const auto exponent = static_cast<int>(random() % 8) - 66;
    return in_register(std::ldexp(static_cast<T>(static_cast<int64_t>(random())), exponent));
  };
  std::vector<Case> cases;
  for (const T a : special) {
    for (const T b : special) {
      const T c = special.at(random() % special.size());
      cases.push_back({{in_register(a), in_register(b), in_register(c)}, random() % 4});
    }
  }
  for (uint64_t i = 0; i < 96; ++i) cases.push_back({{ordinary(), ordinary(), ordinary()}, i % 4});
  return cases;
}

class Floats : public test::CoreTest {
 protected:
  void SetUp() override {
    if (config().scalar_float == 0 || config().system_registers == 0) {
      GTEST_SKIP() << "the configuration has no scalar floating point or CORE_STATE";
    }
  }

  // The instruction reads a0 to a2. The RTL runs `share` of the cases.
  static void check(const std::string& instruction, const std::vector<Case>& cases, size_t share,
                    int64_t ulps = 0) {
    sim::Options options = steady();
    options.memory.latency = 1;
    std::vector<Case> some;
    std::mt19937_64 random(std::hash<std::string>{}(instruction));
    std::ranges::sample(cases, std::back_inserter(some), static_cast<ptrdiff_t>(share), random);
    run(instruction, some, options, ulps);
    options.mode = sim::Mode::kModel;
    run(instruction, cases, options, ulps);
  }

  template <typename T>
  static void check_each(const std::string& form, const std::string& operands,
                         const std::function<Result(T, T, T, uint64_t)>& expect, int64_t ulps = 0) {
    std::vector<Case> cases = cases_of<T>();
    for (Case& each : cases) {
      const auto [a, b, c] = each.operands;
      each.expected = expect(value_of<T>(a), value_of<T>(b), value_of<T>(c), each.mode);
    }
    check(form + (sizeof(T) == 4 ? ".fs " : ".fd ") + operands, cases, 32, ulps);
  }

  template <typename T>
  static void check_arithmetic() {
    const auto rounds = [](const char* form, const char* operands, T (*function)(T, T, T)) {
      check_each<T>(form, operands, [&](T a, T b, T c, uint64_t mode) {
        Result result = on_host<T>(mode, [&] { return function(a, b, c); });
        // IEEE 754 leaves it open whether 0 x infinity is invalid beside a quiet NaN.
        const bool fused = std::string_view(operands).ends_with("a2");
        if (fused && ((a == 0 && std::isinf(b)) || (b == 0 && std::isinf(a)))) result.flags = kNv;
        return result;
      });
    };
    rounds("fadd", "a0, a1", [](T a, T b, T) { return a + b; });
    rounds("fsub", "a0, a1", [](T a, T b, T) { return a - b; });
    rounds("fmul", "a0, a1", [](T a, T b, T) { return a * b; });
    rounds("fdiv", "a0, a1", [](T a, T b, T) { return a / b; });
    rounds("fsqrt", "a0", [](T a, T, T) { return std::sqrt(a); });
    rounds("frecip", "a0", [](T a, T, T) { return 1 / a; });
    rounds("fmadd", "a0, a1, a2", [](T a, T b, T c) { return std::fma(a, b, c); });
    rounds("fmsub", "a0, a1, a2", [](T a, T b, T c) { return std::fma(a, b, -c); });
    rounds("fnmadd", "a0, a1, a2", [](T a, T b, T c) { return std::fma(-a, b, -c); });
    rounds("fnmsub", "a0, a1, a2", [](T a, T b, T c) { return std::fma(-a, b, c); });
    const auto exponential = [](T a, T, T, uint64_t) {
      Result result = on_host<T>(kNearest, [&] { return std::exp(a); });
      // A library may flag an underflow on its way to 1, or nothing at all.
      if (std::isfinite(a) && a != 0 && value_of<T>(result.bits) == 1) result.flags = kNx;
      return result;
    };
    check_each<T>("fexp", "a0", exponential, 1);
  }

  template <typename T>
  static void check_order() {
    const auto compares = [](const std::string& form, bool (*holds)(T, T)) {
      for (const bool signalling : {false, true}) {
        check_each<T>(signalling ? form + "s" : form, "a0, a1", [&](T a, T b, T, uint64_t) {
          const bool invalid = signalling ? std::isunordered(a, b) : signals(a) || signals(b);
          return Result{holds(a, b), invalid ? kNv : 0};
        });
      }
    };
    compares("feq", [](T a, T b) { return a == b; });
    compares("fne", [](T a, T b) { return std::islessgreater(a, b); });
    compares("flt", [](T a, T b) { return a < b; });
    compares("fge", [](T a, T b) { return a >= b; });
    for (const bool least : {false, true}) {
      check_each<T>(least ? "fmin" : "fmax", "a0, a1", [&](T a, T b, T, uint64_t) {
        const bool less = a < b || (a == b && std::signbit(a));
        T chosen = std::isnan(b) || (!std::isnan(a) && less == least) ? a : b;
        if (std::isnan(chosen)) chosen = std::numeric_limits<T>::quiet_NaN();
        return Result{bits_of(chosen), signals(a) || signals(b) ? kNv : 0};
      });
    }
    check_each<T>("fabs", "a0", [](T a, T, T, uint64_t) { return Result{bits_of(std::abs(a))}; });
  }

  template <typename From, typename To>
  static void check_to_float(const std::string& form) {
    std::vector<Case> cases = cases_of<std::conditional_t<sizeof(From) == 4, float, double>>();
    for (Case& each : cases) {
      const auto value = value_of<From>(each.operands[0]);
      each.expected = on_host<To>(each.mode, [&] { return static_cast<To>(value); });
      if (std::is_same_v<From, To> && signals(static_cast<To>(value))) each.expected.flags = kNv;
    }
    check(form + (sizeof(To) == 4 ? "2fs a0" : "2fd a0"), cases, 12);
  }

  template <typename T>
  static void check_to_integer(const std::string& form, double (*whole)(double), bool is_signed,
                               int bits) {
    const double end = std::ldexp(1, is_signed ? bits - 1 : bits);
    const double least = is_signed ? -end : 0;
    std::vector<Case> cases;
    for (const double edge : {0.0, 2.0, least, end, HUGE_VAL, std::nan("")}) {
      for (const double step : {-1.5, -1.0, -0.5, -0.25, 0.0, 0.5, 0.75, -end / 4}) {
        const auto value = static_cast<T>(edge + step);
        const double rounded = whole(value);
        Result result{~uint64_t{0} >> (64 - bits), kNv};
        if (is_signed) result.bits = ~(result.bits >> 1);
        if (rounded >= least && rounded < end) {
          const auto magnitude = static_cast<uint64_t>(std::abs(rounded));
          result = {rounded < 0 ? -magnitude : magnitude, rounded == value ? 0 : kNx};
        }
        cases.push_back({{bits_of(value)}, cases.size() % 4, result});
      }
    }
    check(form + " a0", cases, 8);
  }

 private:
  static void run(const std::string& instruction, const std::vector<Case>& cases,
                  const sim::Options& options, int64_t ulps) {
    constexpr unsigned kFlagsBit = 32;
    constexpr unsigned kModeBit = 37;
    test::Kernel kernel(fmt::format(R"(
      _start:
        hl.liu cases, ->s0
        hl.liu cases + {1}, ->s1
      1:
        C.BSTART.SYS FALL
        hl.ldip [s0, 0], ->a0, a1
        hl.ldip [s0, 16], ->a2, a3
        ssrset a3, CORE_STATE
        {0}, ->a0
        ssrget CORE_STATE, ->a1
        hl.sdip a0, a1, [s0, 0]
        BSTART COND, 1b
        addi s0, 32, ->s0
        setc.ne s0, s1
        C.BSTART.SYS FALL
        ebreak 0
        .data
        .balign 64
      cases:
        .zero {1}
        .size cases, {1})",
                                    instruction, 32 * cases.size()),
                        0x10000);
    std::vector<uint64_t> words;
    for (const Case& each : cases) {
      words.insert(words.end(), each.operands.begin(), each.operands.end());
      words.push_back(each.mode << kModeBit);
    }
    kernel.write("cases", words);
    ASSERT_TRUE(test::ok(kernel.run(options))) << instruction;
    words = kernel.read<uint64_t>("cases");
    for (size_t i = 0; i < cases.size(); ++i) {
      const auto& [operands, mode, expected] = cases[i];
      const auto error = static_cast<int64_t>(words[4 * i] - expected.bits);
      ASSERT_TRUE(error >= -ulps && error <= ulps &&
                  words[4 * i + 1] == (mode << kModeBit | expected.flags << kFlagsBit))
          << fmt::format(
                 "{} of {:#x} {:#x} {:#x} in mode {} gives {:#x} and CORE_STATE {:#x}, "
                 "not {:#x} and flags {:#x}",
                 instruction, operands[0], operands[1], operands[2], mode, words[4 * i],
                 words[4 * i + 1], expected.bits, expected.flags);
    }
  }
};
PTO_ON_EVERY_CONFIG(Floats);

TEST_P(Floats, ArithmeticIsTheHosts) {
  check_arithmetic<float>();
  check_arithmetic<double>();
}

TEST_P(Floats, ComparisonsAreOrderedAndExtremesSkipANan) {
  check_order<float>();
  check_order<double>();
}

TEST_P(Floats, ConversionsToFloatAndDoubleAreTheHosts) {
  check_to_float<double, float>("fcvt.fd");
  check_to_float<float, double>("fcvt.fs");
  check_to_float<float, float>("fcvt.fs");
  check_to_float<int64_t, float>("scvtf.sd");
  check_to_float<int64_t, double>("scvtf.sd");
  check_to_float<int32_t, float>("scvtf.sw");
  check_to_float<uint64_t, double>("ucvtf.ud");
  check_to_float<uint32_t, float>("ucvtf.uw");
}

TEST_P(Floats, ConversionsToIntegersHaveTheirOwnModeAndRange) {
  const std::vector<std::pair<const char*, double (*)(double)>> forms{
      {"fcvta", [](double x) { return std::round(x); }},
      {"fcvtm", [](double x) { return std::floor(x); }},
      {"fcvtn", [](double x) { return std::nearbyint(x); }},
      {"fcvtp", [](double x) { return std::ceil(x); }},
      {"fcvtz", [](double x) { return std::trunc(x); }}};
  const std::vector<std::pair<std::string, int>> types{
      {"ud", 64}, {"uw", 32}, {"uh", 16}, {"ub", 8}, {"u4", 4}, {"u2", 2}, {"u1", 1}, {"b1", 1},
      {"sd", 64}, {"sw", 32}, {"sh", 16}, {"sb", 8}, {"s4", 4}, {"s2", 2}, {"s1", 1}};
  bool wide = false;
  for (const auto& [form, whole] : forms) {
    for (const auto& [type, bits] : types) {
      wide = !wide;
      const auto checker = wide ? check_to_integer<double> : check_to_integer<float>;
      checker(fmt::format("{}.{}2{}", form, wide ? "fd" : "fs", type), whole, type[0] == 's', bits);
    }
  }
}

// 1.3 is 1.0100 1100 1100 1100... in binary, so rounding it up and down gives neighbouring codes.
TEST_P(Floats, NarrowDestinationsHaveTheTileFormats) {
  const std::vector<std::pair<std::string, uint64_t>> below{
      {"tf32", 0x1fd33}, {"hf32", 0x3fa66000}, {"fh", 0x3d33}, {"bf16", 0x3fa6}, {"hif8", 0x0a},
      {"fb", 0x3a},      {"e5m2", 0x3d},       {"e3m2", 0x0d}, {"e2m3", 0x0a},   {"e2m1", 0x2},
      {"e1m2", 0x5},     {"e8m0", 0x7f},       {"hif4", 0x5}};
  for (const auto& [type, code] : below) {
    const uint64_t above = code + (type == "hf32" ? 0x1000 : 1);
    check("fcvt.fd2" + type + " a0",
          {{{bits_of(1.3)}, kDown, {code, kNx}}, {{bits_of(1.3)}, kUp, {above, kNx}}}, 2);
  }
  check("scvtf.sw2fh a0",
        {{{70000}, kNearest, {0x7c00, kOf | kNx}}, {{70000}, kInwards, {0x7bff, kOf | kNx}}}, 2);
  check("fcvt.fs2fh a0", {{{bits_of(1e-9F)}, kUp, {1, kUf | kNx}}}, 1);
}

// The square root of two lies between these neighbours.
TEST_P(Floats, AScaleIsTheNearestPowerToTheLastBit) {
  check("fcvt.fd2e8m0 a0",
        {{{0x3ff6a09e667f3bcc}, kNearest, {0x7f, kNx}},
         {{0x3ff6a09e667f3bcd}, kNearest, {0x80, kNx}}},
        2);
}

TEST_P(Floats, CornersThatTheHostLeavesOpen) {
  const uint64_t one = bits_of(1.0);
  const uint64_t infinity = bits_of(HUGE_VAL);
  const uint64_t nan = 0x7ff8000000000000;
  const uint64_t minus = uint64_t{1} << 63;
  check("fmadd.fd a0, a1, a2",
        {{{infinity, nan, minus | infinity}, kNearest, {nan, 0}},
         {{infinity, 0, nan}, kNearest, {nan, kNv}}},
        2);
  check("fnmsub.fd a0, a1, a2",
        {{{one, one, one}, kNearest, {0, 0}}, {{one, one, one}, kDown, {minus, 0}}}, 2);
  // Modes 4 to 7 round to nearest.
  check("fdiv.fs a0, a1",
        {{{bits_of(1.0F), bits_of(3.0F)}, 5, {0x3eaaaaab, kNx}},
         {{bits_of(1.0F), 0}, 7, {0x7f800000, kDz}}},
        2);
}

}  // namespace
}  // namespace pto::floats
