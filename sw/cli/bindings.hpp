// Ties files and values from the command line to a program's symbols.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "sw/cli/run.hpp"
#include "sw/npy/npy.hpp"

namespace pto::cli {

struct Output {
  std::filesystem::path path;
  std::span<const uint8_t> bytes;    // in the program's memory
  std::optional<npy::Header> array;  // for a .npy file

  void write() const;
};

// Puts the inputs into memory. The outputs are checked too, so that no run is wasted on a mistake.
std::vector<Output> bind_symbols(const RunArguments& arguments, sim::Program& program);

// Throws InputError unless a file of that name could be made.
void require_writable(const std::filesystem::path& path);

}  // namespace pto::cli
