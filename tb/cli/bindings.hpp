// Ties files and values from the command line to a program's symbols.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "sw/npy/npy.hpp"
#include "tb/cli/run.hpp"

namespace pto::cli {

struct Output {
  std::filesystem::path path;
  std::span<const uint8_t> bytes;    // in the program's memory
  std::optional<npy::Header> array;  // for a .npy file

  void write() const;
};

struct Bindings {
  std::vector<Output> outputs;
  std::vector<Expectation> expectations;
};

// Puts the inputs into memory; all that the program declares must be given. The outputs and golden
// files are checked too, so that no run is wasted on a mistake.
Bindings bind_symbols(const RunArguments& arguments, sim::Program& program);

// For a kernel with one result, whose name the arguments may leave out.
std::vector<Expectation> expect_matrix(
    ExpectArguments arguments, sim::Program& program, const std::string& symbol, isa::DataType type,
    const npy::Shape& shape, npy::IntegerFiles integers = npy::IntegerFiles::kUnspecified);

}  // namespace pto::cli
