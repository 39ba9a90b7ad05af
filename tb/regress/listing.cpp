#include "tb/regress/listing.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "sw/isa/fault.hpp"

namespace pto::regress {

std::string to_text(const Listing& listing) {
  struct Birth {
    unsigned hand;
    unsigned pushes;  // to that hand, its own included
  };
  std::map<unsigned, Birth> births;
  std::array<unsigned, isa::rows<isa::Hand>().size()> pushes{};
  std::string text = "_start:\n";
  std::string data;
  for (const Piece& piece : listing) {
    size_t done = 0;
    for (const unsigned tile : piece.sources) {
      const Birth& birth = births.at(tile);
      const unsigned age = pushes.at(birth.hand) - birth.pushes;
      const size_t at = piece.code.find('@', done);
      text.append(piece.code, done, at - done);
      text += to_string(
          isa::TileName{false, static_cast<uint8_t>(birth.hand * isa::kTilesPerHand + age)});
      done = at + 1;
    }
    text.append(piece.code, done);
    data += piece.data;
    for (const auto& [tile, hand] : piece.destinations) {
      births[tile] = {code(hand), ++pushes.at(code(hand))};
    }
  }
  return text + "C.BSTART.SYS FALL\nend: ebreak 0\n\n.data\n" + data;
}

Listing without(const Listing& listing, size_t first, size_t end) {
  Listing kept;
  std::set<unsigned> lost;
  for (size_t i = 0; i < listing.size(); ++i) {
    const Piece& piece = listing[i];
    if ((i >= first && i < end) ||
        std::ranges::any_of(piece.sources, [&](unsigned tile) { return lost.contains(tile); })) {
      for (const Piece::Destination& each : piece.destinations) lost.insert(each.tile);
    } else {
      kept.push_back(piece);
    }
  }
  return kept;
}

}  // namespace pto::regress
