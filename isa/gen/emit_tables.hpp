// Writes the tables as C++ and SystemVerilog: an enumeration and a record type for each.
#pragma once

#include <string>

#include "isa/gen/table.hpp"

namespace pto::gen {

std::string constants_as_cpp(const Tables& all);
std::string constants_as_sv(const Tables& all);

// The tables from the one at index `first`.
std::string tables_as_cpp(const Tables& all, size_t first);
std::string tables_as_sv(const Tables& all, size_t first);

std::string sv_number(unsigned bits, uint64_t value);
std::string sv_record(const Tables& all, const Table& table, const Row& row);

}  // namespace pto::gen
