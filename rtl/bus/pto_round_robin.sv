// Chooses among requests so that none waits for more than one turn of each of the others.
module pto_round_robin #(
    parameter  int unsigned Clients   = 2,
    localparam int unsigned IndexBits = $clog2(Clients)
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic [  Clients-1:0] request_i,
    output logic [IndexBits-1:0] winner_o,

    input logic served_i,  // the winner uses its turn
    input logic keep_i     // with served_i: it stays the winner, asking or not, until served again
);

  logic [IndexBits-1:0] previous_q;
  logic kept_q;

  // The first request after the previous winner, or failing that the first of all.
  always_comb begin
    winner_o = previous_q;
    if (!kept_q) begin
      for (int i = Clients - 1; i >= 0; i--) begin
        if (request_i[i]) winner_o = IndexBits'(i);
      end
      for (int i = Clients - 1; i > 0; i--) begin
        if (request_i[i] && IndexBits'(i) > previous_q) winner_o = IndexBits'(i);
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      previous_q <= '0;
      kept_q <= 1'b0;
    end else if (served_i) begin
      previous_q <= winner_o;
      kept_q <= keep_i;
    end
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) disable iff (!rst_ni) served_i |-> request_i[winner_o]);
`endif

endmodule
