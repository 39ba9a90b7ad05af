// A FIFO gives back every item, once and in order, and holds exactly Depth.
`include "proof.svh"

module fifo_proof #(
    parameter int unsigned Depth = 2
) (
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

  pto_fifo #(
      .item_t(item_t),
      .Depth (Depth)
  ) u_fifo (
      .*
  );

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

  int unsigned held, ahead;

  assign held  = 32'(u_items.held_q);
  assign ahead = 32'(u_items.ahead_q);

  `PROVE(ValidUnlessEmpty, out_valid_o == (held != 0))
  `PROVE(ReadyUnlessFull, in_ready_o == (held < Depth))

  `REACH(FollowedFromTheBack, u_items.following_q && ahead == Depth - 1)

  function automatic int unsigned slot(int unsigned behind_head);
    int unsigned sum = 32'(u_fifo.head_q) + behind_head;
    return sum >= Depth ? sum - Depth : sum;
  endfunction

  `LEMMA(Counts, 32'(u_fifo.count_q) == held && held <= Depth)
  `LEMMA(IsARing, 32'(u_fifo.head_q) < Depth && 32'(u_fifo.tail_q) == slot(held))
  `LEMMA(Stored,  // the followed item is in its slot
         !u_items.following_q || ahead < held && u_fifo.items_q[slot(ahead)] == u_items.followed_q)

endmodule
