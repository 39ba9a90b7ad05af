// An optional register for a valid signal whose payload is held elsewhere. With CutPaths, valid_o
// is a cycle late, and is low in the cycle after a handshake (taken_i), because the registered
// valid_i is stale then. That halves the throughput. Without CutPaths it is a wire.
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
