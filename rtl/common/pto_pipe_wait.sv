// settled_o is high once the inputs of a multi-cycle path have been stable for Stages cycles, which
// must be at least the number of pto_pipe_reg stages on that path. Without CutPaths it is always
// high. Use pto_pipe_hold for a single register; for a longer path, derive Stages or assert it.
module pto_pipe_wait
  import pto_config_pkg::*;
#(
    parameter int unsigned Stages = 1
) (
    input logic clk_i,

    input  logic changes_i,  // the inputs may differ in the next cycle; must be high in reset
    output logic settled_o
);

  logic [Stages-1:0] passed_q;

  always_ff @(posedge clk_i) begin
    if (CutPaths) passed_q <= changes_i ? '0 : Stages'({passed_q, 1'b1});
  end

  assign settled_o = !CutPaths || passed_q[Stages-1];

endmodule
