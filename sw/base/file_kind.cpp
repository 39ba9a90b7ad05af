#include "sw/base/file_kind.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdint>
#include <cstring>

namespace pto {
namespace {

using namespace std::string_view_literals;
using Bytes = std::string_view;

bool contains(Bytes bytes, Bytes part) { return bytes.find(part) != Bytes::npos; }

// The name of a zip archive's first member, or empty.
Bytes first_member(Bytes bytes) {
  constexpr size_t kLengthOffset = 26;
  constexpr size_t kNameOffset = 30;
  if (!bytes.starts_with("PK\3\4") || bytes.size() < kNameOffset) return {};
  uint16_t length = 0;
  std::memcpy(&length, &bytes[kLengthOffset], sizeof(length));
  return bytes.substr(kNameOffset, length);
}

bool is_npz(Bytes bytes) { return first_member(bytes).ends_with(".npy"); }

bool is_checkpoint(Bytes bytes) {
  return first_member(bytes).ends_with(".pkl") ||
         bytes.starts_with("\x80\x02\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19");
}

// Protocols 2 to 5.
bool is_pickle(Bytes bytes) {
  return bytes.size() > 3 && bytes[0] == '\x80' && bytes[1] >= 2 && bytes[1] <= 5 &&
         bytes.back() == '.';
}

// A 64-bit length, and a JSON object of that length.
bool is_safetensors(Bytes bytes) {
  uint64_t length = 0;
  if (bytes.size() < sizeof(length)) return false;
  std::memcpy(&length, bytes.data(), sizeof(length));
  bytes.remove_prefix(sizeof(length));
  return length >= 2 && length <= bytes.size() &&
         (bytes.starts_with("{\"") || bytes.starts_with("{}"));
}

std::optional<uint64_t> take_varint(Bytes& bytes) {
  uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

// A whole protobuf message that begins with ir_version and has a graph.
bool is_onnx(Bytes bytes) {
  constexpr uint64_t kVarint = 0;
  constexpr uint64_t kDelimited = 2;
  constexpr uint64_t kGraphTag = 7 << 3 | kDelimited;
  if (!bytes.starts_with('\x08')) return false;
  bool has_graph = false;
  while (!bytes.empty()) {
    const auto tag = take_varint(bytes);
    const auto value = take_varint(bytes);
    if (!tag || !value) return false;
    if (*tag % 8 == kVarint) continue;
    if (*tag % 8 != kDelimited || *value > bytes.size()) return false;
    bytes.remove_prefix(*value);
    has_graph |= *tag == kGraphTag;
  }
  return has_graph;
}

bool is_json(Bytes bytes) {
  const auto next = [&](char wanted) {
    const size_t at = bytes.find_first_not_of(" \t\r\n");
    if (at == Bytes::npos || bytes[at] != wanted) return false;
    bytes.remove_prefix(at + 1);
    return true;
  };
  return next('{') && next('"');
}

bool is_manifest(Bytes bytes) {
  return is_json(bytes) && contains(bytes, "\"encoding_abi\"") && contains(bytes, "\"crc32\"");
}

bool is_vectors(Bytes bytes) {
  return is_json(bytes) && contains(bytes, "\"entry\"") && contains(bytes, "\"expect\"");
}

// The version's upper bytes tell it from a label that begins with these letters.
bool is_gguf(Bytes bytes) {
  return bytes.starts_with("GGUF") && bytes.size() >= 8 && bytes.substr(5, 3) == "\0\0\0"sv;
}

bool is_lfs_pointer(Bytes bytes) {
  return bytes.starts_with("version https://git-lfs.github.com/spec/") &&
         contains(bytes, "\noid sha256:");
}

constexpr Bytes kAnyExtension = "*";

struct Kind {
  const char* description;
  Bytes extensions;  // each is followed by a space
  Bytes magic;       // the first bytes, unless there is a test
  bool (*test)(Bytes) = nullptr;

  [[nodiscard]] bool matches(Bytes bytes) const {
    return test != nullptr ? test(bytes) : bytes.starts_with(magic);
  }
};

// The first match counts.
constexpr auto kKinds = std::to_array<Kind>({
    {"a NumPy .npy file", ".npy ", "\x93NUMPY"},
    {"a NumPy .npz archive", ".npz .zip ", {}, is_npz},
    {"a PyTorch checkpoint", ".pt .pth .ckpt .pkl .zip ", {}, is_checkpoint},
    {"a zip archive", ".zip .npz .pt .pth .ckpt .keras ", "PK\3\4"},
    {"an empty zip archive", ".zip .npz ", "PK\5\6"},
    {"a safetensors file", ".safetensors ", {}, is_safetensors},
    {"an ELF file", ".elf .o .so ", "\177ELF"},
    {"an ar archive", ".a ", "!<arch>\n"},
    {"a Python pickle", ".pkl .pickle .pt .pth .joblib ", {}, is_pickle},
    {"an ONNX model", ".onnx ", {}, is_onnx},
    {"a GGUF model", ".gguf ", {}, is_gguf},
    {"an HDF5 file", ".h5 .hdf5 .hdf .nc ", "\x89HDF\r\n\x1a\n"},
    {"a MATLAB file", ".mat ", "MATLAB 5.0 MAT-file"},
    {"a MATLAB file", ".mat ", "MATLAB 7.3 MAT-file"},
    {"a gzip file", ".gz .tgz ", "\x1f\x8b\x08"},
    {"an xz file", ".xz ", "\3757zXZ\0"sv},
    {"a Zstandard file", ".zst ", "\x28\xb5\x2f\xfd"},
    {"a PNG image", ".png ", "\x89PNG\r\n\x1a\n"},
    {"a JPEG image", ".jpg .jpeg ", "\xff\xd8\xff"},
    {"a Git LFS pointer", kAnyExtension, {}, is_lfs_pointer},
    {"a raw image's manifest", ".json ", {}, is_manifest},
    {kVectorFile, ".jsonl ", {}, is_vectors},
    {kJsonText, ".json .jsonl ", {}, is_json},
    {"UTF-32 text", ".txt .csv ", "\xff\xfe\0\0"sv},
    {"UTF-16 text", ".txt .csv ", "\xff\xfe"},
    {"UTF-16 text", ".txt .csv ", "\xfe\xff"},
});

const Kind* find_kind(Bytes bytes) {
  const auto* kind = std::ranges::find_if(kKinds, [&](const Kind& k) { return k.matches(bytes); });
  return kind == kKinds.end() ? nullptr : kind;
}

}  // namespace

std::optional<std::string> recognise_file(std::string_view bytes) {
  const Kind* kind = find_kind(bytes);
  if (kind == nullptr) return std::nullopt;
  return kind->description;
}

std::optional<std::string> recognise_named_file(const std::filesystem::path& path,
                                                std::string_view bytes) {
  const Kind* kind = find_kind(bytes);
  if (kind == nullptr) return std::nullopt;
  std::string extension = path.extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<uint8_t>(c)));
  const bool agrees = kind->extensions == kAnyExtension ||
                      (!extension.empty() && contains(kind->extensions, extension + ' '));
  if (!agrees) return std::nullopt;
  return kind->description;
}

}  // namespace pto
