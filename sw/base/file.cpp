#include "sw/base/file.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

#include "sw/base/error.hpp"

namespace pto {
namespace {

namespace fs = std::filesystem;

struct Closer {
  void operator()(std::FILE* file) const { (void)std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

[[noreturn]] void fail(const fs::path& path, std::string_view action, int error) {
  throw InputError(fmt::format("{}: cannot be {}: {}", path.string(), action,
                               std::generic_category().message(error)));
}

[[noreturn]] void refuse_size(const fs::path& path, size_t limit) {
  throw InputError(fmt::format("{}: larger than the limit of {} bytes", path.string(), limit));
}

// Returns 0, or the reason for failing.
int put(std::FILE* file, std::string_view bytes) {
  const bool written = file != nullptr &&
                       std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
                       std::fflush(file) == 0;
  return written ? 0 : errno;
}

int put(const fs::path& path, std::string_view bytes) {
  return put(File(std::fopen(path.c_str(), "wb")).get(), bytes);
}

int replace(const fs::path& path, std::string_view bytes) {
  // Through a symbolic link, it is the link's target that is replaced.
  std::error_code error;
  const fs::path target = fs::weakly_canonical(path, error);
  if (error) return error.value();
  const fs::path draft = fmt::format("{}.{}.tmp", target.string(), getpid());
  int cause = put(draft, bytes);
  if (cause == 0 && std::rename(draft.c_str(), target.c_str()) != 0) cause = errno;
  if (cause != 0) fs::remove(draft, error);
  return cause;
}

}  // namespace

std::string read_file(const fs::path& path, size_t limit) {
  File opened;
  std::string bytes;
  if (path != "-") {
    opened.reset(std::fopen(path.c_str(), "rb"));
    if (!opened) fail(path, "read", errno);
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
  if (std::ferror(file) != 0) fail(path, "read", errno);
  return bytes;
}

std::string read_text(const fs::path& path, size_t limit) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = read_file(path, limit);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return text;
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::error_code absent;
  int cause = 0;
  if (path == "-") {
    cause = put(stdout, bytes);
  } else if (fs::is_other(path, absent)) {
    cause = put(path, bytes);  // a device or a pipe must not be replaced
  } else {
    cause = replace(path, bytes);
  }
  if (cause != 0) fail(path, "written", cause);
}

}  // namespace pto
