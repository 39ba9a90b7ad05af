// libFuzzer's entry points. It leaves flags that begin with two dashes to us.
//
//   pto_fuzz --target=NAME --prepare   writes seeds/ and words.dict into the current folder
//   pto_fuzz --target=NAME FILE...     repeats inputs
//   pto_fuzz --target=NAME FOLDER...   fuzzes

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "sw/base/file.hpp"
#include "tb/verify/fuzz/target.hpp"

namespace pto::fuzz {
namespace {

const Target* chosen = nullptr;  // libFuzzer's callback takes no context

void prepare(const Target& target) {
  constexpr size_t kLongestWord = 64;  // that libFuzzer takes
  std::filesystem::remove_all("seeds");
  std::filesystem::create_directory("seeds");
  for (size_t number = 0; const std::string& seed : target.seeds()) {
    write_file(fmt::format("seeds/{}", number++), seed);
  }
  std::string dictionary;
  for (const std::string& word : target.words()) {
    if (word.empty() || word.size() > kLongestWord) continue;
    dictionary += '"';
    for (const char c : word) dictionary += fmt::format("\\x{:02x}", static_cast<uint8_t>(c));
    dictionary += "\"\n";
  }
  write_file("words.dict", dictionary);
}

void choose(const Strings& flags) {
  std::string names;
  for (const Target& target : targets()) {
    if (std::ranges::count(flags, fmt::format("--target={}", target.name)) != 0) chosen = &target;
    names.append(" ").append(target.name);
  }
  if (chosen == nullptr) {
    fmt::print(stderr, "pto_fuzz: the target must be one of:{}\n", names);
    std::exit(2);
  }
  if (std::ranges::count(flags, "--prepare") == 0) return;
  prepare(*chosen);
  std::exit(0);
}

}  // namespace
}  // namespace pto::fuzz

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
  pto::fuzz::choose({*arguments, *arguments + *count});
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  pto::fuzz::chosen->check({reinterpret_cast<const char*>(data), size});
  return 0;
}
