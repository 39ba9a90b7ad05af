// Each reader's burst goes out once on AR, with that reader's ID, and each beat on R comes to the
// reader that its ID names. The payloads are never decoded, so two bits stand for each.
`include "proof.svh"

module axi_read_proof
  import pto_pkg::*;
  import pto_bus_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic [Readers-1:0]      ar_valid_i,
    input logic [Readers-1:0][1:0] bursts_i,
    input logic [Readers-1:0]      r_ready_i,

    input logic          axi_ar_ready_i,
    input logic          axi_r_valid_i,
    input axi_id_t       axi_r_id_i,
    input logic    [1:0] beat_i
);
  `PROOF_STARTS_IN_RESET

  typedef logic [$bits(axi_id_t)+1:0] item_t;

  logic [Readers-1:0] ar_ready_o, r_valid_o, taken;
  logic axi_ar_valid_o, axi_r_ready_o;
  burst_t axi_ar_o;
  read_beat_t axi_r_i, r_o;
  axi_id_t axi_ar_id_o, requester, answered;

  read_req_t req_i[Readers];
  read_rsp_t rsp_o[Readers];

  pto_axi_read u_read (
      .enable_i(1'b1),
      .*
  );

  for (genvar reader = 0; reader < Readers; reader++) begin : gen_readers
    assign req_i[reader] = '{ar_valid_i[reader], r_ready_i[reader], burst_t'(bursts_i[reader])};
    assign {ar_ready_o[reader], r_valid_o[reader]} = rsp_o[reader];
  end

  assign axi_r_i = read_beat_t'(beat_i);
  assign taken   = ar_valid_i & ar_ready_o;

  always_comb begin
    {requester, answered} = '0;
    for (int unsigned reader = 0; reader < Readers; reader++) begin
      if (taken[reader]) requester = axi_id_t'(reader);
      if (r_valid_o[reader]) answered = axi_id_t'(reader);
    end
  end

  stream_claims #(
      .item_t(item_t)
  ) u_ar (
      .clk_i,
      .rst_ni,
      .push_i (taken != '0),
      .in_i   ({requester, bursts_i[requester]}),
      .valid_i(axi_ar_valid_o),
      .ready_i(axi_ar_ready_i),
      .out_i  ({axi_ar_id_o, 2'(axi_ar_o)})
  );

  stream_claims #(
      .item_t(item_t)
  ) u_r (
      .clk_i,
      .rst_ni,
      .push_i (axi_r_valid_i && axi_r_ready_o),
      .in_i   ({axi_r_id_i, beat_i}),
      .valid_i(r_valid_o != '0),
      .ready_i(r_ready_i[answered]),
      .out_i  ({answered, 2'(r_o)})
  );

  `ASSUME(AnswersAReader, 32'(axi_r_id_i) < Readers)

  `PROVE(OneReaderAtATime, (taken & (taken - 1'b1)) == '0 && (r_valid_o & (r_valid_o - 1'b1)) == '0)
  `PROVE(ValidDoesNotAwaitReady, axi_ar_valid_o == (u_ar.held_q != '0))
  `PROVE(DeliversEachBeat, (r_valid_o != '0) == (u_r.held_q != '0))

  `REACH(LastReaderRequests, axi_ar_valid_o && 32'(axi_ar_id_o) == Readers - 1)

endmodule
