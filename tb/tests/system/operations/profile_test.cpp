// The cases of the specification's hardware numeric vectors that concern whole vector operations.

#include "tb/tests/support/profile.hpp"

#include "tb/tests/system/operations/trial.hpp"

namespace pto::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;

using Profile = profile::Vectors;

uint32_t raw(const json& text) {
  return static_cast<uint32_t>(std::stoul(text.get<std::string>(), nullptr, 16));
}

// A NaN that is not called canonical has a payload, which shows where it went.
uint32_t fp32(const json& value) {
  const std::string text = value;
  if (text.starts_with("0x")) return raw(value);
  if (text == "canonical-qNaN") return 0x7fc00000;
  if (text.starts_with("qNaN")) return 0x7fc00100U + static_cast<uint8_t>(text.back());
  return std::bit_cast<uint32_t>(std::stof(text));
}

std::vector<float> floats(const json& values) {
  std::vector<float> all;
  for (const json& value : values) all.push_back(std::bit_cast<float>(fp32(value)));
  return all;
}

using Single = VecTile<float, 1, 1>;

std::array<Single, 2> operands(Trial& trial, const json& vector) {
  const auto inputs = floats(vector.at("inputs"));
  return {trial.in<1, 1, float>({inputs.at(0)}), trial.in<1, 1, float>({inputs.at(1)})};
}

TEST_F(Profile, ComparisonsTakeZerosAsEqualAndNansAsUnordered) {
  for (const json& vector : group("comparison")) {
    Trial trial;
    const auto [a, b] = operands(trial, vector);
    Single tile;
    const std::string mode = vector.at("mode");
    tileop::record(isa::TileOp::kTCMP,
                   {.comparison = isa::from_name<isa::Comparison>(mode).value()}, {&tile, &a, &b},
                   {});
    TSELS(tile, tile, trial.in<1, 1, float>({1}), 0);
    EXPECT_THAT(trial.result<float>(tile), ElementsAre(vector.at("expected").get<float>()))
        << vector;
  }
}

TEST_F(Profile, ZerosHaveTheListedSigns) {
  using enum isa::TileOp;
  const std::map<std::string, isa::TileOp> ops{
      {"multiply", kTMUL}, {"add", kTADD}, {"minimum", kTMIN}, {"maximum", kTMAX}};
  for (const json& vector : group("signed_zero")) {
    Trial trial;
    const auto [a, b] = operands(trial, vector);
    const Single tile;
    tileop::record(ops.at(vector.at("operation")), {}, {&tile, &a, &b}, {});
    EXPECT_THAT(trial.result<uint32_t>(tile), ElementsAre(raw(vector.at("expected")))) << vector;
  }
}

TEST_F(Profile, ReductionsHoldAlongRowsAndColumns) {
  for (const json& vector : group("reduction")) {
    for (const std::string axis : {"TROW", "TCOL"}) {
      Trial trial;
      auto inputs = floats(vector.at("inputs"));
      const size_t length = inputs.size();
      inputs.resize(16);
      VecTile<float, 4, 4, DYNAMIC, DYNAMIC> line(axis == "TROW" ? 1 : length,
                                                  axis == "TROW" ? length : 1);
      TLOAD(line, global_tensor<float, RowMajor<4, 4, 1>>(trial.data(inputs)));
      const auto reduced = [&](const auto& tile) {
        const std::string operation = vector.at("operation");
        tileop::record(isa::from_name<isa::TileOp>(axis + operation).value(), {}, {&tile, &line},
                       {});
        return trial.result<uint32_t>(tile).at(0);
      };
      if (vector.contains("expected_index")) {
        EXPECT_EQ(reduced(VecTile<uint32_t, 1, 1>()), vector.at("expected_index")) << axis;
      } else {
        EXPECT_EQ(reduced(Single()), fp32(vector.at("expected"))) << axis << vector;
      }
    }
  }
}

TEST_F(Profile, SortingIsStableAndPutsNansLast) {
  for (const json& vector : group("sort")) {
    for (const std::string direction : {"ascending", "descending"}) {
      Trial trial;
      auto tile = trial.in<1, 32>(floats(vector.at("input_values")));
      VecTile<uint32_t, 1, 32> indices;
      TSORT(tile, indices, tile, 32, direction == "descending");
      trial.out(indices, "indices");
      const auto values = trial.result<uint32_t>(tile);
      const std::vector<uint32_t> wanted = vector.at(direction + "_expected_original_indices");
      EXPECT_EQ(trial.read<uint32_t>("indices"), wanted);
      for (size_t i = 0; i < wanted.size(); ++i) {
        EXPECT_EQ(values.at(i), fp32(vector.at("input_values").at(wanted[i]))) << direction << i;
      }
    }
  }
}

// The listed difference in the source's precision, given to TEXP, makes the value to avoid.
template <typename T>
void check_discriminator(const json& vector) {
  Trial trial;
  const auto narrow = [&](const char* key) {
    return trial.in<1, 1, T>({T::from_bits(static_cast<uint16_t>(raw(vector.at(key))))});
  };
  Single tile;
  TROWEXPANDEXPDIF(tile, narrow("a"), narrow("b"));
  trial.out(tile, "row");
  TCOLEXPANDEXPDIF(tile, narrow("a"), narrow("b"));
  trial.out(tile, "column");
  auto differences = trial.in<1, 2>(
      floats({vector.at("widen_first_sub"), vector.at("source_precision_sub_then_widen")}));
  TEXP(differences, differences);
  const uint32_t wanted = raw(vector.at("widen_first_exp"));
  EXPECT_THAT(trial.result<uint32_t>(differences),
              ElementsAre(wanted, raw(vector.at("source_precision_exp"))));
  EXPECT_THAT(trial.read<uint32_t>("row"), ElementsAre(wanted));
  EXPECT_THAT(trial.read<uint32_t>("column"), ElementsAre(wanted));
}

TEST_F(Profile, MixedExponentialDifferencesWidenFirst) {
  const json& vectors = group("mixed_expdif").at("discriminator_vectors");
  ASSERT_EQ(vectors.size(), 2U);
  check_discriminator<half>(vectors[0]);
  check_discriminator<bfloat16>(vectors[1]);
}

TEST_F(Profile, ExponentialDifferencesTakeTheListedPairsOfTypesAndNoOther) {
  const json& mixed = group("mixed_expdif");
  const std::set<std::array<std::string, 2>> pairs = mixed.at("accepted_source_destination_pairs");
  for (const std::string op : mixed.at("accepted_operations")) {
    for (const char* from : {"FP64", "FP32", "TF32", "FP16", "BF16", "E5M2"}) {
      for (const char* to : {"FP64", "FP32", "TF32", "FP16", "BF16", "E5M2"}) {
        EXPECT_EQ(run_typed(op, profile::type_of(from), profile::type_of(to)).fault.fault_class(),
                  pairs.contains({from, to}) ? isa::FaultClass::kSoftwareBreakpoint
                                             : isa::FaultClass::kTileLegality)
            << op << ' ' << from << " to " << to;
      }
    }
  }
}

TEST_F(Profile, OnlyTheListedTypesConvertToAScale) {
  const json& scales = group("tcvt_e8m0");
  for (const json& from : scales.at("contract").at("accepted_source_types")) {
    EXPECT_TRUE(ok(run_typed("TCVT", profile::type_of(from), isa::DataType::kE8M0))) << from;
  }
  for (const json& from : scales.at("unsupported_source_types")) {
    const sim::Outcome outcome = run_typed("TCVT", profile::type_of(from), isa::DataType::kE8M0);
    EXPECT_TRUE(breaks(outcome, isa::Rule::kVectorTarget)) << from;
  }
}

TEST_F(Profile, ThePublicNamesOfRoundingModesHaveTheirCodes) {
  using enum RoundMode;
  std::map<std::string, RoundMode> modes{{"CAST_NONE", CAST_NONE},   {"CAST_RINT", CAST_RINT},
                                         {"CAST_ROUND", CAST_ROUND}, {"CAST_FLOOR", CAST_FLOOR},
                                         {"CAST_CEIL", CAST_CEIL},   {"CAST_TRUNC", CAST_TRUNC},
                                         {"CAST_ODD", CAST_ODD}};
  for (const json& vector : group("rounding_selection")) {
    if (!vector.contains("public_name")) continue;
    const std::string name = vector.at("public_name");
    EXPECT_EQ(static_cast<int>(modes.at(name)), vector.at("bundle_rmode").get<int>()) << name;
    modes.erase(name);
  }
  EXPECT_THAT(modes, testing::IsEmpty());
}

TEST_F(Profile, PackedElementsConvertLowNibbleFirst) {
  for (const json& vector : group("packed_lane_order")) {
    Trial trial;
    const isa::DataType type = profile::type_of(vector.at("data_type"));
    const AnyTile packed({type, isa::Layout::kRowMajor, 1, 2, 1, 2}, 1, 2);
    const Pointer<uint32_t> byte(trial.data<uint32_t>({raw(vector.at("raw_byte"))}));
    const AnyTensor tensor = AnyTensor::over(type, byte.address(), 1, 2, 2);
    const VecTile<float, 1, 2> wide;
    tileop::record(isa::TileOp::kTLOAD, {}, {&packed}, {.tensor = &tensor});
    tileop::record(isa::TileOp::kTCVT, {}, {&wide, &packed}, {});
    EXPECT_EQ(trial.result<float>(wide), floats(vector.at("expected_logical_lanes"))) << vector;
  }
}

TEST_F(Profile, ConversionsTakeTheirRoundingFromTheBundle) {
  const auto converted = [](const json& input, isa::Rounding rounding) {
    Trial trial;
    const VecTile<int32_t, 1, 1> whole;
    const auto real = trial.in<1, 1>(floats(json::array({input})));
    tileop::record(isa::TileOp::kTCVT, {.rounding = rounding}, {&whole, &real}, {});
    return std::to_string(trial.result<int32_t>(whole).at(0));
  };
  for (const json& vector : group("rounding")) {
    const std::string mode = vector.at("mode");
    const auto rounding =
        isa::from_name<isa::Rounding>(mode == "RDN" ? "RTM" : (mode == "RUP" ? "RTP" : mode));
    EXPECT_EQ(converted(vector.at("input"), rounding.value()), vector.at("expected")) << vector;
    if (mode == "RTZ") {
      EXPECT_EQ(converted(vector.at("input"), isa::Rounding::kRNONE), vector.at("expected"));
    }
  }
}

}  // namespace
}  // namespace pto::test
