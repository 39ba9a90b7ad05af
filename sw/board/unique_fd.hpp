// Owns a file descriptor, or -1, and closes it in the destructor.
#pragma once

#include <unistd.h>

#include <utility>

namespace pto::board {

class UniqueFd {
 public:
  explicit UniqueFd(int number) : number_(number) {}
  UniqueFd(const UniqueFd&) = delete;
  UniqueFd& operator=(const UniqueFd&) = delete;
  ~UniqueFd() { close(); }

  [[nodiscard]] int number() const { return number_; }

  void close() {
    if (number_ >= 0) ::close(std::exchange(number_, -1));
  }

 private:
  int number_;
};

}  // namespace pto::board
