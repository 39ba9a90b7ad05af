// Users' arrays, golden files and regression reports, as the command shows them.

#include <cmath>
#include <nlohmann/json.hpp>

#include "sw/npy/compare.hpp"
#include "sw/numeric/encode.hpp"
#include "tb/tests/sw/data/fixture.hpp"

namespace pto {
namespace {

using isa::DataType;
using nlohmann::json;
using test::bytes_of;
using testing::EndsWith;
using testing::HasSubstr;

class Data : public test::DataTest {
 protected:
  // What libxml2 reads in a file.
  static std::string xpath(const std::string& file, const std::string& path) {
    EXPECT_EQ(shell(fmt::format("xmllint --xpath 'string({})' {}", path, file)), 0);
    std::string text = read_file("out");
    if (text.ends_with('\n')) text.pop_back();
    return text;
  }
};

TEST_F(Data, EveryFormOfAnArrayFillsASymbolAlikeAndIsSavedAsNumpyWould) {
  for (const char* form : {"int16.npy", "version2.npy", "version3.npy", "fortran.npy",
                           "big_endian.npy", "int64.npy --type A=S16", "int64.npy --type s16",
                           "float64.npy --type A=int16", "float8_e5m2.npy --type A=S16"}) {
    EXPECT_EQ(saved_by(fmt::format("run first.s --out A=d.npy --in A=a_{}", form)),
              read_file("a_int16.npy"))
        << form;
  }
}

TEST_F(Data, EveryFormOfAnArrayGivesTheSameProduct) {
  for (const char* form :
       {"float64.npy --type FP16", "int64.npy --type BF16", "fortran.npy --type TF32",
        "int64.npy --type HiF8", "bfloat16.npy --type BF16", "float8_e4m3fn.npy --type E4M3",
        "float8_e5m2.npy --type float8_e5m2", "float4_e2m1fn.npy --type E2M1X2"}) {
    EXPECT_EQ(saved_by(fmt::format("matmul -o d.npy a_{} b_int64.npy", form)),
              read_file("d_float32.npy"))
        << form;
  }
  for (const char* form : {"int64.npy --type S8", "float64.npy --type S4X2", "int4.npy --type int4",
                           "big_endian.npy --b-type S16"}) {
    EXPECT_EQ(saved_by(fmt::format("matmul -o d.npy a_{} b_int64.npy", form)),
              read_file("d_int32.npy"))
        << form;
  }
}

TEST_F(Data, NumbersAreRoundedAsMlDtypesDoes) {
  const npy::Array ramp = load("ramp.npy", DataType::kFP16);
  const npy::Array expected = load("ramp_rounded.npy", DataType::kU8);
  using enum DataType;
  for (uint64_t next = 0; const DataType type : {kE4M3, kE5M2, kE3M2, kE2M3, kE2M1X2}) {
    const npy::Array rounded = npy::convert(ramp, type);
    for (uint64_t i = 0; i < ramp.count(); ++i) {
      ASSERT_EQ(rounded.bits(i), expected.bits(next++)) << name(type) << ' ' << ramp.number(i);
    }
  }
}

TEST(Numbers, ThatATypeCannotHoldAreNotEncoded) {
  using enum DataType;
  EXPECT_EQ(numeric::encode(kS8, -128), 0x80);
  EXPECT_EQ(numeric::encode(kS64, INT64_MAX), INT64_MAX);
  EXPECT_EQ(numeric::encode(kU64, UINT64_MAX), UINT64_MAX);
  EXPECT_EQ(numeric::encode(kE8M0, 0.25), 125);
  const std::vector<std::pair<DataType, npy::Number>> refused{
      {kS8, 128},         {kS8, 0.5},        {kU8, -1},        {kS4X2, 8}, {kS32, NAN},
      {kS64, UINT64_MAX}, {kFP16, 65520},    {kE8M0, 3},       {kE8M0, 0}, {kE2M1X2, 7},
      {kE2M1X2, NAN},     {kE3M2, INFINITY}, {kE4M3, INFINITY}};
  for (const auto& [type, number] : refused) {
    EXPECT_EQ(numeric::encode(type, number), std::nullopt) << name(type) << ' ' << number;
  }
}

TEST_F(Data, AFileThatNeedsATypeNamesTheFlag) {
  expect_refusal("run --model first.s --in A=a_int64.npy", "--type A=S8");
  expect_refusal("run --model first.s --in A=a_float64.npy", "--type A=FP16");
  expect_refusal("run --model first.s --expect A=a_bfloat16.npy --atol 1", "--type A=");
  for (const char* a : {"int64", "float64", "bfloat16", "float8_e4m3fn"}) {
    expect_refusal(fmt::format("matmul --model a_{}.npy b_int64.npy --b-type FP16", a), "--type");
  }
}

TEST_F(Data, AFileThatDoesNotFitGivesBothSizes) {
  write_file("empty.npy", "");
  write_file("stub.npy", read_file("a_int16.npy").substr(0, 30));
  write_file("cut.npy", read_file("a_int16.npy").substr(0, 130));
  write_file("empty.bin", "");
  for (const char* flag : {"--in", "--expect"}) {
    const auto refused = [&](const char* rest, const char* words) {
      expect_refusal(fmt::format("run --model first.s {} A={}", flag, rest), words);
    };
    refused("empty.npy", "empty: it has 0 bytes, and a .npy header needs at least 10");
    refused("stub.npy", "it has 30 bytes, and a .npy header needs at least 128");
    refused("cut.npy", "2 bytes of data follow, but 2x3 int16 takes 12");
    refused("empty.bin", "holds 0 bytes, but the symbol has 12");
    refused("a_int64.npy --type A=FP32", "24 bytes (2x3 int64 as FP32), but the symbol has 12");
    refused("a_int16.npy --shape A=3x2", "shape is 2x3, but the symbol's is 3x2");
    refused("a_bfloat16.npy --type A=E4M3", "have 2 bytes, and those of E4M3 have 1");
    refused("a_int64.npy --type A=U16", "element [0, 1] is -2, which U16 cannot hold");
  }
  expect_refusal("matmul --model --type S8 a_int64.npy a_int16.npy",
                 "it is 2x3 int64; as a_int16.npy has 2 rows, A must be 2x2");
  expect_refusal("matmul --model --type S8 a_int64.npy b_int64.npy --expect b_int64.npy",
                 "shape is 3x3, but the symbol's is 2x3");
}

TEST_F(Data, FlagsThatContradictEachOtherAreRefused) {
  expect_refusal("run --model first.s --in A=a_int16.npy --in A=a_fortran.npy", "an earlier flag");
  expect_refusal("run --model first.s --type A=S16 --type A=U16", "an earlier flag");
  expect_refusal("run --model first.s --out A=x.bin --out D=./x.bin", "another output");
  expect_refusal("run --model first.s --out D=x.npy --type S32", "SYMBOL=S32");
  expect_refusal("run --model first.s --rtol 1", "--expect");
  expect_refusal("run --model first.s --expect A=a_int16.npy --atol nan", "0 or more");
}

TEST_F(Data, AnArgumentIsAnIntegerOrANumberOfItsType) {
  write_kernel(4);
  EXPECT_EQ(x_after("--arg X=-2"), bytes_of<int32_t>({-2}));
  EXPECT_EQ(x_after("--arg X=0.1 --type X=FP32"), bytes_of<float>({0.1F}));
  EXPECT_EQ(x_after("--arg X=1 --type X=BF16"), bytes_of<uint32_t>({0x3f80}));
  expect_refusal("run --model k.s --arg X=0.1", "--type");
  expect_refusal("run --model k.s --arg X=1 --type X=FP64", "has 4 bytes");
}

// first.s gives [[58, -8], [139, 10]].
TEST_F(Data, AGoldenFileIsComparedExactlyOrWithinATolerance) {
  save<int32_t>("right.npy", DataType::kS32, {2, 2}, {58, -8, 139, 10});
  save<double>("near.npy", DataType::kFP64, {2, 2}, {58, -8.5, 141, 10});
  write_file("right.bin", bytes_of<int32_t>({58, -8, 139, 10}));
  write_file("wrong.bin", bytes_of<int32_t>({58, -8, 139, 11}));
  const auto status = [](const std::string& rest) {
    return pto("run --model first.s --expect D=" + rest).status;
  };
  EXPECT_EQ(status("right.npy"), 0);
  EXPECT_EQ(status("right.bin"), 0);
  EXPECT_EQ(status("wrong.bin"), 1);
  EXPECT_EQ(status("wrong.bin --type D=S32 --atol 1"), 0);
  EXPECT_EQ(status("near.npy --type D=S32 --atol 2"), 0);
  EXPECT_EQ(status("near.npy --type D=S32 --atol 1.9"), 1);
  EXPECT_EQ(status("near.npy --type D=S32 --rtol 0.06"), 0);
  EXPECT_EQ(status("near.npy --type D=S32 --rtol 0.05"), 1);
  EXPECT_EQ(status("near.npy --type D=S32 --rtol 0.012 --atol 0.4"), 0);
  EXPECT_EQ(pto("matmul --model --type BF16 a_int64.npy b_int64.npy --expect d_float32.npy").status,
            0);
  EXPECT_EQ(pto("matmul --model --type S8 a_int64.npy b_int64.npy --expect D=a_int64.npy").status,
            1);
}

TEST_F(Data, AColumnOfFourBitResultsHasAByteForEach) {
  save<int64_t>("x.npy", DataType::kS64, {3}, {1, 1, 1});
  save<int64_t>("y.npy", DataType::kS64, {2}, {2, -2});
  saved_by("matmul a_int64.npy x.npy --type S8 --output-type S4X2 --expect y.npy -o d.npy");
  EXPECT_EQ(load("d.npy", DataType::kU8).bytes, "\x02\x0e");
}

TEST_F(Data, ADifferenceIsAMismatchThatShowsTheWorstElementsFirst) {
  save<int32_t>("<\"g\\>.npy", DataType::kS32, {2, 2}, {57, -8, 100, 10});
  const Result result = pto("run --model first.s --json --out D=d.npy --expect 'D=<\"g\\>.npy'");
  EXPECT_EQ(result.status, 1);
  EXPECT_EQ(result.err,
            "Mismatch between D and <\"g\\>.npy: 2 of 4 S32 elements differ; the worst are\n"
            "  [1, 0] is 139 (0x0000008b), expected 100 (0x00000064), off by 39\n"
            "  [0, 0] is 58 (0x0000003a), expected 57 (0x00000039), off by 1\n");
  const json outcome = json::parse(result.out);
  EXPECT_EQ(outcome["status"], "mismatch");
  EXPECT_EQ(outcome["expect"][0]["file"], "<\"g\\>.npy");
  EXPECT_EQ(outcome["expect"][0]["differing"], 2);
  EXPECT_EQ(load("d.npy", DataType::kS32).number(2), 139);
}

TEST(Numbers, ThatAreNotFiniteMatchOnlyTheirLikeWhateverTheTolerance) {
  const auto array = [](const std::vector<float>& values) {
    return npy::Array{DataType::kFP32, {values.size()}, bytes_of(values)};
  };
  const npy::Array special = array({NAN, INFINITY, -INFINITY, 0});
  EXPECT_EQ(npy::compare(special, array({-NAN, INFINITY, -INFINITY, -0.0F})).differing, 0);
  EXPECT_EQ(npy::compare(special, array({1, -INFINITY, NAN, INFINITY}), {1e30, 1e30}).differing, 4);
}

std::vector<json> vectors_of(const std::string& suite, size_t count) {
  std::istringstream lines(read_file(PTO_ROOT "/tb/conformance/" + suite));
  std::vector<json> vectors(count);
  for (json& vector : vectors) lines >> vector;
  return vectors;
}

TEST_F(Data, ParallelVectorsReportInTheOrderOfTheirFile) {
  std::string text;
  for (int i = 0; json & vector : vectors_of("matmul.jsonl", 12)) {
    if (i++ % 3 != 0) vector["expect"]["pc"] = 2;
    text += vector.dump() + "\n";
  }
  write_file("v.jsonl", text);
  const std::string command =
      "conform v.jsonl --config " PTO_CONFIG " --random-state --stalls 30 -j ";
  const Result alone = pto(command + "1");
  EXPECT_THAT(alone.out, EndsWith("\n4 passed, 8 failed\n"));
  EXPECT_EQ(pto(command + "5").out, alone.out);
}

TEST_F(Data, JunitXmlHoldsEveryChosenVectorWhateverItsName) {
  const std::string odd = "a<b>&\"c'\\ ]]>\t\n\xC3\xA9\xF0\x9F\x98\x80";
  std::vector<json> vectors = vectors_of("scalar.jsonl", 3);
  vectors[0]["name"] = "good";
  vectors[1]["name"] = odd + std::string("\0\x1b\xEF\xBF\xBF", 5);
  vectors[1]["expect"]["pc"] = 2;
  vectors[2]["name"] = "left out";
  write_file("<&\xFF\xC0\x80\xED\xA0\x80.jsonl", vectors[0].dump() + "\n" + vectors[1].dump());
  write_file("more.jsonl", vectors[2].dump() + "\n" + vectors[0].dump());
  const Result result =
      pto("conform --model '<&'*.jsonl more.jsonl --filter GOOD --filter '<b>' --junit r.xml");
  EXPECT_EQ(result.status, 1);
  EXPECT_THAT(result.out, EndsWith("\n2 passed, 1 failed\n"));
  EXPECT_EQ(
      xpath("r.xml", "concat(/*/@tests, /*/@failures, count(//testsuite), count(//testcase))"),
      "3123");
  EXPECT_THAT(xpath("r.xml", "//testcase[failure]/@name"),
              testing::StartsWith(odd + "\xEF\xBF\xBD"));
  EXPECT_THAT(xpath("r.xml", "//failure/@message"), HasSubstr("at 0x2, but got"));
  expect_refusal("conform --model more.jsonl --filter good --filter typo", "no vector has 'typo'");
  expect_refusal("conform --model more.jsonl --junit nowhere/r.xml", "cannot be written");
}

}  // namespace
}  // namespace pto
