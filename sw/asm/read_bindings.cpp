// Parses B.IOT, B.IOS, B.IOR and B.DIM.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "sw/asm/instruction_reader.hpp"
#include "sw/asm/registers.hpp"

namespace pto::as {
namespace {

using isa::Field;

isa::Hand read_hand(Cursor& cursor, std::string_view wanted) {
  Cursor start = cursor;
  const std::string_view word = cursor.word();
  if (same(word, "acc")) {
    throw no_equivalent(
        word.data(), "acc",
        "the accumulator is an ordinary tile: write ->m<SIZE>, and name it as C with m#1");
  }
  const std::optional<isa::Hand> hand = isa::from_name<isa::Hand>(word);
  if (!hand) start.expected(wanted);
  return *hand;
}

TileSource read_tile(Cursor& cursor) {
  const Place place = cursor.place();
  if (cursor.peek() == '[') {
    throw no_equivalent(place, "a list of sources in brackets",
                        "write B.IOT t#1, u#1, mask=1111, last, ->t<1KB>");
  }
  const isa::Hand hand = read_hand(cursor, "a tile such as t#1, mask=, last or a destination");
  cursor.expect('#');
  const std::optional<unsigned> age = decimal(cursor.word());
  if (!age || *age < 1 || *age > isa::kTilesPerHand) {
    throw Problem(place, fmt::format("there is no such tile: a hand holds {0}#1 to {0}#{1}",
                                     name(hand), isa::kTilesPerHand));
  }
  if (const Place suffix = cursor.place(); begins(cursor.rest(), ".reuse")) {
    throw no_equivalent(suffix, ".reuse", "leave it out, since reading a tile never frees it");
  }
  return {hand, *age};
}

unsigned read_shared_id(Cursor& cursor) {
  Cursor start = cursor;
  const std::string_view word = cursor.word();
  const std::optional<unsigned> id = begins(word, "s") ? decimal(word.substr(1)) : std::nullopt;
  if (!id || !placement(isa::Form::kB_IOS, Field::kSharedId)->accepts(*id)) {
    start.expected("a Shared tile, S0 to S255");
  }
  return *id;
}

}  // namespace

// The operands of a B.IOT or a B.IOS.
struct InstructionReader::Bindings {
  TileBinding tiles{{}, {}, false};
  std::optional<unsigned> shared_id;
};

unsigned InstructionReader::read_mask(Cursor& cursor) {
  const std::string_view word = Cursor(cursor).word();
  unsigned mask = 0;
  if (word.size() == 4 && std::from_chars(word.begin(), word.end(), mask, 2).ptr == word.end()) {
    cursor.word();
    return mask;
  }
  if (word.size() > 2 ? is_digit(word[0]) && is_digit(word[1])
                      : word.size() == 2 && word[0] == '0') {
    cursor.expected("four binary digits, or a number up to 15");
  }
  return static_cast<unsigned>(expressions_.number(cursor, "a mask", 0, kAllPes));
}

// After the <: 512B, 8KB, or an expression in bytes.
uint64_t InstructionReader::read_size(Cursor& cursor) {
  const std::string_view text = cursor.rest().substr(0, cursor.rest().rfind('>'));
  Cursor inside(text);
  cursor.skip(text.size());
  cursor.expect('>');
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  Cursor after(text.substr(digits));
  const std::string unit = lower(after.word());
  const bool kilo = unit == "kb" || unit == "k" || unit == "kib";
  uint64_t bytes = 0;
  if (const auto count = decimal(text.substr(0, digits)); count && (kilo || unit == "b")) {
    bytes = uint64_t{*count} << (kilo ? 10 : 0);
    after.expect_end();
  } else {
    if (register_named(unit) && digits == 0) {
      throw no_equivalent(text.data(), "a size in a register",
                          "write a constant size, such as 4KB");
    }
    bytes = static_cast<uint64_t>(expressions_.number(inside, "a tile's size", 0));
    inside.expect_end();
  }
  at(text.data(), [&] { return size_code(bytes); });
  return bytes;
}

InstructionReader::Bindings InstructionReader::read_bindings(Cursor& cursor, bool shared) {
  Bindings result;
  TileBinding& tiles = result.tiles;
  std::optional<uint64_t> bytes;
  bool masked = false;
  do {
    const Place place = cursor.place();
    const auto once = [&](bool given) {
      if (given) throw Problem(place, "this is given twice");
    };
    if (cursor.eat_word("mask")) {
      once(std::exchange(masked, true));
      cursor.expect('=');
      tiles.mask = read_mask(cursor);
    } else if (cursor.eat_word("TSize")) {
      once(bytes.has_value());
      cursor.expect('=');
      bytes = size_bytes(expressions_.number(cursor, "TSize", 1, size_code(isa::kMaxTileBytes)));
    } else if (!shared && cursor.eat_word("last")) {
      once(std::exchange(tiles.last, true));
    } else if (cursor.eat_arrow()) {
      once(result.shared_id.has_value());
      tiles.destination.emplace();
      if (shared) result.shared_id = read_shared_id(cursor);
      if (!shared) tiles.destination->hand = read_hand(cursor, "a hand: t, u, m or n");
      if (cursor.eat('<')) {
        once(bytes.has_value());
        bytes = read_size(cursor);
      }
      if (!bytes) cursor.expected("the tile's size, such as <4KB>");
      tiles.destination->bytes = *bytes;
      return result;
    } else if (shared) {
      once(result.shared_id.has_value());
      result.shared_id = read_shared_id(cursor);
    } else {
      tiles.sources.push_back(read_tile(cursor));
    }
  } while (cursor.eat(',') || cursor.at_arrow());
  if (bytes) cursor.expected("the destination that TSize is for");
  return result;
}

InstructionReader::Parsed InstructionReader::read_tiles(const Mnemonic& /*mnemonic*/,
                                                        Cursor& cursor) {
  return {bind_tiles(read_bindings(cursor, false).tiles)};
}

InstructionReader::Parsed InstructionReader::read_shared(const Mnemonic& /*mnemonic*/,
                                                         Cursor& cursor) {
  const auto [tiles, id] = read_bindings(cursor, true);
  if (!id) cursor.expected("a Shared tile, S0 to S255");
  const auto bytes = tiles.destination ? std::optional(tiles.destination->bytes) : std::nullopt;
  return {bind_shared(*id, bytes, tiles.mask)};
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): all readers have one type
InstructionReader::Parsed InstructionReader::read_registers(const Mnemonic& mnemonic,
                                                            Cursor& cursor) {
  constexpr std::array kSources{Field::kLeft, Field::kRight, Field::kThird};
  isa::Instruction instruction = mnemonic.instruction;
  size_t count = 0;
  const auto read = [&](Field field) {
    if (!cursor.eat_word("0")) read_register(instruction, field, cursor);
  };
  const auto read_sources = [&] {
    for (bool more = true; more;) {
      if (count == kSources.size())
        throw Problem(cursor.place(), "B.IOR has three sources at most");
      read(kSources[count++]);
      more = cursor.eat(',') && !cursor.at_arrow() && cursor.peek() != '[';
    }
  };
  if (cursor.eat('[')) {
    if (cursor.peek() != ']') read_sources();
    cursor.expect(']');
    cursor.eat(',');
  }
  if (is_word_char(cursor.peek())) read_sources();
  const bool arrow = cursor.eat_arrow();
  if (cursor.eat('[')) {
    if (cursor.peek() != ']') read(Field::kDst);
    cursor.expect(']');
  } else if (arrow) {
    read(Field::kDst);
  }
  return {instruction};
}

InstructionReader::Parsed InstructionReader::read_dimension(const Mnemonic& mnemonic,
                                                            Cursor& cursor) {
  isa::Instruction instruction = mnemonic.instruction;
  const bool compressed = instruction.form == isa::Form::kC_B_DIMI;
  Cursor ahead = cursor;
  const bool has_register = register_named(ahead.name()) || ahead.peek() == '#';
  bool has_constant = true;
  if (!compressed && has_register) {
    read_register(instruction, Field::kLeft, cursor);
    has_constant = cursor.eat(',') && !cursor.at_arrow();
  }
  const Operand operand = has_constant ? read_immediate(instruction.form, cursor) : Operand{};
  cursor.expect_arrow();
  for (unsigned lb = 0; placement(isa::Form::kC_B_DIMI, Field::kDim)->accepts(lb); ++lb) {
    if (!cursor.eat_word(std::string{'L', 'B', static_cast<char>('0' + lb)})) continue;
    return {
        compressed ? with(instruction, Field::kDim, lb) : dimension(lb, instruction[Field::kLeft]),
        operand};
  }
  cursor.expected("LB0, LB1 or LB2");
}

}  // namespace pto::as
