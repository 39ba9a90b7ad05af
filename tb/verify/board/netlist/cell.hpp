// A cell of a Yosys netlist. Reading a parameter or pin removes it, so that any which the cell's
// model does not know is left over, and is refused.
#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include "tb/verify/board/netlist/circuit.hpp"

namespace pto::rig {

// Every failure is an InputError that names the cell.
struct Cell {
  std::string name;
  std::string type;
  std::map<std::string, std::string, std::less<>> parameters;  // numbers in binary, highest first
  std::map<std::string, Nets, std::less<>> pins;

  // One of `allowed`, and the first if the netlist does not give the parameter.
  std::string_view choice(std::string_view parameter,
                          std::initializer_list<std::string_view> allowed);
  // Lowest first, with undefined bits as 0.
  std::vector<bool> bits(std::string_view parameter, size_t count);
  uint32_t number(std::string_view parameter, uint32_t absent = 0);

  Nets bus(std::string_view pin, size_t width);
  Net pin(std::string_view pin) { return bus(pin, 1).front(); }
  Nets numbered(std::string_view prefix, size_t count);  // the pins PREFIX0, PREFIX1 and so on
  void require_pin(std::string_view pin, Net net);

  void require_all_taken() const;
  [[noreturn]] void refuse(std::string_view what) const;
};

}  // namespace pto::rig
