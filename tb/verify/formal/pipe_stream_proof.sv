// pto_pipe_stream loses, repeats and changes no item. It is a register only with CutPaths.
`include "proof.svh"

module pipe_stream_proof (
    input logic clk_i,
    input logic rst_ni,

    input logic       in_valid_i,
    input logic [1:0] in_i,
    input logic       out_ready_i
);
  `PROOF_STARTS_IN_RESET

  typedef logic [1:0] item_t;

  logic in_ready_o, out_valid_o;
  item_t out_o;

  pto_pipe_stream #(.item_t(item_t)) u_slice (.*);

  stream_claims #(
      .item_t(item_t)
  ) u_items (
      .clk_i,
      .rst_ni,
      .push_i (in_valid_i && in_ready_o),
      .in_i   (in_i),
      .valid_i(out_valid_o),
      .ready_i(out_ready_i),
      .out_i  (out_o)
  );

  `PROVE(ValidUnlessEmpty, out_valid_o == (u_items.held_q != '0))
  `PROVE(FullThroughput, in_ready_o || !out_ready_i)

endmodule
