#include "tb/regress/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <optional>
#include <set>

#include "sw/isa/fault.hpp"

namespace pto::regress {
namespace {

struct Copy {
  std::string code;
  std::string data;
};

// `own` is the PE's bits of a mask.
Copy copy_of(const Listing& listing, unsigned own) {
  struct Producer {
    unsigned hand;
    unsigned pushes;  // to that hand, its own included
  };
  std::map<unsigned, Producer> producers;
  std::array<unsigned, isa::rows<isa::Hand>().size()> pushes{};
  std::string text;
  std::string data;
  for (const Piece& piece : listing) {
    data += piece.data;
    if ((piece.pes & own) == 0) continue;
    size_t done = 0;
    for (const unsigned tile : piece.sources) {
      // A PE that lacks the tile is masked out or is meant to fault. n#1 is encodable as any
      // operand.
      const Producer placeholder{code(isa::Hand::kN), pushes[code(isa::Hand::kN)]};
      const Producer producer = producers.contains(tile) ? producers[tile] : placeholder;
      const unsigned age = pushes.at(producer.hand) - producer.pushes;
      const size_t at = piece.code.find('@', done);
      text.append(piece.code, done, at - done);
      text += to_string(
          isa::TileName{false, static_cast<uint8_t>(producer.hand * isa::kTilesPerHand + age)});
      done = at + 1;
    }
    text.append(piece.code, done);
    if ((piece.selected & own) == 0) continue;
    for (const auto& [tile, hand] : piece.destinations) {
      producers[tile] = {code(hand), ++pushes.at(code(hand))};
    }
  }
  return {text + "C.BSTART.SYS FALL\nend: ebreak 0\n", data};
}

bool is_own_label(std::string_view word) {
  return word == "arena" || word == "end" ||
         (word.size() > 2 && word.starts_with("at") && std::isdigit(word[2]) != 0);
}

// Chooses that PE's alternatives, and gives its labels their suffix.
std::string for_pe(std::string_view text, unsigned pe) {
  std::string result;
  std::string word;
  std::optional<unsigned> alternative;
  for (const char c : text) {
    if (std::isalnum(c) != 0) {
      if (alternative.value_or(pe) == pe) word += c;
      continue;
    }
    const bool is_suffix = result.ends_with('.');  // as in TRACE.end
    result += word;
    if (pe != 0 && !is_suffix && is_own_label(word)) result += fmt::format("_{}", pe);
    word.clear();
    if (c == '{') {
      alternative = 0;
    } else if (c == '|' && alternative) {
      ++*alternative;
    } else if (c == '}') {
      alternative.reset();
    } else if (alternative.value_or(pe) == pe) {
      result += c;
    }
  }
  return result;
}

}  // namespace

std::string to_text(const Listing& listing, unsigned pes) {
  if (pes == 1) {
    const Copy only = copy_of(listing, kAllPes);
    return fmt::format("_start:\n{}\n.data\n{}", only.code, only.data);
  }
  std::string text = "_start:\nC.BSTART.SYS FALL\n  ssrget THREAD_ID, ->a0\n";
  for (unsigned pe = 1; pe < pes; ++pe) {
    text += fmt::format("BSTART.STD COND, pe{0}\n  setc.eqi a0, {0}\n", pe);
  }
  // Data follows its own code, so that PC-relative accesses reach it.
  for (unsigned pe = 0; pe < pes; ++pe) {
    const Copy copy = copy_of(listing, 1U << pe);
    text += fmt::format("\n.balign 8\npe{}:\n{}\n.balign 4096\n{}", pe, for_pe(copy.code, pe),
                        for_pe(copy.data, pe));
  }
  return text + fmt::format(".bss\n.balign 4096\ncommon: .zero {}\n", pes * kCommonBytes);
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
