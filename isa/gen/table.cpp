#include "isa/gen/table.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <fstream>
#include <iomanip>
#include <sstream>
#include <utility>

namespace pto::gen {
namespace {

char upper(char c) { return static_cast<char>(std::toupper(static_cast<unsigned char>(c))); }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

Column read_column(const Line& line, const std::string& word, const Tables& known) {
  const size_t colon = word.find(':');
  if (colon == std::string::npos) line.fail("a column is written name:type, not " + word);
  Column column;
  column.name = word.substr(0, colon);
  const std::string type = word.substr(colon + 1);
  if (type == "text") {
    column.kind = Column::Kind::kText;
  } else if (!type.empty() && is_digit(type.front())) {
    column.bits = static_cast<unsigned>(read_number(line, type, 7));
  } else {
    column.kind = Column::Kind::kReference;
    column.table = known.table(type).name;
  }
  return column;
}

Table read_heading(const Line& line, const Tables& known) {
  if (line.words.size() < 4) line.fail("a table is headed: table NAME PREFIX BITS COLUMN...");
  Table table;
  table.name = line.words[1];
  table.prefix = line.words[2];
  table.bits = static_cast<unsigned>(read_number(line, line.words[3], 6));
  for (size_t i = 4; i < line.words.size(); ++i) {
    table.columns.push_back(read_column(line, line.words[i], known));
  }
  return table;
}

}  // namespace

void add_row(Table& table, const Line& line, const Tables& known) {
  if (line.words.size() != 2 + table.columns.size()) {
    line.fail("a row of " + table.name + " has a name, a code and " +
              std::to_string(table.columns.size()) + " more words");
  }
  Row row{line.words[0],
          read_number(line, line.words[1], table.bits),
          {line.words.begin() + 2, line.words.end()},
          line};
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const Column& column = table.columns[i];
    const std::string& cell = row.cells[i];
    if (column.kind == Column::Kind::kNumber) read_number(line, cell, column.bits);
    if (column.kind == Column::Kind::kReference) (void)known.table(column.table).row(cell, line);
    if (column.kind == Column::Kind::kText && cell.front() != '"') line.fail("unquoted " + cell);
  }
  for (const Row& other : table.rows) {
    if (other.name == row.name || other.code == row.code) {
      line.fail("the name or the code is taken at " + other.line.place);
    }
  }
  const auto place = std::ranges::upper_bound(table.rows, row.code, {}, &Row::code);
  table.rows.insert(place, std::move(row));
}

std::vector<Line> read_lines(const std::filesystem::path& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error(path.string() + ": cannot be read");
  std::vector<Line> lines;
  std::string text;
  for (int number = 1; std::getline(file, text); ++number) {
    Line line{path.string() + ":" + std::to_string(number), {}};
    std::istringstream words(text);
    while (words >> std::ws && !words.eof() && words.peek() != '#') {
      const bool quoted = words.peek() == '"';
      std::string word;
      words >> std::quoted(word);
      line.words.push_back(quoted ? '"' + word + '"' : word);
    }
    if (line.words.empty()) continue;
    if (text.front() == ' ' && !lines.empty()) {
      lines.back().words.insert(lines.back().words.end(), line.words.begin(), line.words.end());
    } else {
      lines.push_back(std::move(line));
    }
  }
  return lines;
}

uint64_t read_number(const Line& line, std::string_view word, unsigned bits) {
  int base = 10;
  if (word.starts_with("0x")) base = 16;
  if (word.starts_with("0b")) base = 2;
  const std::string_view digits = word.substr(base == 10 ? 0 : 2);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, base);
  if (error != std::errc() || end != digits.end() || (bits < 64 && value >> bits != 0)) {
    line.fail(std::string(word) + " is not a number of " + std::to_string(bits) + " bits");
  }
  return value;
}

const Row& Table::row(std::string_view row_name, const Line& user) const {
  const auto found = std::ranges::find(rows, row_name, &Row::name);
  if (found == rows.end()) user.fail(name + " has no row " + std::string(row_name));
  return *found;
}

const std::string& Table::cell(const Row& of, std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &Column::name);
  if (found == columns.end()) of.line.fail(name + " has no column " + std::string(column));
  return of.cells[static_cast<size_t>(found - columns.begin())];
}

const Table& Tables::table(std::string_view name) const {
  const auto found = std::ranges::find(tables, name, &Table::name);
  if (found == tables.end()) throw std::runtime_error("no table " + std::string(name));
  return *found;
}

Table& Tables::table(std::string_view name) {
  return tables[static_cast<size_t>(&std::as_const(*this).table(name) - tables.data())];
}

void read_tables(Tables& all, const std::vector<std::filesystem::path>& paths) {
  for (const auto& path : paths) {
    Table* open = nullptr;
    for (const Line& line : read_lines(path)) {
      const std::string& keyword = line.words.front();
      if (keyword == "constant" && line.words.size() == 3) {
        all.constants.push_back({line.words[1], line.words[2]});
      } else if (keyword == "table") {
        open = &all.tables.emplace_back(read_heading(line, all));
      } else if (keyword == "extend" && line.words.size() == 2) {
        open = &all.table(line.words[1]);
      } else if (open != nullptr) {
        add_row(*open, line, all);
      } else {
        line.fail("a row must follow a table or extend line");
      }
    }
  }
}

std::string camel_case(std::string_view name) {
  std::string result;
  bool starts_word = true;
  for (const char c : name) {
    if (c != '-' && c != '_') result += starts_word ? upper(c) : c;
    starts_word = c == '-' || c == '_';
  }
  return result;
}

std::string cpp_enumerator(std::string_view name) {
  std::string result = is_lower(name.front()) ? camel_case(name) : std::string(name);
  std::ranges::replace(result, '.', '_');
  return "k" + result;
}

std::string sv_enumerator(const Table& table, std::string_view name) {
  std::string result = table.prefix + "_";
  for (size_t i = 0; i < name.size(); ++i) {
    // RowMax is two words; HiF8 and ReLU are one each.
    const bool has_next = i + 1 < name.size();
    const bool starts_word = i > 2 && is_upper(name[i]) && is_lower(name[i - 1]) &&
                             is_lower(name[i - 2]) && !(has_next && is_digit(name[i + 1]));
    if (starts_word) result += '_';
    result += name[i] == '-' || name[i] == '.' ? '_' : upper(name[i]);
  }
  return result;
}

}  // namespace pto::gen
