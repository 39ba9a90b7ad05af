// The error for bad usage or bad input, which every layer throws.
#pragma once

#include <stdexcept>

namespace pto {

// Bad usage or bad input. The message is complete: it starts with the place, as file:line:column
// or a file and an offset, and gives the cause. The command prints it and exits with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace pto
