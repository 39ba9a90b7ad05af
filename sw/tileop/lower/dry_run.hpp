// Executes the scalar part of a recording on the host, to find the bytes that each access touches.
//
// What the kernel loads is unknown, so a sample stands in for it, and whatever depends on a sample
// is marked as not certain. Once a budget of steps is spent, loops run only their first and last
// iterations.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "sw/tileop/api/target.hpp"
#include "sw/tileop/lower/access.hpp"

namespace pto::tileop {

// Bytes [begin, end), counted from the start of a buffer.
struct ByteRange {
  int64_t begin;
  int64_t end;
};

// A tile's valid rows or columns, where they are more than its tensor has left.
struct Overhang {
  const char* dimension;
  int64_t tile;
  int64_t tensor;
};

// One execution of an access.
struct Touch {
  const Statement& statement;
  const Access& access;
  std::optional<size_t> buffer;
  std::vector<ByteRange> ranges;  // the whole buffer for an indexed access
  bool certain;                   // every run touches at least these bytes
  std::optional<Overhang> overhang{};
};

// Needs the tiles' sizes. Returns whether every access that the PE may execute was visited.
bool dry_run(const Recording& recording, const Target& target, unsigned pe,
             const std::function<void(const Touch&)>& visit);

}  // namespace pto::tileop
