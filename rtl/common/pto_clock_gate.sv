// Gates a unit's clock while it is idle, which saves power and nearly all of its simulation time.
// Without GateClocks, as on an FPGA, clk_o is clk_i.
module pto_clock_gate
  import pto_config_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // running_o follows needed_i by a cycle. It is high in each cycle that ends with a clk_o edge.
    input  logic needed_i,
    output logic running_o,
    output logic clk_o
);

  logic stopped_q;

  always_ff @(posedge clk_i) stopped_q <= rst_ni && !needed_i;

  // The clock stops high, and stopped_q changes only while it is high, so no latch is needed.
  // running_o does not depend on reset, or Verilator would evaluate its whole fan-out whenever an
  // input of the core changes.
  assign running_o = !(GateClocks && stopped_q);
  assign clk_o = clk_i || (!running_o && rst_ni);

endmodule
