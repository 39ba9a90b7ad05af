// Lets one PE at a time make scalar accesses and run atomic bundles. That makes each such
// instruction atomic, and puts those of all PEs in one order. A PE keeps its turn while it asks.
module pto_memory_lock
  import pto_config_pkg::*;
  import pto_peers_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  pe_set_t asks_i,
    output pe_set_t turn_o
);

  logic [$clog2(NumPe)-1:0] winner;
  logic grants;

  assign grants = (asks_i & turn_o) == '0 && asks_i[winner];

  pto_round_robin #(
      .Clients(NumPe)
  ) u_order (
      .clk_i,
      .rst_ni,
      .request_i(asks_i),
      .winner_o (winner),
      .served_i (grants),
      .keep_i   (1'b0)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni) turn_o <= '0;
    else turn_o <= grants ? pe_set_t'(1) << winner : turn_o & asks_i;
  end

endmodule
