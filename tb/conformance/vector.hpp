// Conformance vectors: a program, and the outcome that the specification gives for it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "tb/sim/run.hpp"

namespace pto::conformance {

inline constexpr uint64_t kMemoryBytes = 64 * 1024;

struct Bytes {
  uint64_t address = 0;
  std::vector<uint8_t> values;
};

struct Vector {
  std::string file;
  std::string name;
  uint64_t entry = 0;
  std::vector<Bytes> memory;

  isa::FaultClass fault = isa::FaultClass::kNone;
  uint64_t pc = 0;
  uint64_t address = 0;  // of a DataPage or DataAlignment fault
  unsigned flags = 0;
  std::vector<Bytes> writes;
};

constexpr bool has_address(isa::FaultClass fault) {
  return fault == isa::FaultClass::kDataPage || fault == isa::FaultClass::kDataAlignment;
}

sim::Program loaded(const Vector& vector);

// One JSON object a line. A malformed or empty file is an InputError, with file:line:column.
std::vector<Vector> read_vectors(const std::filesystem::path& path);

// Runs a vector, and returns why it failed, if it did. Its name is mixed into the seed, so that
// vectors get different timings, and one that is run alone gets the same as in its suite.
std::optional<std::string> check(const Vector& vector, sim::Options options);

// Vectors are written for one PE. Four that run the same program on the same memory give the same
// result, unless the program is of one of these kinds; then the vector is skipped.
struct OnePeKind {
  std::string_view name;
  std::string_view reason;
};

// Null if four PEs must pass the vector. What it expects plays no part in this.
const OnePeKind* needs_one_pe(const Vector& vector);

}  // namespace pto::conformance
