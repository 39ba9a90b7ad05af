// Stages a long path: a register in a configuration with CutPaths, and a wire in any other. Its user
// either sends a valid bit through with the value, or holds the value steady and waits with a
// pto_pipe_wait until the output has followed.
module pto_pipe_reg
  import pto_config_pkg::*;
#(
    parameter type value_t = logic,
    parameter int unsigned Stages = 1  // in a row
) (
    input logic clk_i,

    input  value_t value_i,
    output value_t value_o
);

  if (CutPaths) begin : gen_register
    value_t [Stages-1:0] values_q;
    always_ff @(posedge clk_i) values_q <= $bits(values_q)'({values_q, value_i});
    assign value_o = values_q[Stages-1];
  end else begin : gen_wire
    logic unused_clk;
    assign unused_clk = clk_i;
    assign value_o = value_i;
  end

endmodule
