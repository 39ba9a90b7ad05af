// Runs pto matmul on arrays that a test makes, and reads D back as numbers.
#pragma once

#include "sw/npy/npy.hpp"
#include "tb/tests/support/command.hpp"
#include "tb/tests/system/matmul/reference.hpp"

namespace pto::test {

class MatmulTest : public CommandTest {
 protected:
  template <typename T>
  static void save(const char* path, char kind, npy::Shape shape, const std::vector<T>& values) {
    write_file(path, npy::pack({kind, sizeof(T), std::move(shape)}, bytes_of(values)));
  }

  static std::vector<double> saved(const char* path, std::string_view type, size_t rows,
                                   size_t columns) {
    std::string bytes = read_file(path);
    npy::unpack(bytes, path);
    return reference::decode(reference::type_named(type), bytes, rows, columns);
  }
};

}  // namespace pto::test
