// Writes and reads little-endian records in a byte string, with bounds checks.
#pragma once

#include <fmt/format.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "sw/base/error.hpp"

namespace pto::elf {

static_assert(std::endian::native == std::endian::little, "records are copied as they lie");

constexpr uint64_t align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

template <typename T>
void append(std::string& out, const T& record) {
  out.append(reinterpret_cast<const char*>(&record), sizeof record);
}

inline void append_number(std::string& out, uint64_t value, size_t bytes) {
  out.append(reinterpret_cast<const char*>(&value), bytes);
}

// The number in the first eight bytes, or in as many as there are.
inline uint64_t number_in(std::string_view bytes) {
  uint64_t value = 0;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

// Reads part of a file in order. Reading past its end is an InputError that gives the offset.
class ByteReader {
 public:
  // `file_name` must outlive the reader.
  ByteReader(std::string_view bytes, std::string_view file_name)
      : file_name_(file_name), rest_(bytes) {}

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: offset {:#x}: {}", file_name_, offset_, cause));
  }

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

  // A reader of some of what is left, which `what` names.
  [[nodiscard]] ByteReader part(uint64_t start, uint64_t size, std::string_view what) const {
    ByteReader result = *this;
    result.offset_ += start;
    if (start > rest_.size() || size > rest_.size() - start) {
      result.fail(fmt::format("truncated or corrupt: {} needs {} bytes, but the data ends at {:#x}",
                              what, size, offset_ + rest_.size()));
    }
    result.rest_ = rest_.substr(start, size);
    return result;
  }

  ByteReader take(uint64_t size, std::string_view what) {
    const ByteReader result = part(0, size, what);
    rest_.remove_prefix(size);
    offset_ += size;
    return result;
  }

  template <typename T>
  T read(std::string_view what) {
    T record{};
    std::memcpy(&record, take(sizeof record, what).rest_.data(), sizeof record);
    return record;
  }

  std::string_view read_string(std::string_view what) {
    const size_t length = rest_.find('\0');
    if (length == std::string_view::npos) fail(fmt::format("corrupt: {} has no end", what));
    return take(length + 1, what).rest_.substr(0, length);
  }

 private:
  std::string_view file_name_;
  std::string_view rest_;
  uint64_t offset_ = 0;
};

}  // namespace pto::elf
