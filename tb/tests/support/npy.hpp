// Makes the .npy and raw files that tests give to the command.
#pragma once

#include "sw/base/file.hpp"
#include "sw/npy/npy.hpp"

namespace pto::test {

template <typename T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// `kind` is NumPy's letter: f, i or u.
template <typename T>
void save(const char* path, char kind, npy::Shape shape, const std::vector<T>& values) {
  write_file(path, npy::pack({kind, sizeof(T), std::move(shape)}, bytes_of(values)));
}

// A file with exactly this header, made without sw/npy.
inline std::string npy_file(const std::string& header, const std::string& data, char version = 1) {
  std::string file = "\x93NUMPY";
  file += {version, 0, static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
  return file + std::string(version == 1 ? 0 : 2, '\0') + header + data;
}

}  // namespace pto::test
