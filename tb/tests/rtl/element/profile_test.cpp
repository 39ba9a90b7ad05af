// The cases of the specification's hardware numeric vectors that concern single elements, on the
// lanes and the model.
#include "tb/tests/support/profile.hpp"

#include <bit>

#include "sw/numeric/encode.hpp"
#include "tb/tests/rtl/element/lanes.hpp"

namespace pto::element {
namespace {

using isa::DataType;
using numeric::Control;
using numeric::Element;
using Function = isa::VectorFunction;
using namespace test::profile;

uint64_t raw(const json& value) { return std::stoull(value.get<std::string>(), nullptr, 16); }

class ElementProfile : public Vectors {
 protected:
  Element convert(DataType from, DataType to, uint64_t bits, Control control = {}) {
    return lanes_.feed({Function::kConvert, from, to, control}, bits);
  }

  double read(DataType type, uint64_t bits) {
    return std::bit_cast<double>(convert(type, DataType::kFP64, bits).bits);
  }

  uint64_t in_fp32(Function function, uint64_t a, uint64_t b) {
    return lanes_.feed({function, DataType::kFP32}, a, b).bits;
  }

  Lanes lanes_;
};

TEST_F(ElementProfile, EveryNanIsCanonical) {
  for (const json& vector : group("canonical_nan")) {
    for (const uint64_t nan : {0xffc12345U, 0x7f800001U}) {
      EXPECT_EQ(convert(DataType::kFP32, type_of(vector.at("data_type")), nan).bits,
                raw(vector.at("expected")))
          << vector;
    }
  }
}

TEST_F(ElementProfile, ZerosAreEqualAndNansUnordered) {
  for (const json& vector : group("comparison")) {
    const auto mode = isa::from_name<isa::Comparison>(vector.at("mode").get<std::string>()).value();
    EXPECT_EQ(lanes_.feed({.function = Function::kCompare, .comparison = mode},
                          fp32(vector.at("inputs")[0]), fp32(vector.at("inputs")[1])),
              Element{vector.at("expected").get<uint64_t>()})
        << vector;
  }
}

TEST_F(ElementProfile, InvalidConversionsGiveTheIndefiniteInteger) {
  for (const json& vector : group("invalid_float_to_integer")) {
    const DataType type = type_of(vector.at("destination"));
    const char* key = isa::element_bits(type) == 4 ? "expected_lane_raw" : "expected_raw";
    EXPECT_EQ(convert(DataType::kFP32, type, fp32(vector.at("input"))),
              (Element{raw(vector.at(key)), numeric::kInvalid}))
        << vector;
  }
}

TEST_F(ElementProfile, NarrowCodesHaveTheirValues) {
  for (const json& vector : group("low_precision_encoding")) {
    const DataType type = type_of(vector.at("data_type"));
    const uint64_t bits = raw(vector.at("raw"));
    EXPECT_EQ(convert(type, DataType::kFP32, bits), Element{fp32(vector.at("expected"))}) << vector;
    EXPECT_EQ(convert(DataType::kFP32, type, fp32(vector.at("expected"))).bits, bits) << vector;
  }
  for (const json& vector : group("packed_lane_order")) {
    const DataType type = type_of(vector.at("data_type"));
    const uint64_t byte = raw(vector.at("raw_byte"));
    EXPECT_EQ(read(type, byte % 16), number(vector.at("expected_logical_lanes")[0]));
    EXPECT_EQ(read(type, byte / 16), number(vector.at("expected_logical_lanes")[1]));
  }
}

TEST_F(ElementProfile, AMixedDifferenceWidensFirst) {
  for (const json& vector : group("mixed_expdif").at("discriminator_vectors")) {
    const DataType type = type_of(vector.at("source_type"));
    const uint64_t a = raw(vector.at("a"));
    const uint64_t b = raw(vector.at("b"));
    EXPECT_EQ(lanes_.feed({Function::kSub, type, DataType::kFP32}, a, b).bits,
              raw(vector.at("widen_first_sub")));
    EXPECT_EQ(convert(type, DataType::kFP32, lanes_.feed({Function::kSub, type}, a, b).bits).bits,
              raw(vector.at("source_precision_sub_then_widen")));
  }
}

TEST_F(ElementProfile, TheStepsOfAReductionGiveItsResult) {
  for (const json& vector : group("reduction")) {
    const json& inputs = vector.at("inputs");
    Function step = Function::kMax;
    if (vector.at("operation") == "MIN") step = Function::kMin;
    if (vector.at("operation") == "SUM") step = Function::kAdd;
    uint64_t result = fp32(inputs[0]);
    size_t chosen = 0;
    for (size_t i = 1; i < inputs.size(); ++i) {
      const uint64_t next = in_fp32(step, result, fp32(inputs[i]));
      if (next != result) chosen = i;
      result = next;
    }
    if (vector.contains("expected_index")) {
      EXPECT_EQ(chosen, vector.at("expected_index").get<size_t>());
    } else {
      EXPECT_EQ(result, fp32(vector.at("expected"))) << vector;
    }
  }
}

TEST_F(ElementProfile, ConversionsRoundAndThenSaturate) {
  for (const char* name : {"rounding", "rounding_before_saturation", "saturation"}) {
    for (const json& vector : group(name)) {
      const DataType type = type_of(vector.at("destination"));
      const Control control{rounding_of(vector.value("mode", "RNE")), vector.value("sat", false)};
      const uint64_t bits = convert(DataType::kFP32, type, fp32(vector.at("input")), control).bits;
      EXPECT_EQ(isa::is_float(type) ? static_cast<double>(bits) : read(type, bits),
                number(vector.at("expected")))
          << vector;
    }
  }
}

TEST_F(ElementProfile, AFloatTruncatesToAnIntegerByDefault) {
  for (const json& vector : group("rounding_selection")) {
    if (vector.at("namespace") != "bundle-rmode") continue;
    for (const uint64_t input : {fp32("1.75"), fp32("-1.75")}) {
      EXPECT_EQ(convert(DataType::kFP32, DataType::kS32, input,
                        {isa::from_code<isa::Rounding>(vector.at("raw")).value()}),
                convert(DataType::kFP32, DataType::kS32, input,
                        {rounding_of(vector.at("expected_mode"))}));
    }
  }
}

TEST_F(ElementProfile, ZerosKeepTheirSigns) {
  const std::map<std::string, Function> functions{{"multiply", Function::kMul},
                                                  {"add", Function::kAdd},
                                                  {"minimum", Function::kMin},
                                                  {"maximum", Function::kMax}};
  for (const json& vector : group("signed_zero")) {
    EXPECT_EQ(in_fp32(functions.at(vector.at("operation")), fp32(vector.at("inputs")[0]),
                      fp32(vector.at("inputs")[1])),
              raw(vector.at("expected")))
        << vector;
  }
}

TEST_F(ElementProfile, SubnormalsAreKeptAndTininessIsJudgedAfterRounding) {
  for (const json& vector : group("subnormal_policy")) {
    if (!vector.contains("raw")) continue;
    const uint64_t bits = raw(vector.at("raw"));
    EXPECT_EQ(in_fp32(Function::kMul, bits, fp32("1")), bits);
    if (!vector.contains("tininess_detection")) continue;
    // Both round to the least normal, but with an unbounded exponent only the first would.
    const auto from_below = [&](double gap) {
      const double value = read(DataType::kFP32, bits) * (1 - gap);
      return convert(DataType::kFP64, DataType::kFP32, std::bit_cast<uint64_t>(value));
    };
    EXPECT_EQ(from_below(0x1p-25), (Element{bits, numeric::kInexact}));
    EXPECT_EQ(from_below(0x1p-24), (Element{bits, numeric::kUnderflow}));
  }
}

TEST_F(ElementProfile, E8m0GivesTheListedBitsAndFlags) {
  for (const json& vector : group("tcvt_e8m0").at("vectors")) {
    EXPECT_EQ(convert(type_of(vector.at("source_type")), DataType::kE8M0, raw(vector.at("input")),
                      {rounding_of(vector.at("rmode")), vector.at("sat")}),
              (Element{raw(vector.at("expected")), flags_of(vector.at("flags"))}))
        << vector;
  }
}

}  // namespace
}  // namespace pto::element
