// Whole-file input and output. Failures are InputErrors that name the file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace pto {

inline constexpr size_t kMaxFileBytes = size_t{1} << 30;
inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// "-" is standard input. A file over `limit` is refused.
std::string read_file(const std::filesystem::path& path, size_t limit = kMaxFileBytes);

// As read_file, without a leading UTF-8 byte order mark.
std::string read_text(const std::filesystem::path& path, size_t limit = kMaxFileBytes);

// Through an OutputFile, so all of `bytes` arrives or the file stays as it was.
// "-" is standard output.
void write_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace pto
