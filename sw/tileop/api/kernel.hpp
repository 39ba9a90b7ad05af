// A kernel's entry point: its buffers and arguments, and the program that it becomes.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "sw/tileop/api/target.hpp"
#include "sw/tileop/api/tensor.hpp"

namespace pto {

namespace tileop {
class Recording;
}

// While it exists, this thread's tile operations are recorded in it. Whatever is wrong with a
// kernel is a pto::InputError that begins with the place in the kernel's source.
class Kernel {
 public:
  explicit Kernel(const Target& target = {});
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  ~Kernel();

  // A symbol of the program with room for rows x columns elements, all zero. The pointer stands for
  // that symbol: it may be moved about and passed on, but the host cannot read or write through it.
  template <typename T>
  T* buffer(std::string_view name, int64_t rows, int64_t columns, Site site = Site::here()) {
    return static_cast<T*>(buffer(name, tileop::kDataType<T>, rows, columns, site));
  }
  template <typename T>
  T* buffer(std::string_view name, int64_t elements, Site site = Site::here()) {
    return buffer<T>(name, 1, elements, site);
  }
  void* buffer(std::string_view name, isa::DataType type, int64_t rows, int64_t columns,
               Site site = Site::here());

  // A buffer that starts with these contents.
  template <typename T>
  T* data(std::string_view name, std::span<const T> contents, Site site = Site::here()) {
    const std::string_view bytes(reinterpret_cast<const char*>(contents.data()),
                                 contents.size_bytes());
    return static_cast<T*>(initialised(name, bytes, site));
  }

  // A 64-bit symbol that the kernel reads as it starts. `pto run --arg NAME=N` gives it a value.
  Value argument(std::string_view name, int64_t initial = 0, Site site = Site::here());

  // An executable, and assembly text that gives the same bytes in memory.
  [[nodiscard]] std::string elf();
  [[nodiscard]] std::string assembly();

  // Assembly text if the name ends in .s, and otherwise an executable.
  void write(const std::string& path);

  [[nodiscard]] const Target& target() const { return target_; }

 private:
  void* initialised(std::string_view name, std::string_view contents, Site site);

  Target target_;
  std::unique_ptr<tileop::Recording> recording_;
};

// A whole main(): records `kernel` and writes it to each file on the command line. It prints an
// error and returns 2 if that fails.
int build_kernel(int argc, char** argv, void (*kernel)(Kernel&), const Target& target = {});

}  // namespace pto
