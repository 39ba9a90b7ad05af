// Measures "pto as", from file to file, on one and on ten million lines. Each run is a process of
// its own, so that the kernel's account gives its processor time and its peak memory.
// Usage: pto_bench_asm [LINES...]

#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <span>
#include <vector>

#include "sw/asm/tools.hpp"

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

bool measure(int64_t lines) {
  const fs::path source = fs::temp_directory_path() / fmt::format("pto-bench-{}.s", getpid());
  const fs::path object = fs::path(source).replace_extension(".o");
  write_source(source, lines);
  const pid_t child = fork();
  if (child == 0) {
    pto::as::AssembleCommand{source, object, false, {}, {}}.run();
    _exit(0);
  }
  int status = 1;
  rusage usage{};
  wait4(child, &status, 0, &usage);
  std::error_code absent;
  fs::remove(source, absent);
  fs::remove(object, absent);
  if (status != 0) return false;
  const auto seconds = [](timeval time) {
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
  };
  fmt::print("{:>10} {:>12.2f} {:>10}\n", lines, seconds(usage.ru_utime) + seconds(usage.ru_stime),
             usage.ru_maxrss / 1024);
  return true;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<int64_t> sizes;
  for (const char* text : std::span(argv, static_cast<size_t>(argc)).subspan(1)) {
    sizes.push_back(std::stoll(text));
  }
  if (sizes.empty()) sizes = {1'000'000, 10'000'000};
  fmt::print("{:>10} {:>12} {:>10}\n", "lines", "CPU seconds", "peak MiB");
  return std::ranges::all_of(sizes, measure) ? 0 : 1;
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "pto_bench_asm: %s\n", error.what());
  return 1;
}
