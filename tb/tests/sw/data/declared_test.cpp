// Files and values for symbols whose type and shape the program declares.

#include "tb/tests/sw/data/fixture.hpp"

namespace pto {
namespace {

using enum isa::DataType;
using test::bytes_of;
using Declared = test::DataTest;

// The array of the a_*.npy files.
std::string a_as_fp16() { return bytes_of<uint16_t>({0x3c00, 0xc000, 0x4200, 0x4400, 0, 0xc600}); }

TEST_F(Declared, TypeRefusesAFileOfAnotherAndNamesBoth) {
  for (const std::string flag : {"--in", "--expect"}) {
    write_kernel(12, ".array X, FP16, 2, 3");
    expect_refused(flag + " X=a_bfloat16.npy", "BF16, and not FP16");
    expect_refused(flag + " X=a_bfloat16.npy --type X=FP16", "BF16, and not FP16");
    expect_refused(flag + " X=a_int16.npy", "is S16 (2x3 int16), but the symbol is FP16");
    write_kernel(12, ".array X, BF16, 2, 3");
    write_file("h.npy", npy::pack({'f', 2, {2, 3}}, a_as_fp16()));
    expect_refused(flag + " X=h.npy", "is FP16 (2x3 float16), but the symbol is BF16");
    write_kernel(6, ".array X, E5M2, 2, 3");
    expect_refused(flag + " X=a_float8_e4m3fn.npy", "such as E4M3, but the symbol is E5M2");
    write_kernel(6, ".array X, E4M3, 2, 3");
    expect_refused(flag + " X=a_float8_e5m2.npy", "the file is E5M2");
  }
}

TEST_F(Declared, TypeConvertsDefaultTypesAndOthersOnRequest) {
  write_kernel(12, ".array X, FP16, 2, 3");
  save<float>("f.npy", kFP32, {2, 3}, {1, -2, 3, 4, 0, -6});
  write_file("u.npy", npy::pack({'u', 2, {2, 3}}, a_as_fp16()));
  write_file("raw.bin", a_as_fp16());
  for (const char* file :
       {"a_float64.npy", "a_int64.npy", "a_float64.npy --type FP16", "f.npy --type X=FP16",
        "f.npy --type FP16", "a_int16.npy --numbers", "u.npy --bits", "raw.bin"}) {
    EXPECT_EQ(x_after(fmt::format("--in X={}", file)), a_as_fp16()) << file;
  }
  expect_refused("--in X=f.npy", "--type X=FP16 converts it");
  expect_refused("--in X=u.npy --type X=FP16", "--bits or --numbers");
}

TEST_F(Declared, TypeTakesAMorePreciseGoldenFile) {
  write_kernel(2, ".scalar X, FP16");
  save<float>("g.npy", kFP32, {}, {0.1F});
  EXPECT_EQ(pto("run --model k.s --arg X=0.1 --expect X=g.npy").status, 0);
  EXPECT_EQ(pto("run --model k.s --arg X=0.1001 --expect X=g.npy").status, 1);
  EXPECT_EQ(pto("run --model k.s --arg X=0.1001 --expect X=g.npy --atol 1e-3").status, 0);
}

TEST_F(Declared, ShapeRefusesOtherAxesButTakesMergedOnes) {
  write_kernel(12, ".array X, S16, 3, 2");
  expect_refused("--in X=a_int16.npy", "shape is 2x3, but the symbol's is 3x2");
  expect_refused("--expect X=a_int16.npy", "shape is 2x3, but the symbol's is 3x2");
  const std::vector<int16_t> values{1, -2, 3, 4, 0, -6};
  for (const npy::Shape& shape : {npy::Shape{6}, {1, 3, 2}}) {
    save("s.npy", kS16, shape, values);
    EXPECT_EQ(x_after("--in X=s.npy"), bytes_of(values));
  }
  write_kernel(12, ".array X, S16, 1, 6");
  EXPECT_EQ(x_after("--in X=a_int16.npy"), bytes_of(values));
}

TEST_F(Declared, SymbolsRefuseFlagsThatContradictThem) {
  write_kernel(12, ".array X, FP16, 2, 3");
  expect_refused("--type X=BF16", "declares X as FP16, not BF16");
  expect_refused("--shape X=3x2", "declares X as 2x3, not 3x2");
  expect_refused("--in X=a_float64.npy --type BF16", "as FP16, but --type says BF16");
  EXPECT_EQ(x_after("--in X=a_int64.npy --type X=float16 --shape X=2x3"), a_as_fp16());
}

TEST_F(Declared, SymbolsAreSavedWithTheirTypeAndShape) {
  write_kernel(12, ".array X, S16, 2, 3");
  write_file("raw.bin", bytes_of<int16_t>({1, -2, 3, 4, 0, -6}));
  EXPECT_EQ(saved_by("run k.s --in X=raw.bin --out X=d.npy"), read_file("a_int16.npy"));
}

TEST_F(Declared, SymbolsOfEveryTypeReadBackWithNoFlag) {
  for (const isa::DataTypeInfo& type : isa::rows<isa::DataType>()) {
    if (type.id == kNone) continue;
    const size_t row_bytes = ((3U << type.bits_log2) + 7) / 8;
    const std::string bytes(2 * row_bytes, '\3');
    write_kernel(bytes.size(), fmt::format(".array X, {}, 2, 3", type.name));
    write_file("raw.bin", bytes);
    saved_by("run k.s --in X=raw.bin --out X=d.npy");
    EXPECT_EQ(x_after("--in X=d.npy --expect X=d.npy"), bytes) << type.name;
  }
}

TEST_F(Declared, ArgumentsAreNumbersOfTheirType) {
  write_kernel(4, ".scalar X, FP32");
  EXPECT_EQ(x_after("--arg X=1"), bytes_of<float>({1}));
  EXPECT_EQ(x_after("--arg X=1 --bits"), bytes_of<float>({1}));
  EXPECT_EQ(x_after("--arg X=0x40000000 --bits"), bytes_of<float>({2}));
  expect_refused("--arg X=0x40000000", "with --bits");
  write_kernel(1, ".scalar X, S8");
  EXPECT_EQ(x_after("--arg X=-128"), "\x80");
  expect_refused("--arg X=128", "from -128 to 127");
  write_kernel(8, ".scalar X, U64");
  EXPECT_EQ(x_after("--arg X=18446744073709551615"), std::string(8, '\xff'));
  expect_refused("--arg X=-1", "from 0 to 18446744073709551615");
  write_kernel(8, ".array X, S32, 2");
  expect_refused("--arg X=1", "an array");
}

TEST_F(Declared, InputsThatAreNotGivenAreAllNamed) {
  write_kernel(12, "n: .zero 4\n.array X, S16, 2, 3\n.scalar n, U32\n.input X, n");
  expect_refused("", "add --in X=FILE --arg n=N\n");
  expect_refused("--arg n=1 --expect X=a_int16.npy", "add --in X=FILE\n");
  EXPECT_EQ(saved_by("run k.s --arg n=0 --in X=a_int16.npy --out X=d.npy"),
            read_file("a_int16.npy"));
}

}  // namespace
}  // namespace pto
