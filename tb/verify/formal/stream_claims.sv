// The assertions for any valid/ready buffer: each item comes out once and in order, and the output
// is stable while it is stalled. It tracks one item, which the solver picks.
`include "proof.svh"

module stream_claims #(
    parameter type item_t = logic
) (
    input logic clk_i,
    input logic rst_ni,

    input logic  push_i,
    input item_t in_i,

    input logic  valid_i,
    input logic  ready_i,
    input item_t out_i
);
  `PROOF_STARTS_IN_RESET

  typedef logic [4:0] count_t;

  logic follow;  // not driven, and so free in every cycle
  logic pop, following_q, waited_q;
  count_t held_q, ahead_q;
  item_t followed_q, offered_q;

  assign pop = valid_i && ready_i;

  always_ff @(posedge clk_i) begin
    held_q <= held_q + count_t'(push_i) - count_t'(pop);
    {waited_q, offered_q} <= {valid_i && !ready_i, out_i};
    if (!following_q) begin
      following_q <= push_i && follow;
      followed_q <= in_i;
      ahead_q <= held_q - count_t'(pop);
    end else if (pop) begin
      following_q <= ahead_q != '0;
      ahead_q <= ahead_q - 1'b1;
    end
    if (!rst_ni) {held_q, following_q, waited_q} <= '0;
  end

  `PROVE(OfferStays, !waited_q || valid_i && out_i == offered_q)
  `PROVE(NoSpuriousItem, !valid_i || held_q != '0)
  `PROVE(KeepsOrder, !(following_q && ahead_q == '0 && valid_i) || out_i == followed_q)

  `REACH(LeavesAfterAWait, following_q && ahead_q == '0 && pop && waited_q)

endmodule
