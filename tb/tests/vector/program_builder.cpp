#include "tb/tests/vector/program_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

namespace pto::test {
namespace {

using isa::DataType;
using isa::TileShape;

// Tiles that may be pushed between finding a source and using it.
constexpr unsigned kSpareTiles = 5;

uint64_t ones(unsigned bits) { return bits == 0 ? 0 : ~uint64_t{0} >> (64 - bits); }

unsigned row_bytes(const TileShape& shape) { return (shape.columns * bits_of(shape.type) + 7) / 8; }

// The bits that a legal encoding may have set.
uint64_t legal_bits(DataType type) {
  if (type == DataType::kTF32) return 0xffffe000;
  if (type == DataType::kHF32) return 0xfffff000;
  return type == DataType::kE3M2 || type == DataType::kE2M3 ? ones(6) : ones(bits_of(type));
}

// Zero for the types whose every code is about as interesting as any other.
unsigned exponent_bits(DataType type) {
  switch (type) {
    case DataType::kFP64:
      return 11;
    case DataType::kFP32:
    case DataType::kTF32:
    case DataType::kHF32:
    case DataType::kBF16:
      return 8;
    case DataType::kFP16:
    case DataType::kE5M2:
      return 5;
    case DataType::kE4M3:
      return 4;
    default:
      return 0;
  }
}

}  // namespace

unsigned bits_of(DataType type) { return 1U << info(type).bits_log2; }

unsigned capacity(const TileShape& shape) { return 8 * shape.bytes() / bits_of(shape.type); }

uint8_t size_for(unsigned bits) {
  return static_cast<uint8_t>(1 + std::bit_width((bits - 1) / (8 * isa::kCellBytes)));
}

std::vector<unsigned> dimensions_of(const TileShape& shape) {
  return {shape.columns, shape.rows, shape.pitch};
}

uint16_t ProgramBuilder::up_to(unsigned most) {
  return static_cast<uint16_t>(below(3) == 0 ? most : 1 + below(most));
}

TileShape ProgramBuilder::shape(DataType type, unsigned most) {
  const unsigned largest = std::min<unsigned>(7, size_for(most * bits_of(type)));
  TileShape made{.type = type, .size = static_cast<uint8_t>(1 + below(largest))};
  made.pitch = static_cast<uint16_t>(1U << below(std::bit_width(capacity(made))));
  made.rows = up_to(capacity(made) / made.pitch);
  made.columns = up_to(made.pitch);
  return made;
}

ProgramBuilder::Values ProgramBuilder::values(DataType type) {
  const bool mild = below(2) == 0;
  return [this, type, mild](unsigned, unsigned) {
    const unsigned bits = bits_of(type);
    const unsigned exponent = exponent_bits(type);
    const unsigned fraction = bits - 1 - exponent;
    const uint64_t sign = word() << (bits - 1);
    uint64_t value = word();
    if (mild && exponent != 0) {
      value = sign | (ones(exponent - 1) - 2 + below(5)) << fraction | (value & ones(fraction));
    } else if (mild) {
      value = uint64_t{below(15)} - 7;
    } else if (below(4) == 0) {
      // Zeros, subnormals, infinities, both kinds of NaN, and the ends of an integer's range.
      const uint64_t field = pick(std::array<uint64_t, 3>{0, ones(exponent) - 1, ones(exponent)});
      const uint64_t low = pick(std::array<uint64_t, 5>{0, 0, 1, ones(fraction), value});
      value = sign | (field & ones(exponent)) << fraction | (low & ones(fraction));
    } else if (exponent == 0) {
      value >>= 64 - 1 - below(bits);
    }
    return value & legal_bits(type);
  };
}

std::optional<ProgramBuilder::Tile> ProgramBuilder::find(
    const std::function<bool(const Tile&)>& wanted) {
  std::vector<Tile> found;
  for (const auto& hand : hands_) {
    unsigned depth = kSpareTiles * isa::kMaxTileBytes;
    for (size_t age = 0; age < hand.size() && age + kSpareTiles < isa::kTilesPerHand; ++age) {
      depth += hand[age].bytes;
      if (depth <= hand_bytes_ && wanted(hand[age].tile)) found.push_back(hand[age].tile);
    }
  }
  if (found.empty()) return std::nullopt;
  // The newest is the one most likely to be still in flight.
  return below(2) == 0 ? *std::ranges::max_element(found, {}, &Tile::id) : pick(found);
}

ProgramBuilder::Tile ProgramBuilder::operand(const TileShape& shape) {
  const auto old = find([&](const Tile& tile) { return !tile.predicate && tile.shape == shape; });
  return old && below(3) != 0 ? *old : load(shape);
}

std::string ProgramBuilder::name(const Tile& tile) const {
  for (size_t hand = 0; hand < hands_.size(); ++hand) {
    for (size_t age = 0; age < hands_[hand].size(); ++age) {
      if (hands_[hand][age].tile.id != tile.id) continue;
      return to_string(isa::TileName{false, static_cast<uint8_t>(hand * isa::kTilesPerHand + age)});
    }
  }
  throw std::logic_error("the tile has left its hand");
}

std::string ProgramBuilder::push(const Tile& tile, unsigned bytes) {
  const unsigned hand = below(hands_.size());
  hands_[hand].push_front({tile, bytes});
  if (hands_[hand].size() > isa::kTilesPerHand) hands_[hand].pop_back();
  return fmt::format(", ->{}<{}>", isa::rows<isa::Hand>()[hand].name, isa::size_text(bytes));
}

size_t ProgramBuilder::place(std::span<const uint8_t> bytes) {
  const size_t offset = data_.size();
  data_.insert(data_.end(), bytes.begin(), bytes.end());
  data_.resize((data_.size() + 7) / 8 * 8);
  return offset;
}

void ProgramBuilder::header(const Bundle& bundle) {
  text_ += fmt::format("BSTART.{} {}\n", isa::name(bundle.op), isa::name(bundle.type));
  if (!bundle.attributes.empty()) text_ += fmt::format("B.DATR {}\n", bundle.attributes);
  for (size_t lb = 0; lb < bundle.dimensions.size(); ++lb) {
    text_ += fmt::format("B.DIM zero, {}, ->lb{}\n", bundle.dimensions[lb], lb);
  }
}

// All but the B.IOT.
void ProgramBuilder::transfer(isa::TileOp op, const TileShape& shape,
                              std::span<const uint8_t> bytes) {
  text_ += fmt::format("C.BSTART.STD FALL\nhl.lis {}, ->a0\nadd s0, a0, ->a0\nhl.lis {}, ->a1\n",
                       place(bytes), row_bytes(shape));
  const auto& code = *std::ranges::find(isa::rows<isa::LayoutCode>(), shape.layout,
                                        [](auto row) { return row.to; });
  header({op, shape.type, std::string(code.name), dimensions_of(shape)});
  text_ += "B.IOR [a0, a1], []\n";
}

ProgramBuilder::Tile ProgramBuilder::load(const TileShape& shape, const Values& values) {
  const unsigned bits = bits_of(shape.type);
  std::vector<uint8_t> bytes(size_t{shape.rows} * row_bytes(shape));
  for (unsigned row = 0; row < shape.rows; ++row) {
    for (unsigned column = 0; column < shape.columns; ++column) {
      const uint64_t value = (values(row, column) & ones(bits)) << (column * bits % 8);
      for (unsigned byte = 0; byte * 8 < bits; ++byte) {
        bytes[row * row_bytes(shape) + column * bits / 8 + byte] |=
            static_cast<uint8_t>(value >> 8 * byte);
      }
    }
  }
  transfer(isa::TileOp::kTLOAD, shape, bytes);
  const Tile tile{tiles_++, shape};
  text_ += "B.IOT mask=1111, last" + push(tile, shape.bytes()) + '\n';
  return tile;
}

void ProgramBuilder::store(const Tile& tile) {
  const std::vector<uint8_t> room(size_t{tile.shape.rows} * row_bytes(tile.shape));
  transfer(isa::TileOp::kTSTORE, tile.shape, room);
  text_ += "B.IOT " + name(tile) + ", mask=1111, last\n";
}

std::vector<ProgramBuilder::Tile> ProgramBuilder::emit(const Bundle& bundle) {
  std::string registers;
  for (size_t i = 0; i < bundle.scalars.size(); ++i) {
    const size_t offset = place(std::bit_cast<std::array<uint8_t, 8>>(bundle.scalars[i]));
    if (i == 0) text_ += "C.BSTART.STD FALL\n";
    text_ += fmt::format("hl.lis {}, ->t\nadd s0, t#1, ->t\nldi [t#1, 0], ->a{}\n", offset, i);
    registers += fmt::format("{}a{}", i == 0 ? "" : ", ", i);
  }
  header(bundle);

  // Each B.IOT has two sources and a destination; the destinations are in the last of them.
  const size_t destinations = bundle.destinations.size();
  std::vector<std::string> lines(std::max((bundle.sources.size() + 1) / 2, destinations));
  for (size_t i = 0; i < bundle.sources.size(); ++i) lines[i / 2] += name(bundle.sources[i]) + ", ";
  std::vector<Tile> made;
  for (size_t i = 0; i < lines.size(); ++i) {
    text_ += "B.IOT " + lines[i] + (i + 1 == lines.size() ? "mask=1111, last" : "mask=1111");
    if (i + destinations >= lines.size()) {
      made.push_back({tiles_++, bundle.destinations[made.size()], bundle.predicate_size != 0});
      TileShape storage = made.back().shape;
      if (made.back().predicate) storage.size = bundle.predicate_size;
      text_ += push(made.back(), storage.bytes());
    }
    text_ += '\n';
  }
  if (!registers.empty()) text_ += "B.IOR [" + registers + "], []\n";
  return made;
}

std::string ProgramBuilder::text() const {
  std::string data;
  for (size_t offset = 0; offset < data_.size(); offset += 8) {
    uint64_t word = 0;
    std::memcpy(&word, &data_[offset], sizeof(word));
    data += fmt::format("{}{:#x}", offset % 64 == 0 ? "\n.quad " : ", ", word);
  }
  return fmt::format(R"(
        .text
        .globl _start
_start: C.BSTART.STD FALL
        addtpc %tpcrel_hi(data), ->t
        addi t#1, %tpcrel_lo(data), ->s0
{}
        C.BSTART.SYS FALL
        ebreak 0
        .data
        .p2align 6
data:{}
)",
                     text_, data);
}

}  // namespace pto::test
