// DP16KD, with no output register, chip select or reset.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "tb/verify/board/netlist/ecp5.hpp"

namespace pto::rig {
namespace {

constexpr unsigned kByteBits = 9;
constexpr unsigned kPortBits = 2 * kByteBits;
constexpr unsigned kAddressBits = 14;
constexpr unsigned kRamBits = 1024 * kPortBits;

// A width's place here is the number of low address bits that do not choose its word.
constexpr std::array<unsigned, 6> kWidths{1, 2, 4, kByteBits, kPortBits, 2 * kPortBits};

struct RamPort {
  RamPort(Cell& cell, const std::string& letter, Net clock)
      : width(cell.number("DATA_WIDTH_" + letter, kPortBits)),
        low_bits(static_cast<unsigned>(std::ranges::find(kWidths, width) - kWidths.begin())),
        enable(cell.pin("CE" + letter)),
        write(cell.pin("WE" + letter)),
        address(cell.numbered("AD" + letter, kAddressBits)),
        data(cell.numbered("DI" + letter, kPortBits)),
        mode(cell.choice("WRITEMODE_" + letter, {"NORMAL", "WRITETHROUGH", "READBEFOREWRITE"})) {
    if (low_bits == kWidths.size()) cell.refuse(fmt::format("a width of {}", width));
    if (enable == kLow) cell.pins["CLK" + letter] = {clock};
    cell.require_pin("CLK" + letter, clock);
    cell.choice("CLK" + letter + "MUX", {"CLK" + letter});
    cell.choice("REGMODE_" + letter, {"NOREG"});
    cell.pin("OCE" + letter);  // of the output register
    cell.require_pin("RST" + letter, kLow);
    cell.choice("CSDECODE_" + letter, {"0b000"});
    for (const char* bit : {"0", "1", "2"}) cell.require_pin("CS" + letter + bit, kLow);
  }

  // The narrow widths leave out every ninth bit of the RAM.
  [[nodiscard]] size_t first_bit(const Circuit& circuit) const {
    const size_t bit = (circuit.get(address) >> low_bits) * width;
    return width < kByteBits ? bit / 8 * kByteBits + bit % 8 : bit;
  }

  // Where a word has several bytes, the low address bits enable them.
  [[nodiscard]] bool writes(const Circuit& circuit, size_t bit) const {
    return bit < width && circuit.get(enable) && circuit.get(write) &&
           (width <= kByteBits || circuit.get(address[bit / kByteBits]));
  }

  unsigned width;
  unsigned low_bits;
  Net enable;
  Net write;
  Nets address;
  Nets data;
  std::string_view mode;
  uint64_t output = 0;
};

class BlockRam final : public Block {
 public:
  BlockRam(Cell& cell, Net clock) : a_(cell, "A", clock), b_(cell, "B", clock), bits_(kRamBits) {
    // At the largest width A only writes and B only reads, each with the other's pins too.
    paired_ = a_.width > kPortBits || b_.width > kPortBits;
    if (paired_ && b_.write != kLow) cell.refuse("a wide RAM that B writes");
    if (paired_) a_.data = joined(a_.data, b_.data);
    if (a_.write != kLow && b_.write != kLow) cell.refuse("a RAM that both ports write");

    constexpr unsigned kRowWords = 16;
    constexpr unsigned kPaddedBits = 20;
    for (unsigned row = 0; row < kRamBits / kPortBits / kRowWords; ++row) {
      const auto init = cell.bits(fmt::format("INITVAL_{:02X}", row), kRowWords * kPaddedBits);
      for (unsigned bit = 0; bit < kRowWords * kPortBits; ++bit) {
        bits_[row * kRowWords * kPortBits + bit] =
            init[bit / kPortBits * kPaddedBits + bit % kPortBits];
      }
    }
  }

  [[nodiscard]] Nets inputs() const {
    Nets nets;
    for (const RamPort* port : {&a_, &b_}) {
      nets = joined(joined(joined(nets, {port->enable, port->write}), port->address), port->data);
    }
    return nets;
  }

  [[nodiscard]] uint64_t outputs(const Circuit& /*circuit*/) const override {
    if (b_.width > kPortBits) return b_.output;
    return (paired_ ? 0 : a_.output) | b_.output << kPortBits;
  }

  bool clock(const Circuit& circuit) override {
    RamPort& writer = a_.write != kLow ? a_ : b_;
    RamPort& reader = a_.write != kLow ? b_ : a_;
    if (circuit.get(reader.enable)) reader.output = word(circuit, reader);
    if (!circuit.get(writer.enable)) return false;
    const bool writing = circuit.get(writer.write);
    if (!writing || writer.mode == "READBEFOREWRITE") writer.output = word(circuit, writer);
    if (!writing) return false;

    const size_t first = writer.first_bit(circuit);
    const size_t first_read = reader.first_bit(circuit);
    for (size_t bit = 0; bit < writer.width; ++bit) {
      if (!writer.writes(circuit, bit)) continue;
      bits_[first + bit] = circuit.get(writer.data[bit]);
      // A bit that is read as it is written is undefined. Neither its old value nor its new one
      // may be relied on, so it alternates.
      const size_t place = first + bit - first_read;
      if (circuit.get(reader.enable) && place < reader.width && (garbage_ = !garbage_)) {
        reader.output ^= uint64_t{1} << place;
      }
    }
    if (writer.mode == "WRITETHROUGH") writer.output = word(circuit, writer);
    return true;
  }

 private:
  [[nodiscard]] uint64_t word(const Circuit& circuit, const RamPort& port) const {
    const size_t first = port.first_bit(circuit);
    uint64_t value = 0;
    for (unsigned bit = 0; bit < port.width; ++bit) value |= uint64_t{bits_[first + bit]} << bit;
    return value;
  }

  RamPort a_;
  RamPort b_;
  std::vector<uint8_t> bits_;
  bool paired_ = false;
  bool garbage_ = false;
};

}  // namespace

void add_block_ram(CellContext& context, Cell& cell) {
  cell.choice("GSR", {"ENABLED", "DISABLED", "AUTO"});
  cell.choice("RESETMODE", {"SYNC", "ASYNC"});
  cell.choice("ASYNC_RESET_RELEASE", {"SYNC", "ASYNC"});
  auto ram = std::make_unique<BlockRam>(cell, context.clock);
  const Nets inputs = ram->inputs();
  const Nets a = context.outputs(cell, "DOA", kPortBits);
  const Nets outputs = joined(a, context.outputs(cell, "DOB", kPortBits));
  context.circuit.add_block(std::move(ram), {}, inputs, outputs);
}

}  // namespace pto::rig
