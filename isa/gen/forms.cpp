#include "isa/gen/forms.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <sstream>

namespace pto::gen {
namespace {

constexpr unsigned kLegalBits = 6;  // of the widest field whose values fit in Placement::legal

uint64_t ones(unsigned bits) { return bits < 64 ? (uint64_t{1} << bits) - 1 : ~uint64_t{0}; }

// "7", or two numbers with the separator between them.
std::pair<unsigned, unsigned> read_ends(const Line& line, std::string_view word,
                                        std::string_view separator) {
  const size_t middle = word.find(separator);
  const auto end = [&](std::string_view text) {
    return static_cast<unsigned>(read_number(line, text, kLegalBits));
  };
  if (middle == std::string_view::npos) return {end(word), end(word)};
  return {end(word.substr(0, middle)), end(word.substr(middle + separator.size()))};
}

uint64_t read_legal(const Line& line, std::span<const std::string> words, const Tables& all) {
  uint64_t legal = 0;
  const Table* table = nullptr;
  for (const std::string& word : words) {
    if (word.front() == '-') {
      const std::string value = word.substr(1);
      legal &= ~(uint64_t{1} << (table != nullptr ? table->row(value, line).code
                                                  : read_number(line, value, kLegalBits)));
    } else if (word.front() > '9') {
      table = &all.table(word);
      for (const Row& row : table->rows) legal |= uint64_t{1} << row.code;
    } else {
      const auto [first, last] = read_ends(line, word, "..");
      legal |= ones(last + 1) & ~ones(first);
    }
  }
  return legal;
}

Placement read_placement(const Line& line, const Tables& all) {
  if (line.words.size() < 4) line.fail("expected: place NAME FIELD BITS [signed] [in VALUES]");
  Placement placement;
  placement.name = line.words[1];
  placement.field = all.table("field").row(line.words[2], line).name;
  if (line.words[3].front() == '=') {
    placement.implied = read_number(line, line.words[3].substr(1), kLegalBits);
  } else {
    std::istringstream pieces(line.words[3]);
    for (std::string piece; std::getline(pieces, piece, ',');) {
      const auto [high, low] = read_ends(line, piece, ":");
      if (high < low) line.fail("the high bit of " + piece + " must come first");
      placement.pieces.push_back({low, high - low + 1});
    }
  }
  auto rest = std::span(line.words).subspan(4);
  placement.is_signed = !rest.empty() && rest.front() == "signed";
  if (placement.is_signed) rest = rest.subspan(1);
  if (rest.empty()) return placement;
  if (rest.front() != "in") line.fail("expected signed or in, not " + rest.front());
  if (placement.width() > kLegalBits) line.fail("the field is too wide for a list of values");
  placement.legal = read_legal(line, rest.subspan(1), all);
  return placement;
}

class Reader {
 public:
  explicit Reader(Tables& all) : all_(all), table_(all.table("form")) {}

  void read(const Line& line) {
    const std::string& keyword = line.words.front();
    if (keyword == "opcode" && line.words.size() == 3) {
      opcodes_[line.words[1]] = line.words[2];
    } else if (keyword == "place") {
      forms_.placements.push_back(read_placement(line, all_));
    } else if (keyword == "forms") {
      read_heading(line);
    } else {
      read_form(line);
    }
  }

  Forms finish() {
    for (const Encoding& encoding : forms_.encodings) {
      unsigned& bytes = forms_.bytes[encoding.match % forms_.bytes.size()];
      if (bytes == 0 || encoding.bytes < bytes) bytes = encoding.bytes;
    }
    std::ranges::replace(forms_.bytes, 0U, 4U);
    return std::move(forms_);
  }

 private:
  size_t column(const Line& line, const std::string& name) const {
    const auto found = std::ranges::find(table_.columns, name, &Column::name);
    if (found == table_.columns.end()) line.fail("a form has no column " + name);
    return static_cast<size_t>(found - table_.columns.begin());
  }

  size_t placement(const Line& line, const std::string& name) const {
    const auto found = std::ranges::find(forms_.placements, name, &Placement::name);
    if (found == forms_.placements.end()) line.fail("no place is named " + name);
    return static_cast<size_t>(found - forms_.placements.begin());
  }

  void read_heading(const Line& line) {
    common_.clear();
    listed_.clear();
    for (const Column& each : table_.columns) {
      common_.push_back(each.table.empty() ? "0" : all_.table(each.table).rows.front().name);
    }
    for (const std::string& word : std::span(line.words).subspan(1)) {
      const size_t equals = word.find('=');
      const size_t index = column(line, word.substr(0, equals));
      if (equals == std::string::npos) {
        listed_.push_back(index);
      } else {
        common_[index] = word.substr(equals + 1);
      }
    }
  }

  void read_form(const Line& line) {
    if (common_.empty()) line.fail("a form must follow a forms line");
    if (line.words.size() < 2 + listed_.size()) line.fail("the form lacks a column");
    std::vector<std::string> cells = common_;
    for (size_t i = 0; i < listed_.size(); ++i) cells[listed_[i]] = line.words[2 + i];
    std::string name = line.words[0];
    cells[column(line, "mnemonic")] = '"' + name.substr(0, name.find('/')) + '"';
    std::ranges::replace(name, '/', '.');
    cells.insert(cells.begin(), {name, std::to_string(table_.rows.size())});
    add_row(table_, {line.place, cells}, all_);
    add_encoding(line);
  }

  uint64_t selector(const Row& form) const {
    const Row& variant = all_.table("variant").row(table_.cell(form, "variant"), form.line);
    const Table& ops = all_.table("tile_op");
    const Row& op = ops.row(table_.cell(form, "op"), form.line);
    return variant.code != 0 ? variant.code : std::stoul(ops.cell(op, "selector"));
  }

  void add_encoding(const Line& line) {
    const auto opcode = opcodes_.find(line.words[1]);
    const std::string& digits = opcode == opcodes_.end() ? line.words[1] : opcode->second;
    if (!digits.starts_with("0x") || digits.size() % 4 != 2) {
      line.fail(digits + " must be hexadecimal, with four digits for each parcel");
    }
    Encoding encoding;
    encoding.bytes = static_cast<unsigned>(digits.size() - 2) / 2;
    encoding.mask = ones(8 * encoding.bytes);
    encoding.match = read_number(line, digits, 8 * encoding.bytes);
    const Piece selector_bits = forms_.placements[placement(line, "selector")].pieces.front();
    encoding.match |= selector(table_.rows.back()) << selector_bits.low;
    for (const std::string& name : std::span(line.words).subspan(2 + listed_.size())) {
      encoding.placements.push_back(placement(line, name));
      for (const Piece& piece : forms_.placements[encoding.placements.back()].pieces) {
        const uint64_t bits = ones(piece.width) << piece.low;
        if ((bits & (~encoding.mask | encoding.match)) != 0) line.fail(name + " has no room");
        encoding.mask &= ~bits;
      }
    }
    // Of two forms that match one word, the one whose fixed bits include the other's wins.
    for (size_t i = 0; i < forms_.encodings.size(); ++i) {
      const Encoding& other = forms_.encodings[i];
      const uint64_t both = encoding.mask & other.mask;
      const bool nested = (both == encoding.mask) != (both == other.mask);
      if (((encoding.match ^ other.match) & both) == 0 && !nested) {
        line.fail("some words would be both this form and " + table_.rows[i].name);
      }
    }
    forms_.encodings.push_back(encoding);
  }

  Tables& all_;
  Table& table_;
  Forms forms_;
  std::map<std::string, std::string> opcodes_;
  std::vector<std::string> common_;  // the cells that the open list's heading gives
  std::vector<size_t> listed_;       // the columns that each of its forms gives
};

}  // namespace

unsigned Placement::width() const {
  unsigned bits = 0;
  for (const Piece& piece : pieces) bits += piece.width;
  return bits;
}

Forms read_forms(Tables& all, const std::vector<std::filesystem::path>& paths) {
  Reader reader(all);
  for (const auto& path : paths) {
    for (const Line& line : read_lines(path)) reader.read(line);
  }
  return reader.finish();
}

}  // namespace pto::gen
