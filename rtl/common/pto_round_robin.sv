// A round-robin arbiter among Clients requests. With CutPaths the winner is registered and may be a
// client that is not requesting, so qualify it with request_i[winner_o].
module pto_round_robin
  import pto_config_pkg::*;
#(
    parameter  int unsigned Clients   = 2,
    localparam int unsigned IndexBits = $clog2(Clients)
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic [  Clients-1:0] request_i,
    output logic [IndexBits-1:0] winner_o,

    input logic served_i,  // the winner's request is accepted
    input logic keep_i     // with served_i: lock the grant until the next served_i
);

  logic [IndexBits-1:0] previous_q, next;
  logic kept_q;

  // The first request after the previous winner, or failing that the first of all.
  always_comb begin
    next = previous_q;
    for (int i = Clients - 1; i >= 0; i--) begin
      if (request_i[i]) next = IndexBits'(i);
    end
    for (int i = Clients - 1; i > 0; i--) begin
      if (request_i[i] && IndexBits'(i) > previous_q) next = IndexBits'(i);
    end
  end

  assign winner_o = kept_q || CutPaths ? previous_q : next;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      previous_q <= '0;
      kept_q <= 1'b0;
    end else if (served_i) begin
      previous_q <= CutPaths && !keep_i ? next : winner_o;
      kept_q <= keep_i;
    end else if (CutPaths && !kept_q && !request_i[winner_o]) begin
      previous_q <= next;
    end
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) disable iff (!rst_ni) served_i |-> request_i[winner_o]);
`endif

endmodule
