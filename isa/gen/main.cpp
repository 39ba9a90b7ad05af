// Turns the tables in isa/ into C++ and SystemVerilog.
// Usage: pto_isa_gen ISA_FOLDER OUTPUT_FOLDER

#include <fstream>
#include <iostream>
#include <iterator>
#include <span>

#include "isa/gen/emit_tables.hpp"
#include "isa/gen/table.hpp"

namespace {

namespace fs = std::filesystem;

// An unchanged file keeps its date, so that nothing is rebuilt because of it.
void update(const fs::path& path, const std::string& text) {
  std::ifstream old(path);
  if (std::string(std::istreambuf_iterator<char>(old), {}) == text) return;
  fs::create_directories(path.parent_path());
  std::ofstream file(path);
  file << text << std::flush;
  if (!file) throw std::runtime_error(path.string() + ": cannot be written");
}

void generate(const fs::path& isa, const fs::path& out) {
  using namespace pto::gen;
  const Tables tables = read_tables(
      {isa / "identity.tbl", isa / "types.tbl", isa / "operations.tbl", isa / "postprocess.tbl",
       isa / "faults.tbl", isa / "rules_commit.tbl", isa / "host.tbl"});
  update(out / "isa/tables.hpp", tables_as_cpp(tables));
  update(out / "pto_isa_pkg.sv", tables_as_sv(tables));
}

}  // namespace

int main(int argc, char** argv) {
  const std::span arguments(argv, static_cast<size_t>(argc));
  try {
    if (arguments.size() != 3) throw std::runtime_error("usage: pto_isa_gen ISA_FOLDER OUTPUT");
    generate(arguments[1], arguments[2]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return 0;
}
