// An optional pipeline register: Stages flip-flops in series with CutPaths, and a wire without. It
// has no enable and no reset. Either send a valid bit through with the value, or hold the value
// steady and wait with a pto_pipe_wait.
module pto_pipe_reg
  import pto_config_pkg::*;
#(
    parameter type value_t = logic,
    parameter int unsigned Stages = 1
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
