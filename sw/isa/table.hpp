// Look-ups that every generated table has. Include "isa/tables.hpp" for the tables themselves.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pto::isa {

// Specialised for each table's enumeration, with its records in kRows, in order of code.
template <typename Id>
struct Table;

template <typename Id>
concept TableId = requires {
  Table<Id>::kRows;
};

namespace detail {

template <TableId Id>
inline constexpr auto kRowOfCode = [] {
  const auto& table = Table<Id>::kRows;
  std::array<int16_t, static_cast<size_t>(Table<Id>::kRows.back().id) + 1> index{};
  index.fill(-1);
  for (size_t row = 0; row < table.size(); ++row) {
    index[static_cast<size_t>(table[row].id)] = static_cast<int16_t>(row);
  }
  return index;
}();

}  // namespace detail

template <TableId Id>
constexpr const auto& rows() {
  return Table<Id>::kRows;
}

// Nothing for a code that the table does not assign.
template <TableId Id>
constexpr std::optional<Id> from_code(uint64_t code) {
  const auto& index = detail::kRowOfCode<Id>;
  if (code >= index.size() || index[code] < 0) return std::nullopt;
  return static_cast<Id>(code);
}

template <TableId Id>
constexpr unsigned code(Id id) {
  return static_cast<unsigned>(id);
}

template <TableId Id>
constexpr const auto& info(Id id) {
  return rows<Id>()[static_cast<size_t>(detail::kRowOfCode<Id>[code(id)])];
}

template <TableId Id>
constexpr std::string_view name(Id id) {
  return info(id).name;
}

// Matches a row's name in any letter case.
template <TableId Id>
constexpr std::optional<Id> from_name(std::string_view text) {
  const auto fold = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  for (const auto& row : rows<Id>()) {
    bool same = row.name.size() == text.size();
    for (size_t i = 0; same && i < text.size(); ++i) same = fold(row.name[i]) == fold(text[i]);
    if (same) return row.id;
  }
  return std::nullopt;
}

}  // namespace pto::isa
