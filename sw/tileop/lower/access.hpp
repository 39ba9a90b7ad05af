// The memory that a statement reads or writes.
#pragma once

#include <optional>

#include "sw/tileop/lower/recording.hpp"

namespace pto::tileop {

struct Access {
  Scalar address;
  Scalar stride{};  // in bytes
  Scalar rows{0, 1};
  Scalar columns{0, 1};
  bool reads = false;
  bool writes = false;
  bool indexed = false;                  // a tile of offsets says where the elements are
  const TileVariable* shared = nullptr;  // the Shared tile that it moves
};

// TPREFETCH has none, since it moves no data.
std::optional<Access> access_of(const Recording& recording, const Statement& statement);

// For each node, the buffer that it points into on every path, if there is one.
std::vector<std::optional<size_t>> pointed_buffers(const Recording& recording);

}  // namespace pto::tileop
