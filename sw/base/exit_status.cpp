#include "sw/base/exit_status.hpp"

#include <csignal>
#include <cstdio>
#include <new>
#include <system_error>

#include "sw/base/error.hpp"

namespace pto {
namespace {

int report(int status, const char* prefix, const char* text) {
  (void)std::fflush(stdout);
  (void)std::fprintf(stderr, "%s%s\n", prefix, text);
  return status;
}

}  // namespace

int exit_status_of(const std::function<int()>& body) noexcept {
  // A file that passes `ulimit -f` is then a failed write, like any other.
  (void)std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = body();
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
    return report(kExitBadInput, "", "standard output cannot be written");
  } catch (const InputError& error) {
    return report(kExitBadInput, "", error.what());
  } catch (const std::bad_alloc&) {
    return report(kExitBadInput, "pto: ", "out of memory");
  } catch (const std::system_error& error) {
    // std::thread reports EAGAIN when it cannot allocate a stack.
    const bool out_of_resources = error.code() == std::errc::resource_unavailable_try_again;
    return report(kExitBadInput,
                  out_of_resources ? "pto: out of memory or threads: " : "pto: ", error.what());
  } catch (const std::exception& error) {
    return report(kExitFailure, "pto: internal error: ", error.what());
  }
}

}  // namespace pto
