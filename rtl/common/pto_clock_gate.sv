// Stops a unit's clock while it has no work. That saves its power, and nearly all that it
// would cost a simulator. Without GateClocks, as on an FPGA, the clock passes straight through.
module pto_clock_gate
  import pto_config_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // running_o follows needed_i by a cycle, and says that this cycle ends with an edge of clk_o.
    input  logic needed_i,
    output logic running_o,
    output logic clk_o
);

  logic stopped_q;

  always_ff @(posedge clk_i) stopped_q <= rst_ni && !needed_i;

  // The clock stops high, and stopped_q changes only while it is high, so no latch is needed.
  // Reset stays out of running_o, or the simulator would work through all that follows from it at
  // each change of an input.
  assign running_o = !(GateClocks && stopped_q);
  assign clk_o = clk_i || (!running_o && rst_ni);

endmodule
