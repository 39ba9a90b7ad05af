// Whether a file holds bits or numbers, and what conversion may lose.

#include "sw/numeric/encode.hpp"
#include "tb/tests/sw/data/fixture.hpp"

namespace pto {
namespace {

using enum isa::DataType;
using test::bytes_of;
using Reading = test::DataTest;

TEST_F(Reading, OfIntegersThatCouldBeBitsOrNumbersNeedsAFlag) {
  struct Case {
    isa::DataType file;
    std::string type;
    std::string as_bits;  // of the item 64
    std::string as_number;
  };
  const auto byte = [](uint8_t bits) { return bytes_of<uint8_t>({bits}); };
  const auto half = [](uint16_t bits) { return bytes_of<uint16_t>({bits}); };
  const std::vector<Case> cases{{kS8, "E4M3", byte(0x40), byte(0x68)},
                                {kU8, "E5M2", byte(0x40), byte(0x54)},
                                {kS8, "E8M0", byte(0x40), byte(0x85)},
                                {kU16, "BF16", half(64), half(0x4280)},
                                {kS32, "BF16", half(64), half(0x4280)},
                                {kS16, "FP16", half(64), half(0x5400)},
                                {kU16, "FP16", half(64), half(0x5400)},
                                {kS32, "FP32", bytes_of<uint32_t>({64}), bytes_of<float>({64})},
                                {kU32, "TF32", bytes_of<uint32_t>({64}), bytes_of<float>({64})}};
  for (const auto& [file, type, as_bits, as_number] : cases) {
    const npy::Header header = npy::header_of(file, {1});
    write_file("i.npy", npy::pack(header, bytes_of<uint64_t>({64}).substr(0, header.item_bytes)));
    write_kernel(as_bits.size());
    const std::string flags = "X=i.npy --type X=" + type;
    expect_refused("--in " + flags, "--bits or --numbers");
    expect_refused("--expect " + flags, "--bits or --numbers");
    EXPECT_EQ(x_after("--bits --in " + flags + " --expect X=i.npy"), as_bits);
    EXPECT_EQ(x_after("--numbers --in " + flags + " --expect X=i.npy"), as_number);
  }
  expect_refusal("matmul --model a_int16.npy b_int64.npy --type BF16", "--bits or --numbers");
}

TEST_F(Reading, OfIntegersTooNarrowForBitsIsAsNumbers) {
  write_kernel(2);
  save<int8_t>("i.npy", kS8, {1}, {-2});
  EXPECT_EQ(x_after("--in X=i.npy --type X=BF16"), bytes_of<uint16_t>({0xc000}));
  expect_refused("--in X=i.npy --type X=BF16 --bits", "8 bits are too few");
}

TEST_F(Reading, OfWideItemsAsBitsLosesNone) {
  write_kernel(4);
  save<int32_t>("i.npy", kS32, {2}, {0xc000, -0x4000});
  EXPECT_EQ(x_after("--in X=i.npy --type X=BF16 --bits"), bytes_of<uint16_t>({0xc000, 0xc000}));
  save<int32_t>("i.npy", kS32, {2}, {0, 0x10000});
  expect_refused("--in X=i.npy --type X=BF16 --bits", "item [1] is 0x10000");
}

TEST_F(Reading, OfTheOtherSignednessWrapsOnlyWithTheFlag) {
  write_kernel(1);
  save<uint8_t>("i.npy", kU8, {1}, {200});
  expect_refused("--in X=i.npy --type X=S8", "200, which S8 cannot hold");
  EXPECT_EQ(x_after("--in X=i.npy --type X=S8 --bits"), "\xc8");
}

TEST_F(Reading, OfUint8IsAlwaysAsBitsForScalesAndFp4) {
  write_kernel(2);
  save<uint8_t>("i.npy", kU8, {2}, {4, 2});
  for (const char* flags : {"E8M0", "E8M0 --numbers", "E2M1X2", "E1M2X2 --numbers"}) {
    EXPECT_EQ(x_after(fmt::format("--in X=i.npy --type X={}", flags)), "\4\2");
  }
}

TEST_F(Reading, OfUint8AsFourBitIntegersIsAsPairsUnlessItCouldBeNumbers) {
  save<uint8_t>("i.npy", kU8, {2, 2}, {1, 2, 3, 4});
  write_kernel(4);
  EXPECT_EQ(x_after("--in X=i.npy --type X=U4X2"), "\1\2\3\4");
  write_kernel(2);
  EXPECT_EQ(x_after("--in X=i.npy --type X=U4X2 --numbers"), "\x21\x43");
  expect_refusal("matmul --model i.npy i.npy --a-type U8 --b-type U4X2", "--bits or --numbers");
}

TEST_F(Reading, OfVoidIsNotAsATypeThatNumpyHas) {
  expect_refusal("matmul --model a_bfloat16.npy b_int64.npy --type FP16", "BF16, and not FP16");
  expect_refusal("matmul --model a_int4.npy b_int64.npy --type S8", "void");
}

TEST_F(Reading, OfBoolGivesZeroOrOne) {
  write_kernel(2);
  write_file("b.npy", npy::pack({'b', 1, {2}}, bytes_of<uint8_t>({0, 255})));
  EXPECT_EQ(x_after("--in X=b.npy"), bytes_of<uint8_t>({0, 1}));
}

TEST_F(Reading, OfNumbersThatAllUnderflowIsRefused) {
  write_kernel(4);
  save<double>("tiny.npy", kFP64, {2}, {0, 1e-9});
  expect_refused("--in X=tiny.npy --type FP16", "every element to 0 (element [1] is 1e-09)");
  expect_refusal("matmul --model tiny.npy tiny.npy --type FP16", "every element to 0");
  expect_refused("--arg X=1e-50 --type X=FP32", "FP32 rounds that to 0");
  save<double>("some.npy", kFP64, {2}, {1, 1e-9});
  EXPECT_EQ(x_after("--in X=some.npy --type FP16"), bytes_of<uint16_t>({0x3c00, 0}));
}

TEST_F(Reading, OfAWideIntegerRoundsOnce) {
  const uint64_t above_tie = (uint64_t{1} << 60) + (uint64_t{1} << 36) + 1;
  EXPECT_EQ(numeric::encode(kFP32, above_tie), 0x5d800001);
  EXPECT_EQ(numeric::encode(kFP32, above_tie - 1), 0x5d800000);
}

TEST_F(Reading, OfAGoldenFileWithAToleranceKeepsItsPrecision) {
  write_kernel(4);
  save<float>("g.npy", kFP32, {1}, {1.0005F});
  const std::string command = "run --model k.s --type X=TF32 --arg X=1 --expect X=g.npy --atol ";
  EXPECT_EQ(pto(command + "1e-4").status, 1);
  EXPECT_EQ(pto(command + "1e-3").status, 0);
}

TEST_F(Reading, OfALeadingZeroIsDecimal) {
  write_kernel(4);
  EXPECT_EQ(x_after("--arg X=010"), bytes_of<int32_t>({10}));
  EXPECT_EQ(x_after("--arg X=010 --type X=FP32"), bytes_of<float>({10}));
  write_kernel(20);
  saved_by("run k.s --shape X=010x02 --out X=d.npy");
  EXPECT_EQ(load("d.npy", kU8).shape, (npy::Shape{10, 2}));
}

}  // namespace
}  // namespace pto
