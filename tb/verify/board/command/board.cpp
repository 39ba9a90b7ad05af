#include "tb/verify/board/command/serve.hpp"

int main(int argc, char** argv) {
  const auto make = [](const std::string& /*path*/, uint64_t seed) {
    return pto::rig::make_verilated_board(seed);
  };
  return pto::rig::serve(
      argc, argv, {"Simulates the RTL of the ULX3S board behind a pseudo-terminal.", "", make});
}
