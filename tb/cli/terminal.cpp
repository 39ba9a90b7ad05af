#include "tb/cli/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>

namespace pto::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::array kSignals{SIGINT, SIGTERM, SIGHUP, SIGPIPE};
constexpr const char* kClearLine = "\r\x1b[K";

volatile std::sig_atomic_t caught = 0;

void note(int signal) { caught = signal; }

// A signal that the parent has set to be ignored, as nohup does, stays so.
void handle_signals(void (*handler)(int)) {
  for (const int signal : kSignals) {
    if (std::signal(signal, handler) == SIG_IGN) (void)std::signal(signal, SIG_IGN);
  }
}

}  // namespace

SignalCatcher::SignalCatcher() { handle_signals(note); }
SignalCatcher::~SignalCatcher() { handle_signals(SIG_DFL); }

int caught_signal() { return caught; }

void raise_caught_signal() {
  if (caught != 0) (void)std::raise(caught);
}

Progress::Progress() : due_(isatty(STDERR_FILENO) ? start_ + 1s : Clock::time_point::max()) {}

Progress::~Progress() {
  if (shown_) (void)std::fputs(kClearLine, stderr);
}

void Progress::show(uint64_t cycles, uint64_t instructions) {
  const Clock::time_point now = Clock::now();
  if (now < due_) return;
  due_ = now + 200ms;
  shown_ = true;
  const double seconds = std::chrono::duration<double>(now - start_).count();
  std::string line = fmt::format("{}{:.0f} s: {} instructions", kClearLine, seconds, instructions);
  if (cycles != 0) {
    line +=
        fmt::format(", {} cycles, {:.0f} a second", cycles, static_cast<double>(cycles) / seconds);
  }
  (void)std::fputs(line.c_str(), stderr);
}

}  // namespace pto::cli
