// Files that are neither .npy nor raw data.

#include "sw/base/file_kind.hpp"
#include "tb/tests/sw/data/fixture.hpp"

namespace pto {
namespace {

using namespace std::string_literals;
using FileKind = test::DataTest;

struct Sample {
  std::string name;
  std::string bytes;
  std::string kind;
};

std::vector<Sample> samples() {
  return {
      {"a.npz", read_file("a_int16.npz"), "a NumPy .npz archive"},
      {"a.pt", "PK\3\4" + std::string(22, 0) + "\x0a\0\0\0a/data.pkl"s, "a PyTorch checkpoint"},
      {"a.safetensors", "\x08\0\0\0\0\0\0\0{\"a\":{}}"s, "a safetensors file"},
      {"k.bin.json", R"({"crc32": 1, "encoding_abi": ""})", "a raw image's manifest"},
      {"a.JSON", " {\n \"a\": [1, 2]}", "JSON text"},
      {"k.elf", "\177ELF\2\1\1", "an ELF file"},
      {"a.pkl", "\x80\x04K\x01.", "a Python pickle"},
      {"a.onnx", "\x08\x09\x12\x01p\x3a\x02\x12\0"s, "an ONNX model"},
      {"a.npy.gz", "\x1f\x8b\x08\0"s, "a gzip file"},
      {"a.h5", "\x89HDF\r\n\x1a\n", "an HDF5 file"},
      {"a.gguf", "GGUF\3\0\0\0"s, "a GGUF model"},
      {"a.txt", "\xff\xfe\x31\0"s, "UTF-16 text"},
  };
}

TEST_F(FileKind, IsNamedInOneLineEvenIfTheSizeFits) {
  for (const auto& [name, bytes, kind] : samples()) {
    write_file(name, bytes);
    write_kernel(bytes.size());
    expect_refused("--in X=" + name, "this is " + kind);
    EXPECT_EQ(std::ranges::count(read_file("err"), '\n'), 1) << name;
    expect_refused("--expect X=" + name, "this is " + kind);
    expect_refusal("matmul --model a_int16.npy " + name, "this is " + kind);
  }
}

TEST_F(FileKind, IsNamedWhateverTheNameIfTheSizeDoesNotFit) {
  write_kernel(3);
  for (const char* name : {"a.bin", "a.npy"}) {
    write_file(name, read_file("a_int16.npz"));
    expect_refused("--in X="s + name, "a NumPy .npz archive");
  }
}

TEST_F(FileKind, OfAGitLfsPointerIsNamedWhateverTheName) {
  const std::string pointer =
      "version https://git-lfs.github.com/spec/v1\noid sha256:" + std::string(64, '0') +
      "\nsize 12\n";
  write_file("a.bin", pointer);
  write_kernel(pointer.size());
  expect_refused("--in X=a.bin", "a Git LFS pointer");
}

TEST_F(FileKind, IsNotGuessedForRawDataThatFits) {
  std::vector<Sample> lookalikes = samples();
  lookalikes.push_back({"", "\x93NUMPY\1\0\2\0ab"s, ""});
  for (const Sample& sample : lookalikes) {
    write_file("a.bin", sample.bytes);
    write_kernel(sample.bytes.size());
    EXPECT_EQ(x_after("--in X=a.bin --expect X=a.bin"), sample.bytes);
  }
}

TEST_F(FileKind, IsNeverFoundForAssembly) {
  EXPECT_EQ(recognise_file(read_file("first.s")), std::nullopt);
  for (const char* text : {"", "GGUF: ebreak 0\n", "PK: ebreak 0\n", "version = 1\n", "MATLAB:\n",
                           "#       {\"a\": 1}\n", "\xEF\xBB\xBF_start:\n"}) {
    EXPECT_EQ(recognise_file(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace pto
