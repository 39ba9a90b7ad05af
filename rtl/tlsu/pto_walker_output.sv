// The output register of a walker: loads item_i on load_i, and offers it until it is taken. The
// walker loads only while the register is empty or being emptied, and computes item_i only then.
module pto_walker_output #(
    parameter type item_t = logic
) (
    input logic clk_i,
    input logic rst_ni,

    input logic  load_i,
    input item_t item_i,

    output logic  valid_o,
    input  logic  ready_i,
    output item_t item_o
);

  always_ff @(posedge clk_i) begin
    if (load_i) item_o <= item_i;
    if (load_i || ready_i) valid_o <= load_i;
    if (!rst_ni) valid_o <= 1'b0;
  end

`ifndef SYNTHESIS
  pto_handshake_checker #(
      .payload_t(item_t),
      .EachCycle(0)
  ) u_checker (
      .clk_i,
      .rst_ni,
      .valid_i  (valid_o),
      .ready_i,
      .payload_i(item_o)
  );
`endif

endmodule
