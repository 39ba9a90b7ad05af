// What joins the PEs, beside the Shared store and the bus: their meetings, their turns at memory,
// and how the fault of one stops the rest.
module pto_peers
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_peers_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  standing_e standings_i[NumPe],
    output logic      stopping_o,          // each is to halt after its instruction
    output logic      aborting_o,          // at once: after a bus error, some wait for ever
    output pe_id_t    reported_o,          // whose halt is the core's

    input  arrival_t arrivals_i[NumPe],
    output meeting_t meeting_o,

    input  pe_set_t asks_turn_i,
    output pe_set_t turn_o
);

  if (!(NumPe inside {1, $bits(pe_mask_t)}) || (Cooperates && CutPaths)) begin : gen_check
    $error("NumPe must be 1, or 4 without CutPaths");
  end

  if (Cooperates) begin : gen_several
    standing_e gravest;
    pe_set_t   ended;

    always_comb begin
      gravest = STANDING_RUNNING;
      reported_o = '0;
      for (int unsigned pe = 0; pe < NumPe; pe++) begin
        ended[pe] = standings_i[pe] == STANDING_ENDED;
        if (standings_i[pe] > gravest) begin
          gravest = standings_i[pe];
          reported_o = pe_id_t'(pe);
        end
      end
    end

    assign stopping_o = gravest >= STANDING_FAULTED;
    assign aborting_o = gravest == STANDING_BUS_ERROR;

    pto_rendezvous u_rendezvous (
        .clk_i,
        .rst_ni,
        .arrivals_i,
        .ended_i   (ended),
        .stopping_i(stopping_o),
        .meeting_o
    );

    pto_memory_lock u_turns (
        .clk_i,
        .rst_ni,
        .asks_i(asks_turn_i),
        .turn_o
    );
  end else begin : gen_one
    logic unused;
    assign unused = ^{clk_i, rst_ni, standings_i[0], arrivals_i[0], asks_turn_i};
    assign {stopping_o, aborting_o, reported_o} = '0;
    assign meeting_o = '0;
    assign turn_o = '1;
  end

endmodule
