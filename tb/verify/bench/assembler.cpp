// Measures "pto as", from file to file, on one and on ten million lines.
// Usage: pto_bench_asm [LINES...]

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <span>
#include <vector>

#include "sw/asm/tools.hpp"
#include "tb/verify/bench/usage.hpp"

namespace {

namespace fs = std::filesystem;

// A K loop as a compiler lists it. Each copy has its own labels, a branch to relax and a pair of
// relocations.
constexpr std::string_view kBlock = R"(kernel{0}:
  BSTART.STD FALL
  addtpc %tpcrel_hi(input), ->t
  addi t#1, %tpcrel_lo(input), ->a0
  ldi [sp, 16], ->a1  # the row stride
.Lloop{0}:
  BSTART.TLSU TLOAD, FP16
  B.DATR ND2M32.normal, Null
  B.DIM zero, 32, ->lb0
  B.DIM a2, 0, ->lb1
  B.IOT mask=1111, last, ->t<2KB>
  B.IOR [a0,a1],[]
  BSTART.CUBE TMATMUL.ACC, FP16
  B.FPATR 0, 0, 0, 0, 0, 0, 0
  B.IOT m#1, t#1, mask=1111
  B.IOT u#1, mask=1111, last, ->m<4KB>
  BSTART.STD COND, .Lloop{0}
  add a0, a1.sw<<5, ->a0
  subi a3, {1} + 1, ->a3
  setc.nei a3, 0
)";

void write_source(const fs::path& path, int64_t lines) {
  std::ofstream file(path);
  const int64_t blocks = lines / std::ranges::count(kBlock, '\n');
  for (int64_t i = 0; i < blocks; ++i) file << fmt::format(kBlock, i, i % 1000);
}

void measure(int64_t lines) {
  const fs::path source = fs::temp_directory_path() / fmt::format("pto-bench-{}.s", getpid());
  const fs::path object = fs::path(source).replace_extension(".o");
  write_source(source, lines);
  const pto::bench::Usage usage = pto::bench::usage_of([&] {
    pto::as::AssembleCommand{source, object, false, {}, {}}.run();
  });
  fs::remove(source);
  fs::remove(object);
  fmt::print("{:>10} {:>12.2f} {:>10.0f}\n", lines, usage.seconds, usage.peak_bytes / (1 << 20));
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<int64_t> sizes;
  for (const char* text : std::span(argv, static_cast<size_t>(argc)).subspan(1)) {
    sizes.push_back(std::stoll(text));
  }
  if (sizes.empty()) sizes = {1'000'000, 10'000'000};
  fmt::print("{:>10} {:>12} {:>10}\n", "lines", "CPU seconds", "peak MiB");
  std::ranges::for_each(sizes, measure);
  return 0;
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "pto_bench_asm: %s\n", error.what());
  return 1;
}
