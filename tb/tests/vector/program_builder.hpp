// Writes a legal program of tile bundles, one random step after another. It keeps track of the
// hands and holds the program's data; what a step does is up to its caller.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "sw/isa/fault.hpp"

namespace pto::test {

inline constexpr unsigned kMostBits = 8 * isa::kMaxTileBytes;  // of a tile

unsigned bits_of(isa::DataType type);

// The physical elements of a tile, padding included.
unsigned capacity(const isa::TileShape& shape);

// The least TSize that holds that many bits, which is over 7 if none does.
uint8_t size_for(unsigned bits);

class ProgramBuilder {
 public:
  // A tile keeps its id as it ages.
  struct Tile {
    unsigned id = 0;
    isa::TileShape shape;
    bool predicate = false;  // of the tiles that have `shape`
  };

  struct Bundle {
    isa::TileOp op = isa::TileOp::kNone;
    isa::DataType type = isa::DataType::kNone;
    std::string attributes{};            // the words of B.DATR, if it has one
    std::vector<unsigned> dimensions{};  // from LB0 on
    std::vector<Tile> sources{};
    std::vector<isa::TileShape> destinations{};
    std::vector<uint64_t> scalars{};  // for B.IOR
    uint8_t predicate_size = 0;       // the TSize of a destination that is a predicate
  };

  using Values = std::function<uint64_t(unsigned row, unsigned column)>;

  ProgramBuilder(uint64_t seed, unsigned hand_bytes) : random_(seed), hand_bytes_(hand_bytes) {}

  uint64_t word() { return random_(); }
  unsigned below(size_t bound) { return static_cast<unsigned>(random_() % bound); }
  // From 1 to `most`, and often `most`.
  uint16_t up_to(unsigned most);

  template <typename Range>
  typename Range::value_type pick(const Range& range) {
    return range[below(range.size())];
  }

  // Row-major, with any pitch, and of at most `most` physical elements unless 128 B holds more.
  isa::TileShape shape(isa::DataType type, unsigned most = 16384);

  // Legal encodings: for each call either mild numbers, or any number and many special values.
  Values values(isa::DataType type);

  // A tile that stays readable while one bundle's other sources are loaded.
  std::optional<Tile> find(const std::function<bool(const Tile&)>& wanted);

  Tile load(const isa::TileShape& shape, const Values& values);
  Tile load(const isa::TileShape& shape) { return load(shape, values(shape.type)); }
  // A tile of that shape: as a rule one that exists, so that operations form chains.
  Tile operand(const isa::TileShape& shape);
  void store(const Tile& tile);

  // Returns the destinations, each in a random hand.
  std::vector<Tile> emit(const Bundle& bundle);
  // Assembly that leaves the hands and s0 as they are.
  void append(std::string_view text) { text_ += text; }

  // Adds to the program's data, and returns the offset from s0.
  size_t place(std::span<const uint8_t> bytes);

  // The whole program, which ends with an ebreak.
  [[nodiscard]] std::string text() const;

 private:
  struct Held {
    Tile tile;
    unsigned bytes;
  };

  [[nodiscard]] std::string name(const Tile& tile) const;
  std::string push(const Tile& tile, unsigned bytes);
  void header(const Bundle& bundle);
  void transfer(isa::TileOp op, const isa::TileShape& shape, std::span<const uint8_t> bytes);

  std::mt19937_64 random_;
  unsigned hand_bytes_;
  unsigned tiles_ = 0;
  std::array<std::deque<Held>, 4> hands_;  // newest first
  std::vector<uint8_t> data_;
  std::string text_;
};

// LB0 to LB2 for a tile of this shape.
std::vector<unsigned> dimensions_of(const isa::TileShape& shape);

}  // namespace pto::test
