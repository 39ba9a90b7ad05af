// Grants each bank of the Shared store to one of the PEs that address it. The highest priority
// rotates every cycle. busy_o and winner_o say, for each bank, whether it is accessed and by whom.
module pto_shared_arbiter
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_tile_pkg::*;
#(
    parameter bit Broadcast = 1'b0  // also accept requests for the same word as the winner
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic       [NumPe-1:0] valid_i,
    output logic       [NumPe-1:0] ready_o,
    input  tile_addr_t             address_i[NumPe],

    output logic   [SharedBanks-1:0] busy_o,
    output pe_id_t                   winner_o[SharedBanks]
);

  if (Cooperates) begin : gen_several
    pe_id_t first_q;

    always_ff @(posedge clk_i) first_q <= rst_ni ? first_q + 1'b1 : '0;

    always_comb begin
      ready_o  = '1;
      busy_o   = '0;
      winner_o = '{default: '0};
      for (int unsigned rank = 0; rank < NumPe; rank++) begin
        automatic pe_id_t pe = first_q + pe_id_t'(rank);
        automatic int unsigned word = 32'(address_i[pe]) / PortBytes;
        automatic logic [$clog2(SharedBanks)-1:0] bank = $bits(bank)'(word);
        if (valid_i[pe] && busy_o[bank]) begin
          ready_o[pe] = Broadcast && word == 32'(address_i[winner_o[bank]]) / PortBytes;
        end else if (valid_i[pe]) begin
          busy_o[bank]   = 1'b1;
          winner_o[bank] = pe;
        end
      end
    end
  end else begin : gen_one
    logic unused;
    assign unused   = ^{clk_i, rst_ni, address_i[0], Broadcast};
    assign ready_o  = '1;
    assign busy_o   = valid_i;
    assign winner_o = '{default: '0};
  end

endmodule
