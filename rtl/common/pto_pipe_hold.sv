// A pto_pipe_reg for a value that is held steady, with the pto_pipe_wait that matches it. value_o
// is valid while settled_o is high.
module pto_pipe_hold #(
    parameter type value_t = logic
) (
    input logic clk_i,

    input  logic   changes_i,  // value_i may differ in the next cycle; must be high during reset
    input  value_t value_i,
    output logic   settled_o,
    output value_t value_o
);

  pto_pipe_reg #(.value_t(value_t)) u_reg (.*);
  pto_pipe_wait u_wait (.*);

endmodule
