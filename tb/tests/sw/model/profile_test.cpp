// The cases of the specification's hardware numeric vectors that concern matrices and their
// conversions.
#include "tb/tests/support/profile.hpp"

#include "sw/model/postprocess.hpp"
#include "sw/model/product.hpp"

namespace pto::model {
namespace {

using isa::DataType;
using namespace test::profile;

class Profile : public Vectors {
 protected:
  static const json& matrix_case(std::string_view id) {
    for (const json& vector : group("matrix")) {
      if (vector.at("id") == id) return vector;
    }
    throw std::out_of_range(std::string(id));
  }
};

uint32_t raw(const json& value) { return static_cast<uint32_t>(number(value)); }

TEST_F(Profile, NarrowCodesHaveTheirValues) {
  for (const json& vector : group("low_precision_encoding")) {
    const double found = decode(type_of(vector.at("data_type")), raw(vector.at("raw")));
    const double wanted = number(vector.at("expected"));
    EXPECT_TRUE(found == wanted || (std::isnan(found) && std::isnan(wanted))) << vector;
  }
  for (const json& vector : group("packed_lane_order")) {
    const DataType type = type_of(vector.at("data_type"));
    const uint32_t byte = raw(vector.at("raw_byte"));
    EXPECT_EQ(decode(type, byte % 16), number(vector.at("expected_logical_lanes")[0]));
    EXPECT_EQ(decode(type, byte / 16), number(vector.at("expected_logical_lanes")[1]));
  }
}

TEST_F(Profile, EveryFloatingOutputHasItsCanonicalNan) {
  for (const auto& mode : isa::rows<isa::Prequant>()) {
    if (mode.from != DataType::kFP32 || !is_float(mode.to)) continue;
    const json& vectors = group("canonical_nan");
    const auto vector = std::find_if(vectors.begin(), vectors.end(), [&](const json& candidate) {
      return type_of(candidate.at("data_type")) == mode.to;
    });
    ASSERT_NE(vector, vectors.end());
    EXPECT_EQ(postprocess({.prequant = mode.id}, 0xffc12345, 0x3f800000, 0).bits,
              raw(vector->at("expected")));
  }
}

TEST_F(Profile, ConversionsRoundAndThenSaturate) {
  for (const char* name : {"rounding", "rounding_before_saturation", "saturation"}) {
    for (const json& vector : group(name)) {
      const DataType type = type_of(vector.at("destination"));
      const Control control{rounding_of(vector.value("mode", "RNE")), vector.value("sat", false)};
      const auto bits =
          static_cast<uint32_t>(round_output(type, number(vector.at("input")), control).bits);
      EXPECT_EQ(is_float(type) ? bits : decode(type, bits), number(vector.at("expected")))
          << vector;
    }
  }
}

TEST_F(Profile, InvalidConversionsGiveTheIndefiniteInteger) {
  for (const json& vector : group("invalid_float_to_integer")) {
    const DataType type = type_of(vector.at("destination"));
    if (element_bits(type) == 64) continue;  // no matrix has such a result
    const json& wanted = vector.at(element_bits(type) == 4 ? "expected_lane_raw" : "expected_raw");
    EXPECT_EQ(round_output(type, number(vector.at("input")), {}), (Element{raw(wanted), kInvalid}))
        << vector;
  }
}

TEST_F(Profile, PostprocessingGivesTheListedBitsAndFlags) {
  for (const json& vector : group("matrix_postprocess")) {
    const auto prequant = isa::from_code<isa::Prequant>(vector.at("mode")).value();
    const PostMode mode{info(prequant).from,
                        prequant,
                        isa::from_code<isa::Relu>(vector.value("relu_mode", 0U)).value(),
                        {.saturate = vector.value("sat", false)}};
    uint32_t sum = 0;
    if (vector.contains("input_raw")) {
      sum = raw(vector.at("input_raw"));
    } else {
      sum = is_float(mode.sum_type) ? fp32(vector.at("input")) : raw(vector.at("input"));
    }
    const auto offset = static_cast<uint64_t>(std::stoll(vector.value("signed_offset", "0")));
    const Element wanted{raw(vector.at("expected_raw")),
                         flags_of(vector.value("expected_flags", json::array()))};
    EXPECT_EQ(mode.output_type(), type_of(vector.at("destination")));
    EXPECT_EQ(postprocess(mode, sum, (offset & 0x1ff) << 37 | fp32(vector.value("fp19_scale", "1")),
                          fp32(vector.value("fp19_alpha", "0")) >> 13),
              wanted)
        << vector;
  }
}

// The elements in row order; a single one fills the tile.
Tile make_tile(DataType type, uint16_t rows, uint16_t columns, const std::vector<uint32_t>& bits) {
  Tile tile({isa::Layout::kRowMajor, type, 7, rows, columns, std::bit_ceil(columns)}, kAllPes);
  for (unsigned i = 0; i < unsigned{rows} * columns; ++i) {
    tile.set_element(i / columns, i % columns, bits[i % bits.size()]);
  }
  return tile;
}

std::vector<uint32_t> each(const json& values, uint32_t (*convert_one)(const json&) = fp32) {
  std::vector<uint32_t> bits;
  for (const json& value : values.flatten()) bits.push_back(convert_one(value));
  return bits;
}

std::vector<uint32_t> multiply(const Product& product) {
  const Sums sums(product);
  std::vector<uint32_t> bits;
  for (unsigned row = 0; row < product.m; ++row) {
    bits.insert(bits.end(), sums.row(row).begin(), sums.row(row).end());
  }
  return bits;
}

TEST_F(Profile, Fp32ProductsTakeABiasOrAnAccumulator) {
  const json& plain = matrix_case("fp32-matmul-2x2");
  const json& biased = matrix_case("fp32-matmul-bias");
  const json& accumulated = matrix_case("fp32-matmul-acc");
  const Tile a = make_tile(DataType::kFP32, 2, 2, each(plain.at("left")));
  const Tile b = make_tile(DataType::kFP32, 2, 2, each(plain.at("right")));
  const Tile bias = make_tile(DataType::kFP32, 1, 2, each(biased.at("bias")));
  const Tile c = make_tile(DataType::kFP32, 1, 2, each(accumulated.at("prior_acc")));
  EXPECT_EQ(multiply({2, 2, 2, {&a}, {&b}}), each(plain.at("expected")));
  EXPECT_EQ(multiply({1, 2, 2, {&a}, {&b}, nullptr, &bias}), each(biased.at("expected_acc")));
  EXPECT_EQ(multiply({1, 2, 2, {&a}, {&b}, &c}), each(accumulated.at("expected_acc")));
}

TEST_F(Profile, AScaleCoversThirtyTwoTerms) {
  const json& vector = matrix_case("mx-k-block-33");
  const Tile a = make_tile(type_of(vector.at("left_type")), 1, 33, {0x38});
  const Tile b = make_tile(type_of(vector.at("right_type")), 33, 1, {0x3c});
  const Tile scale_a = make_tile(DataType::kE8M0, 1, 2, each(vector.at("scale_a"), raw));
  const Tile scale_b = make_tile(DataType::kE8M0, 2, 1, each(vector.at("scale_b"), raw));
  const Tile two = make_tile(DataType::kFP32, 1, 1, {fp32("2")});
  const Tile three = make_tile(DataType::kFP32, 1, 1, {fp32("3")});
  const Factor left{&a, false, &scale_a};
  const Factor right{&b, false, &scale_b};
  EXPECT_EQ(multiply({1, 1, 33, left, right}), each(vector.at("expected_acc")));
  EXPECT_EQ(multiply({1, 1, 33, left, right, nullptr, &two}),
            each(vector.at("expected_acc_with_bias_2")));
  EXPECT_EQ(multiply({1, 1, 33, left, right, &three}),
            each(vector.at("expected_acc_with_prior_3")));

  const json& single = matrix_case("mx-e8m0-scale");
  const Tile base = make_tile(
      DataType::kE4M3, 1, 1,
      {static_cast<uint32_t>(encode(DataType::kE4M3, number(single.at("base"))).value())});
  const Tile scale = make_tile(DataType::kE8M0, 1, 1, {raw(single.at("e8m0"))});
  EXPECT_EQ(multiply({1, 1, 1, {&base, false, &scale}, {&b}}), each(single.at("expected")));
}

TEST_F(Profile, ZerosKeepTheirSigns) {
  const Tile minus_zero = make_tile(DataType::kFP32, 1, 1, {fp32("-0")});
  const Tile one = make_tile(DataType::kFP32, 1, 1, {fp32("1")});
  for (const json& vector : group("signed_zero")) {
    const std::vector<uint32_t> inputs = each(vector.at("inputs"));
    const Tile a = make_tile(DataType::kFP32, 1, 1, {inputs[0]});
    const Tile b = make_tile(DataType::kFP32, 1, 1, {inputs[1]});
    const uint32_t wanted = raw(vector.at("expected"));
    if (vector.at("operation") == "multiply") {
      EXPECT_EQ(multiply({1, 1, 1, {&a}, {&b}, &minus_zero})[0], wanted);
    } else if (vector.at("operation") == "add") {
      EXPECT_EQ(multiply({1, 1, 1, {&a}, {&one}, &b})[0], wanted);
    } else if (vector.at("operation") == "maximum") {
      EXPECT_EQ(max_step(DataType::kFP32, inputs[0], inputs[1], false).bits, wanted);
      EXPECT_EQ(max_step(DataType::kFP32, inputs[1], inputs[0], false).bits, wanted);
    }
  }
}

}  // namespace
}  // namespace pto::model
