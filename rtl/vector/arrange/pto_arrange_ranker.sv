// Ranks the elements of a TSORT group. It stores a key for each member, and then gives any member's
// position in the sorted order by counting, in parallel, those that sort before it.
module pto_arrange_ranker
  import pto_arrange_pkg::*;
(
    input logic clk_i,

    input rank_t member_i,

    // The last member to be given a key ends the group.
    input logic write_i,
    input key_t key_i,

    input  logic  request_i,
    output rank_t rank_o
);

  key_t  keys_q [MaxSortWidth];
  rank_t last_q;

  always_ff @(posedge clk_i) begin
    if (write_i) begin
      keys_q[member_i] <= key_i;
      last_q <= member_i;
    end
  end

  always_comb begin
    rank_o = '0;
    if (request_i) begin
      for (int unsigned i = 0; i < MaxSortWidth; i++) begin
        rank_o += rank_t'(i <= last_q && {keys_q[i], rank_t'(i)} < {keys_q[member_i], member_i});
      end
    end
  end

endmodule
