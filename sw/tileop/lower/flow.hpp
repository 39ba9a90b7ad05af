// Which tiles the variables hold at each point of a recording, on every path that leads there.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "sw/tileop/lower/recording.hpp"

namespace pto::tileop {

inline constexpr unsigned kTilesPerHand = 16;

using Ids = std::vector<uint32_t>;  // in order, each once

// One destination of one bundle.
struct Write {
  uint32_t statement;
  TileUse* use;
};

struct Flow {
  explicit Flow(Recording& recorded);

  Recording& recording;
  std::vector<Write> writes;
  std::vector<uint32_t> first_write;  // of each statement
  std::vector<Ids> live_after;        // the variables that are still to be read
};

struct Held {
  uint32_t variable = 0;
  Ids writes;  // that may have made its tile
  unsigned age = 0;
  int64_t bytes = 0;  // of the tile and the newer ones of its hand

  bool operator==(const Held&) const = default;
};

using Holdings = std::vector<Held>;  // in order of variable

const Held* find(const Holdings& holdings, uint32_t variable);

// Carries the holdings forward through the statements, and shows them to a pass.
class Walk {
 public:
  explicit Walk(const Flow& flow) : flow_(flow) {}
  Walk(const Walk&) = delete;
  Walk& operator=(const Walk&) = delete;
  virtual ~Walk() = default;

  // Returns whether a loop's end has brought news for its start, so that another walk is needed.
  bool walk();

 protected:
  struct Path {
    uint32_t end;  // the statement at which it leaves for the meeting
    Holdings& holdings;
  };

  // Before each statement has its effect.
  virtual void reach(uint32_t at, Holdings& holdings) = 0;
  // Before a new tile joins the holdings.
  virtual void push(uint32_t write, Holdings& holdings) = 0;
  // Two paths meet, with the same variables. At a loop's start, the second is from its end.
  virtual void meet(Path first, Path second) = 0;

  const Flow& flow_;

 private:
  Holdings join(Path first, Path second);

  std::map<uint32_t, Holdings> from_ends_;  // by loop
};

}  // namespace pto::tileop
