// A mutex among the PEs, granted round-robin, which a PE holds for as long as it requests it.
// Scalar memory instructions and atomic bundles run under it. That makes each atomic, and puts
// those of all PEs in one order.
module pto_memory_lock
  import pto_config_pkg::*;
  import pto_peers_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  pe_set_t lock_req_i,
    output pe_set_t lock_grant_o
);

  logic [$clog2(NumPe)-1:0] winner;
  logic grants;

  assign grants = (lock_req_i & lock_grant_o) == '0 && lock_req_i[winner];

  pto_round_robin #(
      .Clients(NumPe)
  ) u_arbiter (
      .clk_i,
      .rst_ni,
      .request_i(lock_req_i),
      .winner_o (winner),
      .served_i (grants),
      .keep_i   (1'b0)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni) lock_grant_o <= '0;
    else lock_grant_o <= grants ? pe_set_t'(1) << winner : lock_grant_o & lock_req_i;
  end

endmodule
