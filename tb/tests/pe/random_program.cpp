#include "tb/tests/pe/random_program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <map>
#include <optional>
#include <random>
#include <vector>

#include "sw/isa/fault.hpp"

namespace pto::test {
namespace {

using isa::DataType;
using isa::Layout;
using isa::TileShape;

constexpr int kArenaBytes = 20 * 1024;
constexpr unsigned kAllPes = 15;

unsigned bits(DataType type) { return 1U << info(type).bits_log2; }
unsigned divide_up(unsigned a, unsigned b) { return (a + b - 1) / b; }

class Generator {
 public:
  Generator(const sim::Config& config, uint64_t seed)
      : random_(seed),
        hand_bytes_(config.setting("HandBytes")),
        pool_bytes_(config.setting("SharedBytes")) {}

  void step() {
    constexpr std::array kSteps{&Generator::load,        &Generator::load_cube,
                                &Generator::store,       &Generator::store,
                                &Generator::move,        &Generator::multiply,
                                &Generator::accumulate,  &Generator::scalar_access,
                                &Generator::load_shared, &Generator::use_shared};
    (this->*pick(kSteps))();
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  struct Source {
    unsigned hand;
    unsigned age;
    TileShape shape;

    [[nodiscard]] std::string name() const {
      return to_string(isa::TileName{false, static_cast<uint8_t>(hand * isa::kTilesPerHand + age)});
    }
  };

  struct SharedTile {
    TileShape shape;
    unsigned mask;
  };

  unsigned below(size_t bound) { return static_cast<unsigned>(random_() % bound); }
  uint16_t up_to(unsigned most) { return static_cast<uint16_t>(below(2) ? most : 1 + below(most)); }

  template <typename Range>
  typename Range::value_type pick(const Range& range) {
    return range[below(range.size())];
  }

  // Names.

  // A tile that stays readable even if the largest destination goes to its hand.
  template <typename Predicate>
  std::optional<Source> source(Predicate wanted) {
    std::vector<Source> found;
    for (unsigned hand = 0; hand < hands_.size(); ++hand) {
      unsigned depth = isa::kMaxTileBytes;
      for (unsigned age = 0; age < hands_[hand].size(); ++age) {
        const TileShape& shape = hands_[hand][age];
        depth += shape.bytes();
        if (depth <= hand_bytes_ && wanted(shape)) found.push_back({hand, age, shape});
      }
    }
    if (found.empty()) return std::nullopt;
    return pick(found);
  }

  std::string push(unsigned hand, const TileShape& shape) {
    hands_[hand].push_front(shape);
    if (hands_[hand].size() > isa::kTilesPerHand) hands_[hand].pop_back();
    return fmt::format("->{}<{}>", isa::rows<isa::Hand>()[hand].name,
                       isa::size_text(shape.bytes()));
  }

  // Shapes.

  TileShape ordinary_shape(unsigned largest_size) {
    TileShape shape;
    do shape.type = pick(isa::rows<DataType>()).id;
    while (shape.type == DataType::kNone);
    shape.size = static_cast<uint8_t>(1 + below(largest_size));
    const unsigned elements = 8 * shape.bytes() / bits(shape.type);
    shape.pitch = static_cast<uint16_t>(1U << below(std::bit_width(elements)));
    const unsigned rows = elements / shape.pitch;
    const bool blocks = rows >= 16 && shape.pitch * bits(shape.type) >= 256;
    shape.layout = static_cast<Layout>(below(blocks ? 4 : 2));
    shape.rows = up_to(std::min(rows, 64U + below(64)));
    shape.columns = up_to(shape.pitch);
    return shape;
  }

  // Nothing if it is over 8 KiB.
  static std::optional<TileShape> cube_shape(Layout layout, DataType type, uint16_t rows,
                                             uint16_t columns) {
    const unsigned cells =
        layout == Layout::kCUBE_N8
            ? divide_up(rows * bits(type), 128) * divide_up(columns, 8)
            : divide_up(columns * bits(type), layout == Layout::kCUBE_M16 ? 64 : 32);
    if (cells > isa::kMaxTileBytes / isa::kCellBytes) return std::nullopt;
    const auto size = static_cast<uint8_t>(1 + std::bit_width(cells - 1));
    return TileShape{layout, type, size, rows, columns, 0};
  }

  // Integers, since sums of random floating-point codes are mostly NaN and hide a wrong operand.
  DataType factor_type() {
    return pick(std::array{DataType::kS4X2, DataType::kS8, DataType::kS16});
  }

  // Bundles.

  void dimensions(unsigned lb0, unsigned lb1, unsigned lb2) {
    text_ += fmt::format("B.DIM zero, {}, ->lb0\nB.DIM zero, {}, ->lb1\n", lb0, lb1);
    if (lb2 != 0) text_ += fmt::format("B.DIM zero, {}, ->lb2\n", lb2);
  }

  void header(std::string_view op, const TileShape& shape) {
    const bool from_cube = op == "TSTORE" && info(shape.layout).cube;
    const auto& code = *std::ranges::find_if(isa::rows<isa::LayoutCode>(), [&](const auto& row) {
      return (from_cube ? row.from : row.to) == shape.layout;
    });
    text_ += fmt::format("BSTART.{} {}\nB.DATR {}, Zero\n", op, name(shape.type), code.name);
    dimensions(shape.columns, shape.rows, shape.pitch);
  }

  // Rows may be apart, side by side, overlapping, all in one place, or in falling order.
  void transfer(std::string_view op, const TileShape& shape, const std::string& binding) {
    const int unit = static_cast<int>(divide_up(bits(shape.type), 8));
    const int row = static_cast<int>(divide_up(shape.columns * bits(shape.type), 8));
    const int steps = shape.rows - 1;
    const int widest = std::min(2 * row + 64, (kArenaBytes - row) / std::max(steps, 1));
    int stride =
        below(2) ? row : unit * static_cast<int>(below(static_cast<size_t>(widest / unit) + 1));
    const int slack = kArenaBytes - row - steps * stride;
    int base = unit * static_cast<int>(below(static_cast<size_t>(slack / unit) + 1));
    if (below(3) == 0) base -= base % 64;
    if (below(8) == 0) {
      base += steps * stride;
      stride = -stride;
    }
    text_ += fmt::format("C.BSTART.STD FALL\nhl.lis {}, ->a0\nadd s0, a0, ->a0\nhl.lis {}, ->a1\n",
                         base, stride);
    header(op, shape);
    text_ += binding + "\nB.IOR [a0, a1], []\n";
  }

  void load_into(unsigned hand, const TileShape& shape) {
    transfer("TLOAD", shape, "B.IOT mask=1111, last, " + push(hand, shape));
  }

  void load() { load_into(below(4), ordinary_shape(7)); }

  void load_cube() {
    const Layout layout = pick(std::array{Layout::kCUBE_M16, Layout::kCUBE_M32, Layout::kCUBE_N8});
    const DataType type = below(2) ? DataType::kS32 : factor_type();
    const uint16_t rows = up_to(layout == Layout::kCUBE_M16 ? 16 : 32);
    if (const auto shape = cube_shape(layout, type, rows, up_to(64))) load_into(below(4), *shape);
  }

  void store() {
    const auto tile = source([](const TileShape&) { return true; });
    if (tile) transfer("TSTORE", tile->shape, "B.IOT " + tile->name() + ", mask=1111, last");
  }

  void move() {
    const auto tile = source([](const TileShape& shape) { return !info(shape.layout).cube; });
    if (!tile) return;
    header("TMOV", tile->shape);
    text_ +=
        fmt::format("B.IOT {}, mask=1111, last, {}\n", tile->name(), push(below(4), tile->shape));
  }

  // A and B go to the two hands after `c_hand`, where they do not change C's name.
  void product(const TileShape& d, unsigned c_hand, const std::optional<Source>& c) {
    const uint16_t k = up_to(1 + below(48));
    const auto a = cube_shape(d.layout, factor_type(), d.rows, k);
    const auto b = cube_shape(Layout::kCUBE_N8, factor_type(), k, d.columns);
    if (!a || !b) return;
    const Source left{(c_hand + 1) % 4, 0, *a};
    const Source right{(c_hand + 2) % 4, 0, *b};
    load_into(left.hand, *a);
    load_into(right.hand, *b);
    unsigned d_hand = below(2) ? c_hand : below(4);
    if (c && c->hand == 0 && c->age == d_hand) d_hand = (d_hand + 1) % 4;
    text_ += fmt::format("BSTART.TMATMUL{} {}\nB.DATR {}, byte0, Zero\n", c ? ".ACC" : "",
                         name(a->type), name(b->type));
    text_ += "B.FPATR 0, 0, 0, 0, 0, 0, 0, 0, 0\n";
    dimensions(d.rows, d.columns, k);
    if (c) text_ += "B.IOT " + c->name() + ", mask=1111\n";
    text_ += fmt::format("B.IOT {}, {}, mask=1111, last, {}\n", left.name(), right.name(),
                         push(d_hand, d));
  }

  void multiply() {
    const bool tall = below(2);
    const auto d = cube_shape(tall ? Layout::kCUBE_M32 : Layout::kCUBE_M16, DataType::kS32,
                              up_to(tall ? 32 : 16), up_to(1 + below(64)));
    if (d) product(*d, below(4), std::nullopt);
  }

  void accumulate() {
    const auto c = source([](const TileShape& shape) {
      return shape.type == DataType::kS32 &&
             (shape.layout == Layout::kCUBE_M16 || shape.layout == Layout::kCUBE_M32);
    });
    if (c) product(c->shape, c->hand, c);
  }

  // Half of the accesses go where the last transfer began, so that they meet it in flight.
  void scalar_access() {
    text_ += "C.BSTART.STD FALL\n";
    if (below(2)) text_ += fmt::format("hl.lis {}, ->a0\nadd s0, a0, ->a0\n", below(kArenaBytes));
    text_ += "andi a0, -8, ->a2\n";
    text_ += below(2) ? "ldi [a2, 0], ->t\nadd s1, t#1, ->s1\n" : "sdi s1, [a2, 0]\n";
  }

  static std::string mask_text(unsigned mask) { return fmt::format("mask={:04b}", mask); }
  unsigned part_of(unsigned mask) { return std::max(mask & below(16), mask & -mask); }

  // Ids 16 apart are among them, which the scoreboard cannot tell from each other.
  void load_shared() {
    const unsigned id = below(4) + 16 * below(2);
    const auto old = shared_.find(id);
    const bool fresh = old == shared_.end();
    SharedTile tile = fresh ? SharedTile{ordinary_shape(5), kAllPes} : old->second;
    if (fresh && tile.shape.bytes() > pool_bytes_) return;
    if (below(fresh ? 4 : 2) == 0) tile.mask = part_of(tile.mask);
    if (fresh) {
      pool_bytes_ -= tile.shape.bytes();
      shared_.emplace(id, tile);
    }
    const std::string mask = mask_text(tile.mask);
    const std::string binding =
        fmt::format("B.IOS {}, ->S{}<{}>", mask, id, isa::size_text(tile.shape.bytes()));
    if (below(2)) return transfer("TLOAD", tile.shape, binding);
    const Source local{below(4), 0, tile.shape};
    load_into(local.hand, tile.shape);
    text_ += fmt::format("BSTART.TMOV.L2S.PUBLISH {}\nB.IOT {}, {}, last\n{}\n",
                         name(tile.shape.type), local.name(), mask, binding);
  }

  void use_shared() {
    if (shared_.empty()) return;
    const auto& [id, tile] = *std::next(shared_.begin(), below(shared_.size()));
    if (tile.mask == kAllPes && below(2)) {
      header("TMOV.S2L.BROADCAST", tile.shape);
      text_ += fmt::format("B.IOS S{}, mask=1111\nB.IOT mask=1111, last, {}\n", id,
                           push(below(4), tile.shape));
    } else {
      transfer("TSTORE.SPART", tile.shape,
               fmt::format("B.IOS S{}, {}", id, mask_text(part_of(tile.mask))));
    }
  }

  std::mt19937_64 random_;
  unsigned hand_bytes_;
  unsigned pool_bytes_;                         // still free
  std::array<std::deque<TileShape>, 4> hands_;  // newest first
  std::map<unsigned, SharedTile> shared_;
  std::string text_;
};

}  // namespace

std::string random_program(const sim::Config& config, uint64_t seed, unsigned steps,
                           const std::string& ending) {
  Generator generator(config, seed);
  for (unsigned step = 0; step < steps; ++step) generator.step();
  return fmt::format(R"(
        .data
        .p2align 6
arena:  .zero {0}
        .size arena, {0}
        .text
        .globl _start
_start: C.BSTART.STD FALL
        addtpc %tpcrel_hi(arena), ->t
        addi t#1, %tpcrel_lo(arena), ->s0
        addi s0, 0, ->a0
{1}{2}
        C.BSTART.SYS FALL
end:    ebreak 0
)",
                     kArenaBytes, generator.text(), ending);
}

}  // namespace pto::test
