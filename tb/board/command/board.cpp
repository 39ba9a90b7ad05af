#include "tb/board/command/serve.hpp"
#include "tb/board/verilated/top.hpp"

int main(int argc, char** argv) {
  const auto make = [](const std::string& /*path*/, uint64_t seed) {
    return pto::board::make_verilated_board(seed);
  };
  return pto::board::serve(
      argc, argv, {"Simulates the RTL of the ULX3S board behind a pseudo-terminal.", "", make});
}
