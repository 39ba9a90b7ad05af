// The reservation of LR and SC: one aligned 64-byte granule, lost when anything writes a byte of
// it. It snoops the strobes of every bus write (written_i), so a tile store whose rows only
// straddle the granule does not clear it.
module pto_reservation
  import pto_config_pkg::*;
  import pto_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic  reserve_i,
    input addr_t address_i,
    input logic  drop_i,

    input  word_t query_i,
    output logic  reserved_o, // query_i is in the reserved granule

    input write_snoop_t snoop_i
);

  localparam int unsigned GranuleBytes = 64;
  localparam addr_t GranuleMask = ~addr_t'(GranuleBytes - 1);
  localparam addr_t BeatMask = ~addr_t'(BusBytes - 1);

  logic  held_q;
  addr_t granule_q;

  // A beat may be wider than the granule, or narrower.
  function automatic logic touches(addr_t address, bus_strobe_t strobe);
    bus_strobe_t in_granule = ~('1 << GranuleBytes) << (granule_q & ~BeatMask);
    return ((address ^ granule_q) & GranuleMask & BeatMask) == '0 && (strobe & in_granule) != '0;
  endfunction

  always_ff @(posedge clk_i) begin
    if (!rst_ni || drop_i) begin
      held_q <= 1'b0;
    end else if (reserve_i) begin
      held_q <= 1'b1;
      granule_q <= address_i & GranuleMask;
    end else if (held_q && snoop_i.valid) begin
      held_q <= !touches(snoop_i.address, snoop_i.strobe);
    end
  end

  assign reserved_o = held_q && (query_i ^ word_t'(granule_q)) < word_t'(GranuleBytes);

endmodule
