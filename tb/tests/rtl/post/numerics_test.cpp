// The arithmetic of one lane. Every job is a single element, so that its flags are its own.
#include <bit>
#include <cmath>
#include <map>

#include "sw/numeric/encode.hpp"
#include "tb/tests/rtl/post/bench.hpp"
#include "tb/tests/support/profile.hpp"

namespace pto::post {
namespace {

using isa::DataType;
using isa::Prequant;
using isa::Relu;
using nlohmann::json;
using test::profile::flags_of;
using test::profile::rounding_of;

Job element(model::PostMode mode, uint32_t sum, uint64_t quant = 0, uint64_t slope = 0) {
  Job job;
  job.mode = mode;
  job.sums = {sum};
  job.quant = {quant};
  job.slope = {slope};
  return job;
}

uint32_t fp32(float value) { return std::bit_cast<uint32_t>(value); }
uint64_t fp19(float value) { return fp32(value) >> 13; }
uint64_t scale(float value) { return fp19(value) << 13; }

Outcome outcome_of(const Job& job) { return run(Config::kUlx3s, {&job, 1}).outcomes[0]; }

TEST(Lane, AgreesWithTheModelInEveryMode) {
  for (const auto& prequant : isa::rows<Prequant>()) {
    Generator random(code(prequant.id));
    std::vector<Job> jobs(prequant.id == Prequant::kNone ? 60000 : 20000);
    for (Job& job : jobs) {
      job.mode = random.mode(prequant.id, static_cast<Relu>(random.below(4)));
      random.fill(job);
    }
    expect_as_modelled(Config::kUlx3s, jobs);
  }
}

TEST(Lane, AddsTheBiasAsTheHostDoes) {
  Generator random(1);
  std::vector<Job> jobs(150000);
  for (Job& job : jobs) {
    random.fill(job);
    random.add_bias(job);
  }
  const Report report = run(Config::kUlx3s, jobs);
  for (size_t i = 0; i < jobs.size(); ++i) {
    const float sum = std::bit_cast<float>(jobs[i].sums[0]) + std::bit_cast<float>(jobs[i].bias[0]);
    Outcome expected;
    expected.d = {std::isnan(sum) ? model::kCanonicalNan : fp32(sum)};
    ASSERT_EQ(difference(jobs[i], report.outcomes[i], expected), "");
  }
}

// Every FP32 with five leading fraction bits covers each value and each tie of both formats.
TEST(Lane, RoundsOnAndBesideEveryTieOfThe8BitFloats) {
  std::vector<Job> jobs;
  for (const Prequant prequant : {Prequant::kQF322FP8_PRE, Prequant::kQF322HIF8_PRE}) {
    for (uint32_t value = fp32(0x1p-26F); value <= fp32(0x1p18F); value += 1U << 18) {
      for (const uint32_t sum : {value - 1, value, value + 1}) {
        for (const bool saturate : {false, true}) {
          const model::PostMode mode{
              DataType::kFP32, prequant, Relu::kNone, {.saturate = saturate}};
          jobs.push_back(element(mode, sum, scale(1)));
          jobs.push_back(element(mode, sum | fp32(-0.0F), scale(1)));
        }
      }
    }
  }
  expect_as_modelled(Config::kUlx3s, jobs);
}

// The specification's own cases. Those that convert to S32 are run as conversions to S8, whose
// rounding is the same.
class Specification : public test::profile::Vectors {
 protected:
  static float real(const std::string& text) {
    if (text.starts_with("2^")) return std::ldexp(1.0F, std::stoi(text.substr(2)));
    return text.ends_with("NaN") ? std::bit_cast<float>(model::kCanonicalNan) : std::stof(text);
  }

  static uint32_t integer(const std::string& text) {
    return static_cast<uint32_t>(std::stoll(text, nullptr, 0));
  }

  // Converts with a scale of one, and counts the case, if a mode leads from FP32 to that type.
  void expect_converts(const std::string& type, const std::string& input, uint32_t expected,
                       numeric::Control control = {}) {
    const std::map<std::string, Prequant> modes{
        {"FP32", Prequant::kQF322F32_PRE},  {"FP16", Prequant::kF322F16},
        {"BF16", Prequant::kF322BF16},      {"E4M3", Prequant::kQF322FP8_PRE},
        {"HiF8", Prequant::kQF322HIF8_PRE}, {"S8", Prequant::kQF322B8_PRE},
        {"S32", Prequant::kQF322B8_PRE}};
    if (!modes.contains(type)) return;
    const model::PostMode mode{DataType::kFP32, modes.at(type), Relu::kNone, control};
    if (mode.output_type() == DataType::kS8) expected &= 0xff;
    EXPECT_EQ(outcome_of(element(mode, fp32(real(input)), scale(1))).d[0], expected)
        << input << " to " << type;
    ++converted_;
  }

  unsigned converted_ = 0;
};

TEST_F(Specification, PostProcessingCasesHold) {
  ASSERT_EQ(group("matrix_postprocess").size(), 8);
  for (const json& c : group("matrix_postprocess")) {
    const auto prequant = isa::from_code<Prequant>(c.at("mode")).value();
    const model::PostMode mode{info(prequant).from,
                               prequant,
                               isa::from_code<Relu>(c.value("relu_mode", 0U)).value(),
                               {.saturate = c.value("sat", false)}};
    const uint32_t sum = c.contains("input_raw")           ? integer(c["input_raw"])
                         : mode.sum_type == DataType::kS32 ? integer(c["input"])
                                                           : fp32(real(c["input"]));
    const uint64_t offset =
        integer(c.value("signed_offset", "0")) & ((1U << info(prequant).offset_bits) - 1);
    const Job job = element(mode, sum, offset << 37 | scale(real(c.value("fp19_scale", "1"))),
                            fp19(real(c.value("fp19_alpha", "0"))));
    Outcome expected;
    expected.d = {integer(c.at("expected_raw"))};
    expected.flags |= flags_of(c.value("expected_flags", json::array()));
    EXPECT_EQ(difference(job, outcome_of(job), expected), "") << c.at("id");
  }
}

TEST_F(Specification, ConversionCasesHold) {
  for (const char* name : {"rounding", "rounding_before_saturation", "saturation"}) {
    for (const json& c : group(name)) {
      expect_converts(c.at("destination"), c.at("input"), integer(c.at("expected")),
                      {rounding_of(c.value("mode", "RNE")), c.value("sat", false)});
    }
  }
  for (const json& c : group("canonical_nan")) {
    if (c.at("data_type") == "FP64") continue;
    expect_converts(c.at("data_type"), "NaN", integer(c.at("expected")));
  }
  for (const json& c : group("low_precision_encoding")) {
    expect_converts(c.at("data_type"), c.at("expected"), integer(c.at("raw")));
  }
  EXPECT_EQ(converted_, 36);
}

}  // namespace
}  // namespace pto::post
