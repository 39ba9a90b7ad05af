#include "sw/base/file.hpp"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "sw/base/error.hpp"
#include "sw/base/output.hpp"

namespace pto {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const fs::path& path, int error) {
  throw InputError(
      fmt::format("{}: cannot be read: {}", path.string(), std::generic_category().message(error)));
}

[[noreturn]] void refuse_size(const fs::path& path, size_t limit) {
  throw InputError(fmt::format("{}: larger than the limit of {} bytes", path.string(), limit));
}

}  // namespace

std::string read_file(const fs::path& path, size_t limit) {
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> opened{nullptr, std::fclose};
  std::string bytes;
  if (path != "-") {
    opened.reset(std::fopen(path.c_str(), "rb"));
    if (!opened) fail(path, errno);
    std::error_code unsized;
    const uintmax_t size = fs::file_size(path, unsized);
    if (!unsized && size > limit) refuse_size(path, limit);
    if (!unsized) bytes.reserve(size);
  }
  std::FILE* const file = opened ? opened.get() : stdin;
  std::array<char, 1 << 16> chunk{};
  while (const size_t count = std::fread(chunk.data(), 1, chunk.size(), file)) {
    if (count > limit - bytes.size()) refuse_size(path, limit);
    bytes.append(chunk.data(), count);
  }
  if (std::ferror(file) != 0) fail(path, errno);
  return bytes;
}

std::string read_text(const fs::path& path, size_t limit) {
  std::string text = read_file(path, limit);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

void write_file(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

}  // namespace pto
