// Runs pto matmul on arrays that a test makes, and reads D back as numbers.
#pragma once

#include "tb/tests/support/command.hpp"
#include "tb/tests/system/matmul/reference.hpp"

namespace pto::test {

class MatmulTest : public CommandTest {
 protected:
  static std::vector<double> saved(const char* path, std::string_view type, size_t rows,
                                   size_t columns) {
    std::string bytes = read_file(path);
    npy::unpack(bytes, path);
    return reference::decode(reference::type_named(type), bytes, rows, columns);
  }
};

}  // namespace pto::test
