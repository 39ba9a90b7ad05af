// The arbiter finds a client that asks, lets it finish its turn, and keeps nobody waiting for more
// than one turn of each of the others.
`include "proof.svh"

module round_robin_proof
  import pto_config_pkg::*;
#(
    parameter int unsigned Clients = 2
) (
    input logic clk_i,
    input logic rst_ni,

    input logic [        Clients-1:0] request_i,
    input logic                       ready_i,
    input logic                       keep_i,
    input logic [$clog2(Clients)-1:0] follow_i
);
  `PROOF_STARTS_IN_RESET

  typedef logic [$clog2(Clients)-1:0] client_t;

  client_t winner_o, followed_q, holder_q;
  logic served_i, in_turn_q;
  logic [Clients-1:0] unserved_q;  // who asked in the last cycle, if nobody was served in it
  logic [$bits(client_t):0] passed_q;  // turns that others have begun while it asked

  assign served_i = ready_i && request_i[winner_o];

  pto_round_robin #(.Clients(Clients)) u_arbiter (.*);

  always_ff @(posedge clk_i) begin
    unserved_q <= served_i ? '0 : request_i;
    if (served_i) {in_turn_q, holder_q} <= {keep_i, winner_o};
    if (!request_i[followed_q] || served_i && winner_o == followed_q) passed_q <= '0;
    else if (served_i && !in_turn_q) passed_q <= passed_q + 1'b1;
    if (!rst_ni) begin
      followed_q <= follow_i;
      {in_turn_q, passed_q, unserved_q} <= '0;
    end
  end

  logic [Clients-1:0] known;
  assign known = CutPaths ? unserved_q : request_i;

  `ASSUME(FollowsAClient, 32'(followed_q) < Clients)

  `PROVE(ChoosesOneThatAsks, in_turn_q || known == '0 || known[winner_o])
  `PROVE(TurnIsKept, !in_turn_q || winner_o == holder_q)
  `PROVE(NobodyStarves, 32'(passed_q) < Clients)

  `REACH(LongestWait, 32'(passed_q) == Clients - 1)
  `REACH(KeptWhileSilent, in_turn_q && !request_i[winner_o] && request_i != '0)

endmodule
