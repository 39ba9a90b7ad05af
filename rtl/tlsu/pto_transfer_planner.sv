// The first stage of the load and store engines: precomputes from a command the loop bounds and
// shifts that the walkers need. The command is held, and accepted only together with its plan.
module pto_transfer_planner
  import pto_pkg::*;
  import pto_tlsu_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic      command_valid_i,
    output logic      command_ready_o,
    input  transfer_t command_i,

    output logic           plan_valid_o,
    input  logic           plan_ready_i,
    output transfer_plan_t plan_o
);

  transfer_plan_t plan;
  logic settled;

  always_comb begin
    plan = '0;
    if (command_valid_i) plan = plan_of(command_i);
  end

  pto_pipe_hold #(
      .value_t(transfer_plan_t)
  ) u_plan_reg (
      .clk_i,
      .changes_i(!rst_ni || !command_valid_i || command_ready_o),
      .value_i  (plan),
      .settled_o(settled),
      .value_o  (plan_o)
  );

  assign plan_valid_o = command_valid_i && settled;
  assign command_ready_o = plan_ready_i && settled;

`ifndef SYNTHESIS
  CommandIsNotEmpty :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      command_valid_i |-> command_i.rows != '0 && command_i.columns != '0);

  pto_handshake_checker #(
      .payload_t(transfer_plan_t),
      .EachCycle(0)
  ) u_checker (
      .clk_i,
      .rst_ni,
      .valid_i  (plan_valid_o),
      .ready_i  (plan_ready_i),
      .payload_i(plan_o)
  );
`endif

endmodule
