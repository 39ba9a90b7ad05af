// Parses the tables in isa/. isa/README.md describes their format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace pto::gen {

// One logical line: a physical line, with the indented lines that continue it.
struct Line {
  std::string place;  // file:line
  std::vector<std::string> words;

  [[noreturn]] void fail(const std::string& cause) const {
    throw std::runtime_error(place + ": " + cause);
  }
};

// Splits a file into words, without comments. A quoted word keeps its quotes.
std::vector<Line> read_lines(const std::filesystem::path& path);

// Reads a decimal, 0x or 0b number that must fit in `bits`.
uint64_t read_number(const Line& line, std::string_view word, unsigned bits);

struct Column {
  enum class Kind { kNumber, kText, kReference };
  std::string name;
  Kind kind = Kind::kNumber;
  unsigned bits = 0;  // of a number
  std::string table;  // of a reference
};

struct Row {
  std::string name;
  uint64_t code = 0;
  std::vector<std::string> cells;
  Line line;
};

struct Table {
  std::string name;
  std::string prefix;  // of the SystemVerilog enumerators
  unsigned bits = 0;
  std::vector<Column> columns;
  std::vector<Row> rows;  // in order of code

  // Fails at `user` when there is no such row.
  [[nodiscard]] const Row& row(std::string_view row_name, const Line& user) const;
  [[nodiscard]] const std::string& cell(const Row& of, std::string_view column) const;
};

struct Constant {
  std::string name;
  std::string value;  // quoted text, or a hexadecimal number of any width
};

struct Tables {
  std::vector<Constant> constants;
  std::vector<Table> tables;

  [[nodiscard]] const Table& table(std::string_view name) const;
  Table& table(std::string_view name);
};

// A table may refer only to those before it, so the files are given in that order.
void read_tables(Tables& all, const std::vector<std::filesystem::path>& paths);

// Checks a line of a name, a code and the cells, and adds it to the table.
void add_row(Table& table, const Line& line, const Tables& known);

// How a name from a table is spelt in each language: data_type is DataType in C++, and the row
// source-missing is kSourceMissing there and SOURCE_MISSING, after its prefix, in SystemVerilog.
std::string camel_case(std::string_view name);
std::string cpp_enumerator(std::string_view name);
std::string sv_enumerator(const Table& table, std::string_view name);

}  // namespace pto::gen
