// Writes output files atomically. Failures are InputErrors that name the file.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <streambuf>
#include <string_view>

namespace pto {

// Where the bytes written to a path go, after all symbolic links.
struct Destination {
  explicit Destination(const std::filesystem::path& given);

  std::filesystem::path path;
  std::optional<int> descriptor;  // of this process, for "-", /dev/stdout or /dev/fd/N
  bool in_place = false;          // a descriptor, a device or a FIFO: it is never replaced
};

// A temporary folder inside `parent`, removed by the destructor. Errors name the file `owner`.
class ScratchFolder {
 public:
  ScratchFolder(const std::filesystem::path& parent, const std::filesystem::path& owner);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path file() const { return path_ / "draft"; }

 private:
  std::filesystem::path path_;
};

// A regular file is written to a temporary file, which commit() renames over it, keeping its mode.
// Without commit() it is unchanged. Devices, FIFOs and descriptors are written directly.
class OutputFile : public std::streambuf {
 public:
  explicit OutputFile(std::filesystem::path path);

  void write(std::string_view bytes);

  // Throws if any write has failed.
  void commit();

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override;
  int_type overflow(int_type byte) override;
  void check(bool succeeded);

  std::filesystem::path path_;
  Destination destination_;
  std::optional<ScratchFolder> scratch_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  int error_ = 0;  // the first errno
};

[[noreturn]] void refuse_output(const std::filesystem::path& path, std::string_view cause);
[[noreturn]] void refuse_output(const std::filesystem::path& path, int error);

}  // namespace pto
