// The simulator of ECP5 netlists, on single cells.

#include <gmock/gmock.h>

#include "sw/base/error.hpp"
#include "tb/verify/board/device.hpp"
#include "tb/verify/board/netlist/ecp5.hpp"

namespace pto::rig {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Netlist : public testing::Test {
 protected:
  Nets nets(size_t count) {
    Nets result(count);
    for (Net& net : result) net = context_.next_net++;
    return result;
  }

  Nets inputs(size_t count) {
    Nets result = nets(count);
    for (const Net net : result) circuit_.add_input(net);
    return result;
  }

  static void attach(Cell& cell, const std::string& prefix, const Nets& bus) {
    for (size_t i = 0; i < bus.size(); ++i) cell.pins[prefix + std::to_string(i)] = {bus[i]};
  }

  void add(Cell cell) { add_ecp5_cell(context_, cell); }
  void connect() { circuit_.connect(context_.next_net); }

  void drive(const Nets& bus, uint64_t value) {
    for (size_t i = 0; i < bus.size(); ++i) circuit_.set(bus[i], (value >> i & 1) != 0);
  }

  uint64_t after_edge(const Nets& bus) {
    circuit_.tick();
    return circuit_.get(bus);
  }

  static Cell flip_flop(Net d, Net q) {
    return {"f", "TRELLIS_FF", {}, {{"CLK", {kClock}}, {"DI", {d}}, {"LSR", {kLow}}, {"Q", {q}}}};
  }

  static constexpr Net kClock = 2;
  Circuit circuit_;
  CellContext context_{circuit_, kClock, kClock + 1};
};

TEST_F(Netlist, RegistersSampleBeforeAnyOfThemChanges) {
  const Nets d = inputs(1);
  const Nets q = nets(2);
  add(flip_flop(d[0], q[0]));
  add(flip_flop(q[0], q[1]));
  connect();
  drive(d, 1);
  EXPECT_EQ(after_edge(q), 0b01);
  drive(d, 0);
  EXPECT_EQ(after_edge(q), 0b10);
  EXPECT_EQ(after_edge(q), 0b00);
}

TEST_F(Netlist, ACarryCellAdds) {
  const Nets a = inputs(2);
  const Nets b = inputs(2);
  const Nets carry = inputs(1);
  const Nets sum = nets(3);
  const std::string adder = "1001011010101010";
  Cell cell{"c",
            "CCU2C",
            {{"INIT0", adder}, {"INIT1", adder}, {"INJECT1_0", "NO"}, {"INJECT1_1", "NO"}},
            {{"CIN", carry}, {"COUT", {sum[2]}}}};
  attach(cell, "A", a);
  attach(cell, "B", b);
  attach(cell, "C", {kLow, kLow});
  attach(cell, "D", {kHigh, kHigh});
  attach(cell, "S", {sum[0], sum[1]});
  add(cell);
  connect();
  for (unsigned i = 0; i < 32; ++i) {
    drive(a, i);
    drive(b, i / 4);
    drive(carry, i / 16);
    EXPECT_EQ(after_edge(sum), i % 4 + i / 4 % 4 + i / 16);
  }
}

TEST_F(Netlist, AMultiplierHonoursEachSign) {
  const Nets product = nets(36);
  Cell cell{"m",
            "MULT18X18D",
            {},
            {{"SIGNEDA", {kHigh}}, {"SIGNEDB", {kLow}}, {"SOURCEA", {kLow}}, {"SOURCEB", {kLow}}}};
  attach(cell, "A", Nets(18, kHigh));
  attach(cell, "B", Nets(18, kHigh));
  attach(cell, "C", Nets(18, kLow));
  attach(cell, "P", product);
  add(cell);
  connect();
  EXPECT_EQ(circuit_.get(product), (uint64_t{1} << 36) - 0x3ffff);

  cell.parameters["REG_OUTPUT_CLK"] = "CLK0";
  EXPECT_THAT([&] { add(cell); }, ThrowsMessage<InputError>(HasSubstr("REG_OUTPUT_CLK")));
}

TEST_F(Netlist, ABlockRamWritesBytesAndHoldsWhatItHasRead) {
  const Nets address = inputs(14);
  const Nets data = inputs(18);
  const Nets write_read = inputs(2);
  const Nets output = nets(18);
  Cell cell{
      "r",
      "DP16KD",
      {{"INITVAL_01", "101" + std::string(20, '0')}},
      {{"CEA", {kHigh}}, {"WEA", {write_read[0]}}, {"CEB", {write_read[1]}}, {"WEB", {kLow}}}};
  for (const std::string port : {"A", "B"}) {
    cell.pins.insert({{"CLK" + port, {kClock}}, {"OCE" + port, {kHigh}}, {"RST" + port, {kLow}}});
    attach(cell, "AD" + port, address);
    attach(cell, "DI" + port, data);
    attach(cell, "CS" + port, Nets(3, kLow));
  }
  attach(cell, "DOB", output);
  add(cell);
  connect();
  drive(address, 17 << 4 | 0b10);
  drive(data, 0x3ffff);
  drive(write_read, 0b10);
  EXPECT_EQ(after_edge(output), 5);
  drive(write_read, 0b01);
  EXPECT_EQ(after_edge(output), 5);
  drive(write_read, 0b10);
  EXPECT_EQ(after_edge(output), 0x3fe05);

  cell.parameters["REGMODE_B"] = "OUTREG";
  EXPECT_THAT([&] { add(cell); }, ThrowsMessage<InputError>(HasSubstr("REGMODE_B = OUTREG")));
}

TEST_F(Netlist, WhatHasNoModelIsRefused) {
  Cell cell = flip_flop(kLow, nets(1)[0]);
  cell.pins["CLK"] = inputs(1);
  EXPECT_THAT([&] { add(cell); }, ThrowsMessage<InputError>(HasSubstr("this use of CLK")));
  const Cell other{"x", "ALU54B", {}, {}};
  EXPECT_THAT([&] { add(other); }, ThrowsMessage<InputError>(HasSubstr("the ALU54B x")));
  EXPECT_THAT([] { make_netlist_board("[1]", "n.json"); },
              ThrowsMessage<InputError>(HasSubstr("n.json: it is not a netlist")));
}

TEST_F(Netlist, ALoopOrAnUndrivenNetIsRefused) {
  const Nets loop = nets(2);
  circuit_.add_gate({loop[0]}, 0b01, loop[1]);
  EXPECT_THAT([&] { connect(); }, ThrowsMessage<InputError>(HasSubstr("has 0 drivers")));
  circuit_.add_gate({loop[1]}, 0b01, loop[0]);
  EXPECT_THAT([&] { connect(); }, ThrowsMessage<InputError>(HasSubstr("combinational loop")));
}

}  // namespace
}  // namespace pto::rig
