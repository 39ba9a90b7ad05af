#include "sw/base/file.hpp"
#include "tb/verify/board/command/serve.hpp"

int main(int argc, char** argv) {
  const auto make = [](const std::string& path, uint64_t /*seed*/) {
    return pto::rig::make_netlist_board(pto::read_file(path), path);
  };
  return pto::rig::serve(argc, argv,
                         {"Simulates the ULX3S board's netlist behind a pseudo-terminal.",
                          "The flat netlist of ECP5 cells, as Yosys's JSON", make});
}
