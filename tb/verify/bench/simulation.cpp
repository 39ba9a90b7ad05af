#include <Vbare_array.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>

#include "tb/verify/bench/figures.hpp"
#include "tb/verify/bench/usage.hpp"
#include "tb/verify/bench/workloads.hpp"

namespace pto::bench {
namespace {

// Compared measurements are interleaved and the best round counts, so that load on the host does
// not bias one side.
constexpr int kRounds = 3;

const sim::Config& config() { return sim::built_config("default"); }

double bare_array_rate() {
  constexpr unsigned kCycles = 65536;
  constexpr unsigned kCyclesOfASum = 512;
  std::mt19937 random(1);
  std::vector<uint16_t> halves(size_t{1} << 16);
  for (uint16_t& half : halves) half = static_cast<uint16_t>((random() & 0x87ff) | 0x3800);

  VerilatedContext context;
  context.threads(1);
  Vbare_array array(&context);
  uint16_t next = 0;
  const double seconds = seconds_of([&] {
    for (unsigned cycle = 0; cycle < kCycles; ++cycle) {
      array.start_i = cycle % kCyclesOfASum < 2;
      for (uint16_t& a : array.a_i) a = halves[next++];
      for (uint16_t& b : array.b_i) b = halves[next++];
      array.clk_i = 0;
      array.eval();
      array.clk_i = 1;
      array.eval();
    }
  });
  if (array.sum_o[0] == 0) throw std::runtime_error("the bare array has added nothing");
  return kCycles / seconds;
}

double lockstep_rate(sim::Program program) {
  uint64_t cycles = 0;
  const double seconds = seconds_of([&] { cycles = counters_of(program, {}).cycles; });
  return static_cast<double>(cycles) / seconds;
}

// A checksum over memory, with about the mix of instructions that a kernel's scalar code has.
sim::Program scalar_program() {
  return loop_program("", R"(
    andi s0, 511, ->t
    ld [a0, t#1<<3], ->u
    .rept 8
      slli a1, 5, ->t
      add a1, t#1, ->a1
      xor a1, u#1, ->a1
      addi a1, 7, ->a1
    .endr
    sdi a1, [a0, 0]
  )",
                      3000, 4096);
}

constexpr size_t kModelSize = 1024;

double model_seconds() {
  sim::Program program =
      matmul_program(config(), {.m = kModelSize, .n = kModelSize, .k = kModelSize});
  sim::Options options;
  options.mode = sim::Mode::kModel;
  return seconds_of([&] { counters_of(program, options); });
}

// In the order that suits the cache, which the compiler also turns into vector instructions.
#ifdef __x86_64__
[[gnu::target_clones("fma", "default")]]
#endif
void triple_loop(const float* __restrict a, const float* __restrict b, float* __restrict d) {
  for (size_t i = 0; i < kModelSize; ++i) {
    for (size_t k = 0; k < kModelSize; ++k) {
      for (size_t j = 0; j < kModelSize; ++j) {
        d[i * kModelSize + j] =
            std::fma(a[i * kModelSize + k], b[k * kModelSize + j], d[i * kModelSize + j]);
      }
    }
  }
}

double triple_loop_seconds() {
  const std::vector<float> a(kModelSize * kModelSize, 1.5F);
  const std::vector<float> b(a.size(), 2.0F);
  std::vector<float> d(a.size());
  const double seconds = seconds_of([&] { triple_loop(a.data(), b.data(), d.data()); });
  if (d.back() != 3.0F * kModelSize) throw std::runtime_error("the triple loop's sum is wrong");
  return seconds;
}

Usage matmul_usage(int64_t m, int64_t n, int64_t k) {
  return usage_of([&] {
    sim::Program program = matmul_program(config(), {.m = m, .n = n, .k = k});
    counters_of(program, {});
  });
}

}  // namespace

std::vector<Figure> simulation_table() {
  constexpr double kMegabyte = 1e6;
  constexpr double kNever = std::numeric_limits<double>::infinity();
  // First, while this process is small: a child's peak counts what it inherits.
  const Usage large = matmul_usage(512, 512, 512);
  Usage once{kNever};
  Usage tenfold{kNever};
  for (int round = 0; round < kRounds; ++round) {
    once = std::ranges::min(once, matmul_usage(128, 256, 256), {}, &Usage::seconds);
    tenfold = std::ranges::min(tenfold, matmul_usage(1280, 256, 256), {}, &Usage::seconds);
  }

  double bare = 0;
  double busy = 0;
  double scalar = 0;
  double model = kNever;
  double loop = kNever;
  for (int round = 0; round < kRounds; ++round) {
    bare = std::max(bare, bare_array_rate());
    busy = std::max(busy, lockstep_rate(matmul_program(config(), {.m = 256, .n = 256, .k = 256})));
    scalar = std::max(scalar, lockstep_rate(scalar_program()));
    model = std::min(model, model_seconds());
    loop = std::min(loop, triple_loop_seconds());
  }

  const auto rates = [](double a, double b) {
    return fmt::format("{:.0f} and {:.0f} cycles a second", a, b);
  };
  const auto times = [](double a, double b) { return fmt::format("{:.3f} s and {:.3f} s", a, b); };
  return {
      {"Core in lockstep, against a bare array", "x", busy / bare, 1, 0.5, false,
       rates(busy, bare)},
      {"Scalar code, against the CUBE busy", "x", scalar / busy, std::nullopt, 4, false,
       rates(scalar, busy)},
      {"Model at 1024x1024x1024, against an fmaf loop", "x", loop / model, std::nullopt, 1, false,
       times(model, loop)},
      {"Time for ten times the work", "x", tenfold.seconds / once.seconds, 10, 11, true,
       times(tenfold.seconds, once.seconds)},
      {"Memory for ten times the work", "x", tenfold.peak_bytes / once.peak_bytes, std::nullopt, 10,
       true,
       fmt::format("{:.0f} MB and {:.0f} MB", tenfold.peak_bytes / kMegabyte,
                   once.peak_bytes / kMegabyte)},
      {"Memory at 512x512x512", "MB", large.peak_bytes / kMegabyte,
       512 * 512 * (2 + 2 + 4) / kMegabyte, 200, true, "peak, in lockstep"},
  };
}

}  // namespace pto::bench
