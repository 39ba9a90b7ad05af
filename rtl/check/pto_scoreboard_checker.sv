// A simulation checker for pto_scoreboard. Follows each bundle through issue, start, completion and
// retirement, and at each start recomputes its hazards against every older unfinished bundle.
module pto_scoreboard_checker
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic                      issue_i,
    input tag_t                      tag_i,
    input bundle_t                   bundle_i,
    input logic        [Engines-1:0] started_i,              // the engine takes its next command
    input completion_t               completion_i[Engines],
    input logic                      retire_i
);

  bundle_t bundles[InFlight];
  tag_t oldest, next;
  tag_set_t occupied, unfinished;
  tag_set_t queued[Engines], running[Engines];

  function automatic tag_t oldest_of(tag_set_t tags);
    tag_t tag = oldest;
    while (tags != '0 && !tags[tag]) tag++;
    return tag;
  endfunction

  // The CUBE tracks a C that it produces itself, and an engine keeps its own stores in order.
  task automatic check_hazards(bundle_t bundle, tag_t older_tag);
    bundle_t older = bundles[older_tag];
    logic overlaps = spans_overlap(bundle.span, older.span);
    SourceIsWritten : assert (!bundle.producers[older_tag]);
    AccumulatorIsWritten : assert (!bundle.c_producer[older_tag] || older.engine == ENGINE_CUBE);
    SharedReadFollowsWrite : assert ((bundle.shared_reads & older.shared_writes) == '0);
    SharedWriteFollowsRead : assert ((bundle.shared_writes & older.shared_reads) == '0);
    SharedWriteFollowsWrite : assert ((bundle.shared_writes & older.shared_writes) == '0);
    LoadFollowsStore : assert (!(overlaps && bundle.loads && older.stores));
    StoreFollowsLoad : assert (!(overlaps && bundle.stores && older.loads));
    StoreFollowsStore :
    assert (!(overlaps && bundle.stores && older.stores) || bundle.engine == older.engine);
  endtask

  always @(posedge clk_i) begin
    if (!rst_ni) begin
      {oldest, next, occupied, unfinished} = '0;
      for (int unsigned engine = 0; engine < Engines; engine++) begin
        {queued[engine], running[engine]} = '0;
      end
    end else begin
      if (started_i != '0) begin
        for (int unsigned engine = 0; engine < Engines; engine++) begin
          if (started_i[engine]) begin
            automatic tag_t tag = oldest_of(queued[engine]);
            StartsWhatWasIssued : assert (queued[engine] != '0);
            for (tag_t older = oldest; older != tag; older++) begin
              if (unfinished[older]) check_hazards(bundles[tag], older);
            end
            queued[engine][tag]  = 1'b0;
            running[engine][tag] = 1'b1;
          end
        end
      end

      if (issue_i) begin
        TagIsNextAndFree : assert (tag_i == next && !occupied[tag_i]);
        bundles[tag_i] = bundle_i;
        occupied[tag_i] = 1'b1;
        unfinished[tag_i] = 1'b1;
        queued[bundle_i.engine][tag_i] = 1'b1;
        next++;
      end

      if (retire_i) begin
        RetiresWhatHasCompleted : assert (occupied[oldest] && !unfinished[oldest]);
        occupied[oldest] = 1'b0;
        oldest++;
      end

      for (int unsigned engine = 0; engine < Engines; engine++) begin
        if (completion_i[engine].valid) begin
          automatic tag_t tag = oldest_of(running[engine]);
          CompletesInOrder : assert (running[engine] != '0 && completion_i[engine].tag == tag);
          running[engine][tag] = 1'b0;
          if (!completion_i[engine].error) unfinished[tag] = 1'b0;
        end
      end
    end
  end

endmodule
