#include "tb/verify/fuzz/target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace pto::fuzz {

std::span<const Target> targets() {
  static const std::array kTargets{assembly_target(), elf_target(), npy_target(), serial_target()};
  return kTargets;
}

void require(bool holds, std::string_view property, std::string_view detail) {
  if (!holds) throw std::logic_error(fmt::format("it is not true that {}\n{}", property, detail));
}

std::vector<std::filesystem::path> files_in(std::string_view folder, std::string_view extension) {
  namespace fs = std::filesystem;
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(fs::path(PTO_ROOT) / folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Strings split(std::string_view text, std::string_view separator) {
  Strings parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string_view::npos;) {
    parts.emplace_back(text.substr(0, end));
    text.remove_prefix(end + separator.size());
  }
  parts.emplace_back(text);
  return parts;
}

}  // namespace pto::fuzz
