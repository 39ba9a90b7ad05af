// The state of a random program while it is generated: its tiles, data and listing, with helpers to
// load, store and emit bundles. The steps in steps.hpp are written in terms of it.
#pragma once

#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "tb/regress/listing.hpp"
#include "tb/regress/shapes.hpp"
#include "tb/regress/tile_state.hpp"
#include "tb/regress/values.hpp"
#include "tb/sim/config.hpp"

namespace pto::regress {

// The size of `arena`, the memory in which loads and stores overlap. It is aligned to 4 KiB.
inline constexpr unsigned kArenaBytes = 20 * 1024;

// Steps may write the registers from a0 up to this one; the two after it count loops.
inline constexpr unsigned kLastScratch = 21;

// Thrown when tile storage is full. What the step has emitted so far is legal.
struct StepAborted : std::runtime_error {
  StepAborted() : runtime_error("the step has no room for its tiles") {}
};

struct Bundle {
  isa::TileOp op = isa::TileOp::kNone;
  isa::DataType type = isa::DataType::kNone;
  std::string attributes{};            // the words of B.DATR, if it has one
  std::vector<unsigned> dimensions{};  // from LB0 on; 0 leaves one out
  std::vector<Tile> sources{};
  std::vector<isa::TileShape> destinations{};
  std::vector<uint64_t> scalars{};  // for B.IOR
  std::string base{};               // a symbol that is added to the first of them
  std::vector<std::vector<uint64_t>> per_pe_scalars{};  // by PE, if they differ

  isa::Variant variant = isa::Variant::kNone;
  std::string post{};                   // the operands of B.FPATR, if it has one
  std::vector<SharedTile> shared{};     // its Shared sources
  std::optional<SharedTile> written{};  // its Shared destination
  unsigned mask = kAllPes;

  uint8_t predicate_size = 0;  // the TSize of a destination that is a predicate
  bool partial = false;        // of the destinations, as in TileRecord
  bool clean = false;

  void add_attribute(std::string_view word);
};

// Where a tile's rows lie in memory.
struct Rows {
  std::string symbol;
  int offset = 0;
  int stride = 0;
};

class ProgramBuilder : public Random {
 public:
  ProgramBuilder(const sim::Config& config, uint64_t seed);

  [[nodiscard]] const sim::Config& config() const { return config_; }
  [[nodiscard]] unsigned pes() const { return pes_; }

  // A text that is drawn anew for each PE.
  std::string each_pe(const std::function<std::string(unsigned pe)>& text) const;

  // The TSize that steps aim to stay within.
  unsigned largest = kLargestSize;
  // The offset in the arena near which most accesses fall.
  unsigned focus = 0;
  // The hands that destinations go to if there is room, each as often as it is listed.
  std::vector<isa::Hand> preferred_hands;
  // The PEs that run the pieces.
  unsigned active_pes = kAllPes;
  // If set, emit() calls it with every bundle first.
  std::function<void(const Bundle&)> intercept;

  Hands hands;
  SharedTiles shared;

  // Row-major, and of at most `most` physical elements unless 128 B holds more.
  isa::TileShape shape(isa::DataType type, unsigned most = kMostBits / 4);
  // The same as dimensions_of, but now and then without those that have their defaults.
  std::vector<unsigned> dimensions(const isa::TileShape& shape);

  // A readable tile that satisfies `wanted`, or null. Biased to the newest, which may be in flight.
  Tile find(const std::function<bool(const TileRecord&)>& wanted);
  // A usable tile of that shape: as a rule one that exists, so that operations form chains.
  Tile operand(const isa::TileShape& shape);

  // Adds to the program's data, and returns the symbol. Drawn values repeat after 248 bytes.
  Rows place(const isa::TileShape& shape, std::span<const uint64_t> elements);
  Rows place(const isa::TileShape& shape, const Values& values);
  // Rows may be apart, side by side, overlapping, all in one place, or in falling order.
  Rows in_arena(const isa::TileShape& shape);

  // A TLOAD or a TSTORE, without its tile operand.
  Bundle transfer(isa::TileOp op, const isa::TileShape& shape, const Rows& rows);
  // Gives each of several PEs rows of its own in its arena.
  void randomise_per_pe(Bundle& bundle, const isa::TileShape& shape);
  Tile load(const isa::TileShape& shape, const Rows& rows, bool clean = false);
  Tile load(const isa::TileShape& shape, std::span<const uint64_t> elements);
  Tile load(const isa::TileShape& shape, const Values& values);
  void store(const Tile& tile, const Rows& rows);
  void store(const Tile& tile) { store(tile, in_arena(tile->shape)); }

  // Returns the Local destinations. Throws StepAborted if no hand has room for one. Of several PEs,
  // only those are selected that hold its sources.
  std::vector<Tile> emit(Bundle bundle);
  // Writes a bundle that need not be legal. Its sources must have names.
  std::vector<Tile> emit_to(const Bundle& bundle, std::span<const isa::Hand> chosen);
  // Adds a piece that begins a bundle of its own, and names no Local tile.
  void append(std::string code);
  std::string new_label();

  [[nodiscard]] const Listing& listing() const { return listing_; }
  [[nodiscard]] std::string text() const { return to_text(listing_, pes_); }
  [[nodiscard]] size_t data_bytes() const { return data_bytes_; }

 private:
  std::string data_text(std::span<const uint64_t> words, unsigned repeats);
  std::string labelled(const std::string& data);
  std::vector<isa::Hand> choose_hands(const Bundle& bundle);

  const sim::Config& config_;
  unsigned pes_;
  Listing listing_;
  std::string data_;  // for the next piece
  size_t data_bytes_ = 0;
  unsigned labels_ = 0;
  unsigned tiles_ = 0;
};

inline constexpr std::string_view kScalarBundle = "C.BSTART.STD FALL\n";

// Instructions that put a value, or a symbol plus that value, in a register. They use the queues.
std::string set_register(unsigned gpr, uint64_t value, std::string_view symbol = {});

// The bundle, after a scalar one that sets its registers. Each Local source is an @.
std::string bundle_text(Random& random, const Bundle& bundle,
                        std::span<const std::string> destinations);

}  // namespace pto::regress
