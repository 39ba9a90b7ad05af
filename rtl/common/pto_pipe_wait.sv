// Says when a value has come through a row of pto_pipe_reg. Without CutPaths, that is always.
module pto_pipe_wait
  import pto_config_pkg::*;
#(
    parameter int unsigned Stages = 1
) (
    input logic clk_i,

    input  logic changes_i,  // the value may be another in the next cycle; high during reset
    output logic settled_o
);

  logic [Stages-1:0] passed_q;

  always_ff @(posedge clk_i) begin
    if (CutPaths) passed_q <= changes_i ? '0 : Stages'({passed_q, 1'b1});
  end

  assign settled_o = !CutPaths || passed_q[Stages-1];

endmodule
