// The reservation of LR and SC: 64 aligned bytes, lost when anything writes one of them. It watches
// the strobes of every write, so a tile store whose rows only straddle those bytes leaves it.
module pto_reservation
  import pto_config_pkg::*;
  import pto_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // No write is under way when a reservation is made.
    input logic  reserve_i,
    input addr_t address_i,
    input logic  give_up_i,

    input  word_t asked_i,
    output logic  reserved_o,

    // The beats that memory takes.
    input logic [Writers-1:0] taken_i,
    input write_beat_t        beats_i[Writers]
);

  localparam int unsigned GranuleBytes = 64;
  localparam addr_t GranuleMask = ~addr_t'(GranuleBytes - 1);
  localparam addr_t BeatMask = ~addr_t'(BusBytes - 1);

  logic held_q;
  addr_t granule_q;
  addr_t progress_q[Writers];  // the bytes of each writer's burst that have gone

  // A beat may be wider than the granule, or narrower.
  function automatic logic touches(addr_t address, bus_strobe_t strobe);
    bus_strobe_t in_granule = ~('1 << GranuleBytes) << (granule_q & ~BeatMask);
    return ((address ^ granule_q) & GranuleMask & BeatMask) == '0 && (strobe & in_granule) != '0;
  endfunction

  always_ff @(posedge clk_i) begin
    if (!rst_ni || give_up_i) begin
      held_q <= 1'b0;
    end else if (reserve_i) begin
      held_q <= 1'b1;
      granule_q <= address_i & GranuleMask;
      progress_q <= '{default: '0};
    end else if (held_q) begin
      for (int unsigned i = 0; i < Writers; i++) begin
        if (taken_i[i]) begin
          progress_q[i] <= beats_i[i].last ? '0 : progress_q[i] + BusBytes;
          if (touches(beats_i[i].burst.address + progress_q[i], beats_i[i].strobe)) held_q <= 1'b0;
        end
      end
    end
  end

  assign reserved_o = held_q && (asked_i ^ word_t'(granule_q)) < word_t'(GranuleBytes);

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) disable iff (!rst_ni) reserve_i |-> taken_i == '0);
`endif

endmodule
