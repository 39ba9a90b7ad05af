// The instruction cache: direct-mapped, FetchCacheBytes large, with a sequential prefetcher.
//
// For self-modifying code it tracks the lowest and the highest line that it has requested. A store
// within that range flushes the whole cache. Ports without a comment are as pto_fetch's.
module pto_fetch_cache
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_fetch_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  addr_t memory_last_i,
    input  logic  halt_i,
    output logic  idle_o,

    // While wanted_i, a miss on address_i is filled. read_i needs hit_o; the chunk comes in the
    // next cycle, and is held until the next read.
    input  logic  wanted_i,
    input  addr_t address_i,
    output logic  hit_o,
    input  logic  read_i,
    output word_t chunk_o,
    output logic  error_o,

    // A scalar store that has completed, or a tile store that blocked_i covers from now on.
    input  logic  stored_i,
    input  span_t stored_span_i,
    output logic  flushed_o,

    output span_t span_o,
    input  logic  blocked_i,

    output read_req_t  read_req_o,
    input  read_rsp_t  read_rsp_i,
    input  read_beat_t r_i
);

  localparam int unsigned LineBytes = BusBytes > 64 ? BusBytes : 64;
  localparam int unsigned LineBeats = LineBytes / BusBytes;
  localparam int unsigned Lines = FetchCacheBytes / LineBytes;
  // With 8 KiB of cache, this covers 256 cycles of latency at a 32-bit instruction a cycle.
  localparam int unsigned LinesAhead = Lines / 8;
  localparam int unsigned LineShift = $clog2(LineBytes);
  localparam int unsigned IndexBits = $clog2(Lines);

  typedef logic [IndexBits-1:0] index_t;
  typedef logic [$clog2(Lines*LineBeats)-1:0] ram_row_t;
  typedef logic [AddrBits-LineShift-IndexBits-1:0] line_tag_t;

  typedef struct packed {
    line_tag_t tag;
    index_t    index;
  } line_addr_t;

  function automatic line_addr_t line_of(addr_t address);
    return address[AddrBits-1:LineShift];
  endfunction

  /////////////
  // Look-up //
  /////////////

  // A line is present from its request on, and pending until its last beat.
  line_tag_t tags_q[Lines];
  logic [Lines-1:0] present_q, pending_q;
  line_addr_t line;
  logic line_present;

  assign line = line_of(address_i);
  assign line_present = present_q[line.index] && tags_q[line.index] == line.tag;
  assign hit_o = line_present && !pending_q[line.index];

  //////////////
  // Prefetch //
  //////////////

  // limit_q is the first line of the last store that flushed the cache. Prefetching stops there, so
  // data just after the code flushes the cache once, and not at every store.
  line_addr_t next_q, limit_q, lowest_q, highest_q, last_line, first_stored, last_stored;
  burst_t ar_q;
  logic restart, in_window, next_present, free, next_misses, next_hits, settled;
  logic request, queue_ready, advance, ar_valid_q;

  assign last_line = line_of(memory_last_i);
  assign restart = wanted_i && !line_present && next_q != line;
  assign in_window = wanted_i && !restart && next_q - line < line_addr_t'(LinesAhead) &&
                    next_q <= last_line && (next_q != limit_q || next_q == line);
  assign next_present = present_q[next_q.index] && tags_q[next_q.index] == next_q.tag;
  assign free = !pending_q[next_q.index] && !blocked_i;

  // In this register a request may overtake a new tile store. That store's stored_i flushes it.
  pto_pipe_hold #(
      .value_t(logic [1:0])
  ) u_next_reg (
      .clk_i,
      .changes_i(!rst_ni || restart || advance || stored_i),
      .value_i  ({2{in_window}} & {!next_present && free, next_present}),
      .settled_o(settled),
      .value_o  ({next_misses, next_hits})
  );

  assign request = next_misses && settled && !halt_i && !stored_i && queue_ready &&
                   (!ar_valid_q || (read_rsp_i.ar_ready && !CutPaths));
  assign advance = request || (next_hits && settled);
  assign span_o = '{first: {next_q, LineShift'(0)}, last: {next_q, {LineShift{1'b1}}}};
  assign first_stored = line_of(stored_span_i.first);
  assign last_stored = line_of(stored_span_i.last);
  assign flushed_o = stored_i && first_stored <= highest_q && last_stored >= lowest_q;

  always_ff @(posedge clk_i) begin
    if (request) begin
      tags_q[next_q.index] <= next_q.tag;
      ar_q <= '{address: span_o.first, last_beat: 8'(LineBeats - 1)};
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      ar_valid_q <= 1'b0;
      next_q <= '0;
      limit_q <= '0;
    end else begin
      ar_valid_q <= request || (ar_valid_q && !read_rsp_i.ar_ready);
      if (restart) next_q <= line;
      else if (advance) next_q <= next_q + 1'b1;
      if (flushed_o) limit_q <= first_stored;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni || flushed_o) begin
      present_q <= '0;
      lowest_q  <= '1;
      highest_q <= '0;
    end else if (request) begin
      present_q[next_q.index] <= 1'b1;
      if (next_q < lowest_q) lowest_q <= next_q;
      if (next_q > highest_q) highest_q <= next_q;
    end
  end

  //////////
  // Fill //
  //////////

  index_t   filling;
  ram_row_t beat_q;
  logic outstanding, filled;

  assign read_req_o = '{ar_valid: ar_valid_q, r_ready: 1'b1, ar: ar_q};
  assign filled = read_rsp_i.r_valid && r_i.last;
  assign idle_o = !outstanding;

  pto_fifo #(
      .item_t(index_t),
      .Depth (LinesAhead)
  ) u_requested (
      .clk_i,
      .rst_ni,
      .in_valid_i (request),
      .in_ready_o (queue_ready),
      .in_i       (next_q.index),
      .out_valid_o(outstanding),
      .out_ready_i(filled),
      .out_o      (filling)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      pending_q <= '0;
      beat_q <= '0;
    end else begin
      if (request) pending_q[next_q.index] <= 1'b1;
      if (filled) pending_q[filling] <= 1'b0;
      if (read_rsp_i.r_valid) beat_q <= r_i.last ? '0 : (beat_q + 1'b1) & ram_row_t'(LineBeats - 1);
    end
  end

  // A beat's error is kept with its data, and counts only if an instruction in it is executed.
  logic [$bits(bus_data_t):0] row;
  logic [BusLog2-1:0] chunk_offset_q;

  pto_ram #(
      .Width($bits(row)),
      .Depth(Lines * LineBeats)
  ) u_rows (
      .clk_i,
      .read_i,
      .read_index_i  (ram_row_t'(address_i >> BusLog2)),
      .read_data_o   (row),
      .write_i       (read_rsp_i.r_valid),
      .write_index_i (ram_row_t'(filling * LineBeats) | beat_q),
      .write_strobe_i(1'b1),
      .write_data_i  ({r_i.error, r_i.data})
  );

  always_ff @(posedge clk_i) begin
    if (read_i) chunk_offset_q <= BusLog2'(address_i);
  end

  assign chunk_o = row[{1'b0, chunk_offset_q, 3'b0}+:$bits(word_t)];
  assign error_o = row[$bits(bus_data_t)];

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) disable iff (!rst_ni) read_i |-> hit_o);
  assert property (@(posedge clk_i) disable iff (!rst_ni) read_rsp_i.r_valid |-> outstanding);
  assert property (@(posedge clk_i) disable iff (!rst_ni)
                   ar_valid_q |-> ar_q.address <= memory_last_i);
`endif

endmodule
