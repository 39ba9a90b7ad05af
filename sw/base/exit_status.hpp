// Exit statuses, and the top-level exception handler that every command uses.
#pragma once

#include <functional>

namespace pto {

inline constexpr int kExitSuccess = 0;
inline constexpr int kExitFailure = 1;   // a kernel, a vector or the tool itself went wrong
inline constexpr int kExitBadInput = 2;  // or too little memory or disk for it

// Runs a command's body. An exception becomes a message on standard error, and the status.
int exit_status_of(const std::function<int()>& body) noexcept;

}  // namespace pto
