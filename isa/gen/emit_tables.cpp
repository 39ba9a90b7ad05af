#include <algorithm>
#include <sstream>

#include "isa/gen/emit.hpp"

namespace pto::gen {
namespace {

std::string cpp_integer(unsigned bits) {
  if (bits == 1) return "bool";
  if (bits <= 8) return "uint8_t";
  return bits <= 16 ? "uint16_t" : "uint64_t";
}

std::string cpp_type(const Column& column) {
  if (column.kind == Column::Kind::kText) return "std::string_view";
  return column.kind == Column::Kind::kNumber ? cpp_integer(column.bits) : camel_case(column.table);
}

std::string cpp_value(const Column& column, const std::string& cell) {
  if (column.kind == Column::Kind::kReference) {
    return camel_case(column.table) + "::" + cpp_enumerator(cell);
  }
  if (column.kind == Column::Kind::kNumber && column.bits == 1) {
    return cell == "0" ? "false" : "true";
  }
  return cell;
}

void emit_cpp(std::ostream& out, const Table& table) {
  const std::string type = camel_case(table.name);
  out << "\nenum class " << type << " : " << cpp_integer(std::max(table.bits, 2U)) << " {\n";
  for (const Row& row : table.rows) {
    out << "  " << cpp_enumerator(row.name) << " = " << row.code << ",\n";
  }
  out << "};\n\nstruct " << type << "Info {\n  " << type << " id;\n  std::string_view name;\n";
  for (const Column& column : table.columns) {
    out << "  " << cpp_type(column) << " " << column.name << ";\n";
  }
  out << "};\n\ntemplate <>\nstruct Table<" << type << "> {\n  static constexpr std::array<" << type
      << "Info, " << table.rows.size() << "> kRows{{\n";
  for (const Row& row : table.rows) {
    out << "      {" << type << "::" << cpp_enumerator(row.name) << ", \"" << row.name << '"';
    for (size_t i = 0; i < row.cells.size(); ++i) {
      out << ", " << cpp_value(table.columns[i], row.cells[i]);
    }
    out << "},\n";
  }
  out << "  }};\n};\n";
}

// Text stays in software, so the record holds the other columns.
void emit_sv_record(std::ostream& out, const Tables& all, const Table& table) {
  out << "\n  typedef struct packed {\n";
  for (const Column& column : table.columns) {
    if (column.kind == Column::Kind::kText) continue;
    out << "    ";
    if (column.kind == Column::Kind::kReference) {
      out << column.table << "_e";
    } else {
      out << "logic" << (column.bits > 1 ? " [" + std::to_string(column.bits - 1) + ":0]" : "");
    }
    out << " " << column.name << ";\n";
  }
  out << "  } " << table.name << "_info_t;\n\n  function automatic " << table.name << "_info_t "
      << table.name << "_info(" << table.name << "_e id);\n    case (id)\n";
  for (const Row& row : table.rows) {
    out << "      " << sv_enumerator(table, row.name) << ": return " << sv_record(all, table, row)
        << ";\n";
  }
  out << "      default: return '0;\n    endcase\n  endfunction\n";
}

void emit_sv(std::ostream& out, const Tables& all, const Table& table) {
  out << "\n  typedef enum logic [" << table.bits - 1 << ":0] {";
  const char* separator = "\n";
  for (const Row& row : table.rows) {
    out << separator << "    " << sv_enumerator(table, row.name) << " = "
        << sv_number(table.bits, row.code);
    separator = ",\n";
  }
  out << "\n  } " << table.name << "_e;\n";
  const auto in_hardware = [](const Column& c) { return c.kind != Column::Kind::kText; };
  if (std::ranges::any_of(table.columns, in_hardware)) emit_sv_record(out, all, table);
}

}  // namespace

std::string sv_number(unsigned bits, uint64_t value) {
  std::ostringstream out;
  out << bits << (bits > 16 ? "'h" : "'d") << (bits > 16 ? std::hex : std::dec) << value;
  return out.str();
}

std::string sv_record(const Tables& all, const Table& table, const Row& row) {
  std::string text;
  for (size_t i = 0; i < row.cells.size(); ++i) {
    const Column& column = table.columns[i];
    if (column.kind == Column::Kind::kText) continue;
    text += text.empty() ? "{" : ", ";
    text += column.kind == Column::Kind::kReference
                ? sv_enumerator(all.table(column.table), row.cells[i])
                : sv_number(column.bits, read_number(row.line, row.cells[i], column.bits));
  }
  return text + "}";
}

std::string constants_as_cpp(const Tables& all) {
  std::ostringstream out;
  for (const Constant& constant : all.constants) {
    const bool number = constant.value.starts_with("0x");
    out << "inline constexpr std::string_view " << cpp_enumerator(constant.name) << " = "
        << (number ? '"' + constant.value.substr(2) + '"' : constant.value) << ";\n";
  }
  return out.str();
}

std::string constants_as_sv(const Tables& all) {
  std::ostringstream out;
  for (const Constant& constant : all.constants) {
    if (!constant.value.starts_with("0x")) continue;
    const size_t bits = 4 * (constant.value.size() - 2);
    out << "  localparam logic [" << bits - 1 << ":0] " << camel_case(constant.name) << " =\n      "
        << bits << "'h" << constant.value.substr(2) << ";\n";
  }
  return out.str();
}

std::string tables_as_cpp(const Tables& all, size_t first) {
  std::ostringstream out;
  for (size_t i = first; i < all.tables.size(); ++i) emit_cpp(out, all.tables[i]);
  return out.str();
}

std::string tables_as_sv(const Tables& all, size_t first) {
  std::ostringstream out;
  for (size_t i = first; i < all.tables.size(); ++i) emit_sv(out, all, all.tables[i]);
  return out.str();
}

}  // namespace pto::gen
