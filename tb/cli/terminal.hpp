// Signal handling and the progress line of an interactive run.
#pragma once

#include <chrono>
#include <cstdint>

namespace pto::cli {

// While one exists, SIGINT, SIGTERM, SIGHUP and SIGPIPE are noted instead of ending the process.
class SignalCatcher {
 public:
  SignalCatcher();
  SignalCatcher(const SignalCatcher&) = delete;
  SignalCatcher& operator=(const SignalCatcher&) = delete;
  ~SignalCatcher();
};

// 0 if none has been noted.
int caught_signal();

// Ends the process by the signal that was noted, if any, so that a calling shell stops too.
void raise_caught_signal();

// A line on standard error, if that is a terminal, once the run has lasted a second.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // `cycles` is 0 for the model alone.
  void show(uint64_t cycles, uint64_t instructions);

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
  Clock::time_point due_;
  bool shown_ = false;
};

}  // namespace pto::cli
