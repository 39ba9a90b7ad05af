// Splits a transfer's bursts into bus beats, one a cycle, each with its byte strobes and its place
// in the staging ring. SplitOddNibble is as for pto_burst_walker.
module pto_beat_walker
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_tlsu_pkg::*;
#(
    parameter bit SplitOddNibble = 1'b0
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic           plan_valid_i,
    output logic           plan_ready_o,
    input  transfer_plan_t plan_i,

    output logic           beat_valid_o,
    input  logic           beat_ready_i,
    output transfer_beat_t beat_o
);

  segment_t segment;
  logic segment_valid, advance, ends_burst;
  logic [$bits(segment.burst.last_beat)-1:0] index_q;

  pto_burst_walker #(
      .SplitOddNibble(SplitOddNibble)
  ) u_bursts (
      .clk_i,
      .rst_ni,
      .plan_valid_i,
      .plan_ready_o,
      .plan_i,
      .segment_valid_o(segment_valid),
      .segment_ready_i(advance && ends_burst),
      .segment_o      (segment)
  );

  // A row is staged a line at a time, each rotated by the row's skew, and its lines are as far
  // apart as the band has rows. A beat is shorter than a line, so it has no bank conflict.
  function automatic place_t place();
    staged_byte_t start = segment.start + (staged_byte_t'(index_q) << BusLog2);
    // Only a row-major row narrower than a bank is skewed by a part of one.
    staged_byte_t in_banks = start + staged_byte_t'(segment.skew) % staged_byte_t'(BankBytes);
    place_t result = '{
        line: segment.line + (line_t'(in_banks >> PortLog2) << segment.band_log2),
        rotation: start[PortLog2-1:0] + segment.skew,
        lead: bank_t'(in_banks >> $clog2(BankBytes)),
        run_log2: log2_t'($bits(bank_t)),
        step_log2: segment.band_log2,
        band_end: segment.band_end,
        ends_band: ends_burst && segment.ends_band
    };
    return result;
  endfunction

  function automatic transfer_beat_t beat();
    transfer_beat_t b;
    b.strobe = segment.skipped ? '0 : '1;
    if (index_q == '0) b.strobe &= bus_strobe_t'('1) << segment.first_lane;
    if (ends_burst) b.strobe &= bus_strobe_t'('1) >> ~segment.last_lane;
    b.burst = segment.burst;
    b.address = segment.burst.address + (addr_t'(index_q) << BusLog2);
    b.tag = segment.tag;
    b.lane = segment.first_lane;
    b.skipped = segment.skipped;
    b.one_nibble = segment.one_nibble;
    b.high = segment.high;
    b.place = place();
    b.ends_burst = ends_burst;
    b.ends_command = ends_burst && segment.ends_command;
    return b;
  endfunction

  assign advance = segment_valid && (!beat_valid_o || beat_ready_i);
  assign ends_burst = segment.skipped || index_q == segment.burst.last_beat;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) index_q <= '0;
    else if (advance) index_q <= ends_burst ? '0 : index_q + 1'b1;
  end

  transfer_beat_t next;

  always_comb begin
    next = 'x;
    if (advance) next = beat();
  end

  pto_walker_output #(
      .item_t(transfer_beat_t)
  ) u_output (
      .clk_i,
      .rst_ni,
      .load_i (advance),
      .item_i (next),
      .valid_o(beat_valid_o),
      .ready_i(beat_ready_i),
      .item_o (beat_o)
  );

endmodule
