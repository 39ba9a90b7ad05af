#include "tb/sim/wave_file.hpp"

#include <csetjmp>
#include <csignal>
#include <memory>
#include <mutex>

#include "sw/base/output.hpp"

namespace pto::sim {
namespace {

constexpr std::string_view kDiskFull = "there is no space left on its disk, or in /tmp";

thread_local sigjmp_buf* recovery = nullptr;
struct sigaction earlier_bus_action;

// Outside guard(), the access is tried again under the earlier handler.
void on_bus_error(int signal) {
  if (recovery != nullptr) siglongjmp(*recovery, 1);
  sigaction(signal, &earlier_bus_action, nullptr);
}

void catch_bus_errors() {
  struct sigaction action {};
  action.sa_handler = on_bus_error;
  action.sa_flags = SA_NODEFER;
  sigaction(SIGBUS, &action, &earlier_bus_action);
}

}  // namespace

WaveFile::WaveFile(std::filesystem::path path, const std::function<bool(const char*)>& open)
    : path_(std::move(path)) {
  static std::once_flag installed;
  std::call_once(installed, catch_bus_errors);
  const Destination destination(path_);
  const ScratchFolder folder(destination.in_place ? std::filesystem::temp_directory_path()
                                                  : destination.path.parent_path(),
                             path_);
  if (!open(folder.file().c_str())) refuse_output(path_, kDiskFull);
  scratch_.open(folder.file(), std::ios::binary);
}

void WaveFile::guard(const std::function<void()>& call) const {
  sigjmp_buf here;
  const std::unique_ptr<sigjmp_buf*, void (*)(sigjmp_buf**)> armed(
      &recovery, [](sigjmp_buf** target) { *target = nullptr; });
  if (sigsetjmp(here, 0) != 0) refuse_output(path_, kDiskFull);
  recovery = &here;
  call();
}

// An FST file is a chain of blocks. Each has a byte for its type and then a big-endian length,
// which counts itself. The hierarchy is written when the file is closed.
bool WaveFile::is_complete() {
  constexpr uint8_t kHierarchy = 4;
  constexpr uint8_t kHierarchyLz4 = 6;
  constexpr uint8_t kHierarchyLz4Twice = 7;
  const auto size = static_cast<uint64_t>(scratch_.seekg(0, std::ios::end).tellg());
  bool closed = false;
  for (uint64_t at = 0; at < size;) {
    scratch_.seekg(static_cast<std::streamoff>(at));
    const int type = scratch_.get();
    uint64_t length = 0;
    for (size_t i = 0; i < sizeof(length); ++i) {
      length = length << 8 | static_cast<uint8_t>(scratch_.get());
    }
    if (!scratch_ || length < sizeof(length) || length >= size - at) return false;
    closed |= type == kHierarchy || type == kHierarchyLz4 || type == kHierarchyLz4Twice;
    at += 1 + length;
  }
  return closed;
}

void WaveFile::commit() {
  if (!is_complete()) refuse_output(path_, kDiskFull);
  OutputFile file(path_);
  std::ostream(&file) << scratch_.seekg(0).rdbuf();
  file.commit();
}

}  // namespace pto::sim
