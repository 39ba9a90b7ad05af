// Parses the instruction forms in isa/forms/. isa/README.md describes their format.
#pragma once

#include <array>
#include <optional>

#include "isa/gen/table.hpp"

namespace pto::gen {

struct Piece {
  unsigned low = 0;
  unsigned width = 0;

  bool operator==(const Piece&) const = default;
};

struct Placement {
  std::string name;
  std::string field;
  std::vector<Piece> pieces;  // from the value's top bit down; none when the value is implied
  uint64_t implied = 0;
  bool is_signed = false;
  std::optional<uint64_t> legal;  // a bit for each value, when some are reserved

  [[nodiscard]] unsigned width() const;
};

struct Encoding {
  uint64_t match = 0;
  uint64_t mask = 0;
  unsigned bytes = 0;
  std::vector<size_t> placements;
};

struct Forms {
  std::vector<Placement> placements;
  std::vector<Encoding> encodings;  // one for each row of the table "form"
  // The length that the low four bits encode. Only a fused form is longer.
  std::array<unsigned, 16> bytes{};
};

// Adds a row to the table "form" for each form in the files.
Forms read_forms(Tables& all, const std::vector<std::filesystem::path>& paths);

}  // namespace pto::gen
