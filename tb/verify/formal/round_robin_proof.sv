// The arbiter grants a requesting client, holds the grant while keep_i is high, and makes no client
// wait for more than one grant to each of the others.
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
  logic served_i, locked_q;
  logic [Clients-1:0] unserved_q;  // the last cycle's requests, if none was served
  logic [$bits(client_t):0] passed_q;  // grants to others while it was requesting

  assign served_i = ready_i && request_i[winner_o];

  pto_round_robin #(.Clients(Clients)) u_arbiter (.*);

  always_ff @(posedge clk_i) begin
    unserved_q <= served_i ? '0 : request_i;
    if (served_i) {locked_q, holder_q} <= {keep_i, winner_o};
    if (!request_i[followed_q] || served_i && winner_o == followed_q) passed_q <= '0;
    else if (served_i && !locked_q) passed_q <= passed_q + 1'b1;
    if (!rst_ni) begin
      followed_q <= follow_i;
      {locked_q, passed_q, unserved_q} <= '0;
    end
  end

  logic [Clients-1:0] known;
  assign known = CutPaths ? unserved_q : request_i;

  `ASSUME(FollowsAClient, 32'(followed_q) < Clients)

  `PROVE(GrantsARequester, locked_q || known == '0 || known[winner_o])
  `PROVE(GrantIsHeld, !locked_q || winner_o == holder_q)
  `PROVE(NoStarvation, 32'(passed_q) < Clients)

  `REACH(LongestWait, 32'(passed_q) == Clients - 1)
  `REACH(HeldWithoutRequest, locked_q && !request_i[winner_o] && request_i != '0)

endmodule
