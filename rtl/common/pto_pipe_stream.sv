// An optional register slice for a valid/ready stream: a register with CutPaths, and wires without.
// It has full throughput. Valid and the item are registered; ready stays combinational.
module pto_pipe_stream
  import pto_config_pkg::*;
#(
    parameter type item_t = logic
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic  in_valid_i,
    output logic  in_ready_o,
    input  item_t in_i,

    output logic  out_valid_o,
    input  logic  out_ready_i,
    output item_t out_o
);

  if (CutPaths) begin : gen_register
    assign in_ready_o = !out_valid_o || out_ready_i;

    always_ff @(posedge clk_i) begin
      if (in_ready_o) {out_valid_o, out_o} <= {in_valid_i, in_i};
      if (!rst_ni) out_valid_o <= 1'b0;
    end
  end else begin : gen_wires
    logic unused_clock;
    assign unused_clock = clk_i ^ rst_ni;
    assign in_ready_o = out_ready_i;
    assign out_valid_o = in_valid_i;
    assign out_o = in_i;
  end

endmodule
