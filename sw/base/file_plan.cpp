#include "sw/base/file_plan.hpp"

#include <fmt/format.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <map>

#include "sw/base/error.hpp"
#include "sw/base/output.hpp"

namespace pto {
namespace {

namespace fs = std::filesystem;
using Content = FilePlan::Content;

// A file's device and inode. One that does not exist yet has its folder's, and a name.
using FileId = std::tuple<dev_t, ino_t, std::string>;

// Nothing for a terminal or /dev/null, which any number of streams can share.
std::optional<FileId> id_of(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) {
    if (S_ISCHR(status.st_mode)) return std::nullopt;
    return FileId{status.st_dev, status.st_ino, ""};
  }
  if (stat(path.parent_path().c_str(), &status) != 0) return std::nullopt;
  return FileId{status.st_dev, status.st_ino, path.filename()};
}

void check_writable(const std::string& given, const Destination& destination) {
  if (destination.descriptor) return;
  if (access(destination.path.c_str(), W_OK) != 0 && errno != ENOENT) refuse_output(given, errno);
  const fs::path folder = destination.path.parent_path();
  if (!destination.in_place && access(folder.c_str(), W_OK) != 0) refuse_output(given, errno);
}

void check_suffix(const FilePlan::Output& output, const Destination& destination) {
  struct Suffix {
    const char* text;
    const char* holds;
    std::vector<Content> written_by;
  };
  static const std::vector<Suffix> kSuffixes{
      {".s", "assembly text", {Content::kAssembly}},
      {".inc", "assembly text", {Content::kAssembly}},
      {".o", "an object", {Content::kProgram}},
      {".elf", "an executable", {Content::kProgram}},
      {".bin", "raw data", {Content::kProgram, Content::kArray}},
      {".npy", "an array", {Content::kArray}},
      {".jsonl", "conformance vectors", {}},
      {".cpp", "C++ source", {}},
      {".hpp", "C++ source", {}}};
  std::error_code absent;
  if (destination.in_place || fs::is_empty(destination.path, absent) || absent) return;
  for (const Suffix& suffix : kSuffixes) {
    if (strcasecmp(destination.path.extension().c_str(), suffix.text) != 0) continue;
    if (std::ranges::count(suffix.written_by, output.content) != 0) return;
    throw InputError(
        fmt::format("{}: by its name this holds {}, which would be lost; name another output",
                    output.path, suffix.holds));
  }
}

}  // namespace

void FilePlan::check() const {
  struct Use {
    std::string_view path;
    std::string_view role;
  };
  std::map<FileId, Use> uses;
  for (const std::string& input : inputs) {
    const fs::path path = input == "-" ? "/dev/stdin" : input;
    std::error_code absent;
    if (fs::is_regular_file(path, absent)) uses.emplace(*id_of(path), Use{input, "an input"});
  }
  for (const Output& output : outputs) {
    if (output.path.empty()) continue;
    const Destination destination(output.path);
    check_writable(output.path, destination);
    const std::optional<FileId> id = id_of(destination.path);
    if (!id) continue;
    if (const auto [use, fresh] = uses.emplace(*id, Use{output.path, "another output"}); !fresh) {
      const auto& [path, role] = use->second;
      throw InputError(fmt::format("{}: this is {} too{}, and would be lost", output.path, role,
                                   path == output.path ? "" : fmt::format(", as {}", path)));
    }
    const bool is_stdout = id == id_of("/dev/stdout");
    if (is_stdout && owns_stdout) refuse_output(output.path, "standard output is for the JSON");
    if (!destination.in_place && (is_stdout || id == id_of("/dev/stderr"))) {
      refuse_output(output.path, "the shell has redirected this command's messages there");
    }
    check_suffix(output, destination);
  }
}

}  // namespace pto
