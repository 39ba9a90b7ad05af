// Writes the tables in each language: an enumeration for each, and a record of its columns.
#pragma once

#include <string>

#include "isa/gen/table.hpp"

namespace pto::gen {

std::string tables_as_cpp(const Tables& all);  // isa/tables.hpp
std::string tables_as_sv(const Tables& all);   // pto_isa_pkg.sv

}  // namespace pto::gen
