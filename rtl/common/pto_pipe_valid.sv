// Cuts the path to a valid, in a configuration with CutPaths. The offer then comes a cycle late,
// and never in the cycle after one was taken, when valid_i may not have followed yet.
module pto_pipe_valid
  import pto_config_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic valid_i,
    output logic valid_o,
    input  logic taken_i
);

  logic valid_q;

  always_ff @(posedge clk_i) valid_q <= CutPaths && rst_ni && valid_i && !taken_i;

  assign valid_o = CutPaths ? valid_q : valid_i;

endmodule
