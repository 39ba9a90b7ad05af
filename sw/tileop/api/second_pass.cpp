#include "sw/tileop/api/second_pass.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include "sw/tileop/lower/loop_body.hpp"

namespace pto::tileop {
namespace {

constexpr size_t kMaxCheckedLoops = 256;  // each costs a fork
constexpr unsigned kTimeoutSeconds = 10;  // the body may wait for a thread that the copy lacks

void isolate_copy() {
  closefrom(0);
  prctl(PR_SET_DUMPABLE, 0);
  std::signal(SIGALRM, SIG_DFL);
  alarm(kTimeoutSeconds);
}

}  // namespace

bool begin_second_pass(Recording& recording, uint32_t loop) {
  if (recording.second_pass || recording.checked_loops.size() == kMaxCheckedLoops ||
      !recording.checked_loops.insert(hash_of_sites(recording, loop)).second) {
    return false;
  }
  void* page =
      mmap(nullptr, sizeof(uint32_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) return false;
  auto* result = static_cast<uint32_t*>(page);
  const pid_t copy = fork();
  if (copy == 0) {
    isolate_copy();
    recording.second_pass = {loop, result};
    return true;
  }
  while (copy > 0 && waitpid(copy, nullptr, 0) < 0 && errno == EINTR) {
  }
  const uint32_t changed = *result;
  munmap(page, sizeof(uint32_t));
  if (changed == 0) return false;
  fail(recording.statements[changed].site,
       fmt::format("this depends on a host variable that changes inside the run-time loop of line "
                   "{}, whose first pass is all that the core repeats; compute it from the loop's "
                   "index, as in `pointer + i * step`, keep it in a Variable, or use a plain `for`",
                   recording.statements[loop].site.line));
}

void end_second_pass(const Recording& recording, bool finished) {
  if (finished) {
    const auto [first, result] = recording.second_pass.value();
    *result = first_change(recording, first, recording.statements.back().partner).value_or(0);
  }
  _exit(0);
}

}  // namespace pto::tileop
