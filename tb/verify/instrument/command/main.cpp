// Copies the RTL with probes or with mutants, and prints a table of them. Run it from the top of
// the repository.

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "sw/base/error.hpp"
#include "sw/base/exit_status.hpp"
#include "sw/base/file.hpp"
#include "sw/base/number.hpp"
#include "tb/verify/instrument/mutants.hpp"
#include "tb/verify/instrument/probes.hpp"

namespace pto::instrument {
namespace {

namespace fs = std::filesystem;

// A file that would stay the same keeps its date, so that nothing is built again.
void write_copies(std::span<const File> files, const fs::path& folder) {
  std::set<fs::path> written;
  for (const File& file : files) {
    const fs::path path = *written.insert(folder / file.source.path()).first;
    const std::string text = file.source.edited();
    fs::create_directories(path.parent_path());
    if (!fs::exists(path) || read_file(path) != text) write_file(path, text);
  }
  for (const auto& entry : fs::recursive_directory_iterator(folder / "rtl")) {
    if (entry.path().extension() == ".sv" && !written.contains(entry)) fs::remove(entry);
  }
}

uint64_t number(std::string_view text) {
  if (const auto value = parse_number(text)) return *value;
  throw InputError(fmt::format("pto_instrument: '{}' is not a whole number", text));
}

// An explanation whose mutant no longer exists is of code that has changed.
void check_survivors(std::span<const Mutant> mutants) {
  constexpr const char* kPath = "tb/verify/instrument/survivors.txt";
  std::istringstream lines(read_text(kPath));
  std::string stale;
  for (std::string line; std::getline(lines, line);) {
    if (line.empty() || line[0] == '#' || line[0] == ' ') continue;
    const std::string key = line.substr(0, line.find(' '));
    if (std::ranges::find(mutants, key, &Mutant::key) == mutants.end()) stale += " " + key;
  }
  if (!stale.empty()) throw InputError(fmt::format("{}: the RTL has no mutant{}", kPath, stale));
}

// Only the core is mutated, and not the board around it.
std::string add_mutants(std::span<File> files, uint64_t seed, size_t count) {
  std::vector<Mutant> mutants = possible_mutants(files);
  check_survivors(mutants);
  std::erase_if(mutants, [](const Mutant& each) {
    return each.file->source.path().starts_with("rtl/fpga/");
  });
  fmt::print(stderr, "Choosing among {} possible mutants\n", mutants.size());
  mutants = choose(std::move(mutants), seed, count);
  insert_mutants(mutants);
  for (File& file : files) {
    if (file.source.path().starts_with("rtl/config/")) declare_selector(file);
  }
  std::string table;
  for (size_t index = 0; index < mutants.size(); ++index) {
    const Mutant& each = mutants[index];
    table += fmt::format("{}\t{}\t{}:{}\t{}\n", index + 1, each.key, each.file->source.path(),
                         each.line(), each.description());
  }
  return table;
}

void run(const std::vector<std::string_view>& words) {
  const bool probes = words.size() == 2 && words[0] == "probes";
  if (!probes && (words.size() != 4 || words[0] != "mutants")) {
    throw InputError(
        "Usage: pto_instrument probes FOLDER, or pto_instrument mutants FOLDER SEED COUNT");
  }
  const fs::path folder = words[1];
  if (fs::weakly_canonical(folder / "rtl") == fs::weakly_canonical("rtl")) {
    throw InputError("pto_instrument: the copy would replace the RTL itself");
  }
  std::vector<File> files = read_rtl(".");
  const std::string table =
      probes ? add_probes(files) : add_mutants(files, number(words[2]), number(words[3]));
  write_copies(files, folder);
  write_file("-", table);
}

}  // namespace
}  // namespace pto::instrument

int main(int argc, char** argv) {
  return pto::exit_status_of([&] {
    pto::instrument::run({argv + 1, argv + argc});
    return pto::kExitSuccess;
  });
}
