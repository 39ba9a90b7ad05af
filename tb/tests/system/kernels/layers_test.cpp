// The kernels that use the vector unit, in lockstep, against plain loops in double precision.
//
// Bounds count roundings to first order, in units of kRounding, with one more for the higher
// orders. TEXP and TRSQRT count as two, being within an ulp.

#include <cmath>
#include <numeric>
#include <random>

#include "sw/kernels/attention.hpp"
#include "sw/kernels/examples/gelu.hpp"
#include "sw/kernels/examples/quantise.hpp"
#include "sw/kernels/examples/rms_norm.hpp"
#include "sw/kernels/examples/softmax.hpp"
#include "sw/numeric/decode.hpp"
#include "tb/tests/sw/tileop/run.hpp"

namespace pto {
namespace {

constexpr double kRounding = 0x1p-24;

// Two whole bands and a short one, in rows that do not fill their tiles.
constexpr int kRows = 37;
constexpr int kColumns = 100;
constexpr size_t kElements = size_t{kRows} * kColumns;

template <typename T>
std::vector<T> uniform(size_t count, double least, double most, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<T> values(count);
  for (T& value : values) {
    value = static_cast<T>(std::uniform_real_distribution(least, most)(random));
  }
  return values;
}

// Records Y = layer(X), with the number of rows as an argument, and runs it.
template <typename Out, typename In>
std::vector<Out> through(const std::vector<In>& x, auto layer) {
  Kernel kernel;
  layer(kernel, kernel.buffer<Out>("Y", kRows, kColumns), kernel.data<In>("X", x),
        kernel.argument("rows", kRows));
  test::Kernel program = test::loaded(kernel);
  EXPECT_TRUE(test::ok(program.run(test::with_vector_unit())));
  return program.read<Out>("Y");
}

// An exponential has kRange roundings from its argument and 2 of its own, and so has the sum of
// them. The additions have kColumns - 1, and the reciprocal and the product one each.
TEST(Layers, SoftmaxIsWithinItsBoundWhereExponentialsWouldOverflow) {
  constexpr double kRange = 20;
  constexpr double kBound = (2 * (kRange + 2) + kColumns + 2) * kRounding;
  const auto x = uniform<float>(kElements, 200, 200 + kRange, 1);
  const auto y =
      through<float>(x, [](Kernel&, auto... operands) { kernels::softmax<kColumns>(operands...); });
  for (size_t first = 0; first < kElements; first += kColumns) {
    double sum = 0;
    for (size_t i = first; i < first + kColumns; ++i) sum += std::exp(double{x[i]});
    for (size_t i = first; i < first + kColumns; ++i) {
      const double wanted = std::exp(double{x[i]}) / sum;
      ASSERT_NEAR(y[i], wanted, kBound * wanted) << i;
    }
  }
}

// The root halves the kColumns + 3 roundings under it, and adds 2. The products add one each.
TEST(Layers, RmsNormIsWithinItsBound) {
  constexpr double kBound = ((kColumns + 3) / 2.0 + 5) * kRounding;
  constexpr float kEpsilon = 0.01F;
  auto x = uniform<float>(kElements, -3, 3, 2);
  std::fill_n(x.begin(), kColumns, 0);
  const auto gain = uniform<float>(kColumns, -2, 2, 3);
  const auto y = through<float>(x, [&](Kernel& kernel, float* to, float* from, const Value& rows) {
    kernels::rms_norm<kColumns>(to, from, kernel.data<float>("gain", gain), rows, kEpsilon);
  });
  for (size_t first = 0; first < kElements; first += kColumns) {
    double squares = 0;
    for (size_t i = first; i < first + kColumns; ++i) squares += double{x[i]} * x[i];
    for (size_t i = first; i < first + kColumns; ++i) {
      const double wanted = x[i] / std::sqrt(squares / kColumns + kEpsilon) * gain[i - first];
      ASSERT_NEAR(y[i], wanted, kBound * std::abs(wanted)) << i;
    }
  }
}

// The exponential magnifies the 5 roundings of -2u by its size, and adds 2. The sum and the
// quotient add one each. Far below zero, the reference itself loses 1 + tanh u to cancellation.
TEST(Layers, GeluIsWithinItsBound) {
  auto x = uniform<float>(kElements, -8, 8, 4);
  std::ranges::copy(std::array{0.0F, 1e-30F, 100.0F, -100.0F, 1e30F, -1e30F}, x.begin());
  const auto y =
      through<float>(x, [](Kernel&, auto... operands) { kernels::gelu<kColumns>(operands...); });
  for (size_t i = 0; i < kElements; ++i) {
    const double u = std::sqrt(2 / std::numbers::pi) * (x[i] + 0.044715 * std::pow(x[i], 3));
    const double wanted = x[i] / 2 * (1 + std::tanh(u));
    const double roundings = 5 + (u < 0 ? -10 * u : 2);  // z exp(-z) stays below 2/5
    ASSERT_NEAR(y[i], wanted, roundings * kRounding * std::abs(wanted) + 0x1p-50) << x[i];
  }
}

constexpr double kStep = 0.037;
constexpr int kZeroPoint = -19;

// Half a step, and a rounding each of the multiplier, the product and the sum, all below 256.
TEST(Layers, QuantiseGivesTheNearestByteOrSaturates) {
  const auto x = uniform<float>(kElements, -6, 6, 5);
  const auto q = through<int8_t>(x, [](Kernel&, auto... operands) {
    kernels::quantise<kColumns>(operands..., kStep, kZeroPoint);
  });
  for (size_t i = 0; i < kElements; ++i) {
    const double wanted = std::clamp(x[i] / kStep + kZeroPoint, -128.0, 127.0);
    ASSERT_NEAR(q[i], wanted, 0.5 + 3 * 256 * kRounding) << x[i];
  }
}

// The step rounds, and the product does.
TEST(Layers, DequantiseIsWithinItsBoundForEveryByte) {
  std::vector<int8_t> q(kElements);
  for (size_t i = 0; i < kElements; ++i) q[i] = static_cast<int8_t>(i);
  const auto y = through<float>(q, [](Kernel&, auto... operands) {
    kernels::dequantise<kColumns>(operands..., kStep, kZeroPoint);
  });
  for (size_t i = 0; i < kElements; ++i) {
    const double wanted = (q[i] - kZeroPoint) * kStep;
    ASSERT_NEAR(y[i], wanted, 3 * kRounding * std::abs(wanted)) << int{q[i]};
  }
}

constexpr size_t kHead = kernels::Attention::kHeadSize;

std::vector<double> fill(test::Kernel& program, const char* name, size_t tokens, unsigned seed) {
  const auto halves = uniform<half>(tokens * kHead, -2, 2, seed);
  program.write(name, halves);
  std::vector<double> values;
  values.reserve(halves.size());
  for (const half value : halves)
    values.push_back(numeric::decode(isa::DataType::kFP16, value.bits));
  return values;
}

// A weight's argument has kHead + 6 roundings, each of at most the sum of its terms' magnitudes,
// and the weights' errors count twice, above and below the fraction. Each step adds an exponential
// and a rounding there, and has sums of 64 terms. The CUBE takes the weights in FP16, which costs
// 2^-11 of each, or 2^-25 where that is subnormal.
void check_attention(size_t queries, size_t keys, const sim::Options& options) {
  Kernel kernel(sim::target_of(options.config));
  kernels::attention(kernel, {static_cast<int64_t>(queries), static_cast<int64_t>(keys)});
  test::Kernel program = test::loaded(kernel);
  const auto q = fill(program, "Q", queries, 6);
  const auto k = fill(program, "K", keys, 7);
  const auto v = fill(program, "V", keys, 8);
  ASSERT_TRUE(test::ok(program.run(options)));
  const auto o = program.read<float>("O");

  for (size_t query = 0; query < queries; ++query) {
    std::vector<double> weights(keys);
    double largest_terms = 0;
    for (size_t key = 0; key < keys; ++key) {
      double score = 0;
      double terms = 0;
      for (size_t i = 0; i < kHead; ++i) {
        const double term = q[query * kHead + i] * k[key * kHead + i] / std::sqrt(kHead);
        score += term;
        terms += std::abs(term);
      }
      weights[key] = std::exp(score);
      largest_terms = std::max(largest_terms, terms);
    }
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    const double steps = static_cast<double>(keys) / 64;
    const double roundings = 2 * ((kHead + 6) * largest_terms + 3 * steps + 64) + 3;
    for (size_t i = 0; i < kHead; ++i) {
      double wanted = 0;
      double bound = 0;
      for (size_t key = 0; key < keys; ++key) {
        const double value = v[key * kHead + i];
        const double weight = weights[key] / sum;
        wanted += weight * value;
        bound += ((0x1p-11 + roundings * kRounding) * weight + 0x1p-25) * std::abs(value);
      }
      ASSERT_NEAR(o[query * kHead + i], wanted, bound) << query << ", " << i;
    }
  }
}

TEST(Attention, Over256TokensIsWithinItsBound) {
  check_attention(256, 256, test::with_vector_unit());
}

TEST(Attention, HoldsWhenMemoryStalls) { check_attention(96, 128, test::with_vector_unit(9)); }

TEST(Attention, FillsAndEmptiesItsPipelineForAnyNumberOfSteps) {
  for (const size_t queries : {32U, 64U, 96U, 192U}) {
    for (const size_t keys : {64U, 128U, 192U, 320U, 512U}) {
      SCOPED_TRACE(testing::Message() << queries << " queries, " << keys << " keys");
      check_attention(queries, keys, test::on_model());
    }
  }
}

class CooperativeAttention : public test::FourPeTest {};
PTO_ON_FOUR_PES(CooperativeAttention);

TEST_P(CooperativeAttention, IsWithinItsBound) {
  check_attention(128, 128, stalled(1));
  if (GetParam() != sim::Mode::kModel) return;
  for (const size_t keys : {64U, 192U, 320U}) check_attention(512, keys, steady());
}

TEST(Attention, RefusesSizesThatItCannotTile) {
  for (const kernels::Attention problem :
       {kernels::Attention{0, 64}, {48, 64}, {32, 96}, {32, -64}, {32, 4160}}) {
    EXPECT_THAT(test::refusal([&](Kernel& kernel) { kernels::attention(kernel, problem); }),
                testing::HasSubstr("must be a multiple of 32"));
  }
}

}  // namespace
}  // namespace pto
