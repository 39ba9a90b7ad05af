// Extends the scoreboard across PEs. For each collective in flight, it stalls this PE's part until
// no older bundle of any PE conflicts with it. The PEs' trackers exchange progress_t for that.
//
// The parts of a Shared store also run in PE order, because two of them may each read, merge and
// write one nibble of the same byte.
module pto_collective_tracker
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
  import pto_peers_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input pe_id_t thread_id_i,

    // The committing bundle. A collective is recorded without issue_i if this PE is masked out.
    output logic     room_o,
    input  logic     collective_i,
    input  logic     issue_i,
    input  tag_t     tag_i,
    input  bundle_t  bundle_i,
    input  tag_set_t shared_conflicts_i, // from the scoreboard

    input  tag_set_t unfinished_i,
    input  tag_set_t completed_i,
    output tag_set_t waiting_o,     // the parts that must not start yet

    output progress_t progress_o,
    input  progress_t progress_i[NumPe]
);

  logic [$clog2(Collectives)-1:0] next_q;
  tag_set_t blockers_q[Collectives], part_q[Collectives];
  collective_set_t in_order_q, all_clear, all_done, earlier_done, waits;
  tag_set_t moves_q;

  always_comb begin
    {all_clear, all_done, earlier_done} = '1;
    for (int unsigned pe = 0; pe < NumPe; pe++) begin
      all_clear &= progress_i[pe].clear;
      all_done &= progress_i[pe].done;
      if (pe_id_t'(pe) < thread_id_i) earlier_done &= progress_i[pe].done;
    end
  end

  assign room_o = all_done[next_q];
  assign waits  = ~all_clear | (in_order_q & ~earlier_done);

  always_comb begin
    waiting_o = '0;
    if (waits != '0) begin
      for (int unsigned i = 0; i < Collectives; i++) if (waits[i]) waiting_o |= part_q[i];
    end
  end

  // The move engines run a GMOV in step, so none may start it until all of them can.
  function automatic tag_set_t older_conflicts();
    logic is_gmov = (bundle_i.shared_reads | bundle_i.shared_writes) == '0;
    tag_set_t older = is_gmov ? bundle_i.producers | moves_q : shared_conflicts_i;
    return older & unfinished_i & ~completed_i;
  endfunction

  always_ff @(posedge clk_i) begin
    if (issue_i) moves_q[tag_i] <= bundle_i.engine == ENGINE_MOVE;
    if (completed_i != '0) begin
      for (int unsigned i = 0; i < Collectives; i++) begin
        blockers_q[i] <= blockers_q[i] & ~completed_i;
        part_q[i] <= part_q[i] & ~completed_i;
        if ((blockers_q[i] & ~completed_i) == '0) progress_o.clear[i] <= 1'b1;
        if ((part_q[i] & completed_i) != '0) progress_o.done[i] <= 1'b1;
      end
    end
    if (collective_i) begin
      automatic tag_set_t blockers = older_conflicts();
      blockers_q[next_q] <= blockers;
      part_q[next_q] <= tag_set_t'(issue_i) << tag_i;
      in_order_q[next_q] <= bundle_i.stores;
      progress_o.clear[next_q] <= blockers == '0;
      progress_o.done[next_q] <= !issue_i;
      next_q <= next_q + 1'b1;
    end
    if (!rst_ni) begin
      next_q <= '0;
      progress_o <= '1;
    end
  end

`ifndef SYNTHESIS
  CollectiveHasRoom :
  assert property (@(posedge clk_i) disable iff (!rst_ni) collective_i |-> room_o);
  WaitingPartsDoNotComplete :
  assert property (@(posedge clk_i) disable iff (!rst_ni) (completed_i & waiting_o) == '0);
`endif

endmodule
