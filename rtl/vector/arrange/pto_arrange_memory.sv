// The AXI client of gathers, scatters and compare-and-swaps. Each access is one element in one
// beat; up to Depth are outstanding, and they complete in order.
//
// An access holds a queue entry until its response, so read data is never back-pressured and cannot
// block another reader. A swap waits for earlier ones at its address. One whose comparison fails
// still sends its beat, with no strobes, so that every entry gets a write response.
module pto_arrange_memory
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_arith_pkg::*;
  import pto_arrange_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // The accesses that are under way are all of one kind and width. A swap reads and writes.
    input  logic            valid_i,
    output logic            ready_o,
    input  logic            reads_i,
    input  logic            writes_i,
    input  bits_log2_t      width_i,
    input  element_access_t access_i,
    output logic            idle_o,

    // Each read's data, and where in the destination it goes
    output logic        found_valid_o,
    input  logic        found_ready_i,
    output bit_offset_t found_offset_o,
    output bits_log2_t  found_width_o,
    output word_t       found_o,

    // The first beat since clear_error_i that memory answered with an error
    input  logic  clear_error_i,
    output logic  error_o,
    output addr_t error_address_o,

    output logic            ar_valid_o,
    input  logic            ar_ready_i,
    output burst_t          ar_o,
    input  logic            r_valid_i,
    output logic            r_ready_o,
    input  read_beat_t      r_i,
    output logic            w_valid_o,
    input  logic            w_ready_i,
    output write_beat_t     w_o,
    input  write_response_t b_i
);

  localparam int unsigned Depth = 16;

  typedef logic [$clog2(Depth)-1:0] queue_index_t;

  element_access_t accesses_q[Depth];
  word_t found_q[Depth];
  logic [Depth-1:0] used_q, filled_q, failed_q;

  // Queue pointers: the next entry to allocate, to get read data, to deliver or write, and to free.
  queue_index_t take_q, answer_q, serve_q, end_q;
  logic delivered_q;  // a swap has delivered the old value, and has yet to write
  logic reads_q, writes_q;
  bits_log2_t width_q;
  logic room, take, serve, finish;

  function automatic burst_t beat_of(addr_t address);
    return '{address: address >> BusLog2 << BusLog2, last_beat: '0};
  endfunction

  always_comb begin
    room = !used_q[take_q];
    if (valid_i && reads_i && writes_i) begin
      for (int unsigned i = 0; i < Depth; i++) begin
        if (used_q[i] && accesses_q[i].address == access_i.address) room = 1'b0;
      end
    end
  end

  assign ar_valid_o = valid_i && room && reads_i;
  assign ar_o = beat_of(access_i.address);
  assign r_ready_o = 1'b1;
  assign ready_o = room && (ar_ready_i || !reads_i);
  assign take = valid_i && ready_o;
  assign idle_o = used_q == '0;

  assign found_valid_o = filled_q[serve_q] && reads_q && !delivered_q;
  assign found_offset_o = accesses_q[serve_q].offset;
  assign found_width_o = width_q;
  assign found_o = found_q[serve_q];
  assign w_valid_o = filled_q[serve_q] && writes_q && !found_valid_o;
  assign serve = writes_q ? w_valid_o && w_ready_i : found_valid_o && found_ready_i;
  assign finish = writes_q ? b_i.valid : serve;

  always_comb begin
    w_o = '0;
    if (w_valid_o) begin
      w_o.burst = beat_of(accesses_q[serve_q].address);
      w_o.last  = 1'b1;
      w_o.data  = {BusBytes / WordBytes{repeated(accesses_q[serve_q].value, width_q)}};
      if (!reads_q || !failed_q[serve_q] && found_o == accesses_q[serve_q].expected) begin
        w_o.strobe = bus_strobe_t'(element_mask(width_q - bits_log2_t'(3))) <<
            accesses_q[serve_q].address[BusLog2-1:0];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (take) begin
      accesses_q[take_q] <= access_i;
      {reads_q, writes_q, width_q} <= {reads_i, writes_i, width_i};
    end
    if (r_valid_i) begin
      automatic addr_t at = accesses_q[answer_q].address % BusBytes;
      automatic word_t word = r_i.data[at/WordBytes*WordBits+:WordBits];
      found_q[answer_q]  <= extract(word, $clog2(WordBits)'(8 * at), width_q);
      failed_q[answer_q] <= r_i.error;
    end
    if (clear_error_i) begin
      error_o <= 1'b0;
    end else if (finish && !error_o) begin
      error_o <= reads_q && failed_q[end_q] || writes_q && b_i.error;
      error_address_o <= accesses_q[end_q].address >> BusLog2 << BusLog2;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {take_q, answer_q, serve_q, end_q} <= '0;
      {used_q, filled_q, delivered_q} <= '0;
    end else begin
      if (take) begin
        used_q[take_q] <= 1'b1;
        take_q <= take_q + 1'b1;
      end
      if (r_valid_i || take && !reads_i) begin
        filled_q[answer_q] <= 1'b1;
        answer_q <= answer_q + 1'b1;
      end
      if (found_valid_o && found_ready_i) delivered_q <= 1'b1;
      if (serve) begin
        filled_q[serve_q] <= 1'b0;
        delivered_q <= 1'b0;
        serve_q <= serve_q + 1'b1;
      end
      if (finish) begin
        used_q[end_q] <= 1'b0;
        end_q <= end_q + 1'b1;
      end
    end
  end

`ifndef SYNTHESIS
  ReadDataWasRequested :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      r_valid_i |-> reads_q && used_q[answer_q] && !filled_q[answer_q]);
  ResponseFollowsAWrite :
  assert property (@(posedge clk_i) disable iff (!rst_ni) b_i.valid |-> writes_q && used_q[end_q]);

  pto_handshake_checker #(
      .payload_t(logic [$bits({reads_i, writes_i, width_i, access_i})-1:0])
  ) u_access_checker (
      .clk_i,
      .rst_ni,
      .valid_i,
      .ready_i  (ready_o),
      .payload_i({reads_i, writes_i, width_i, access_i})
  );

  pto_handshake_checker #(
      .payload_t(logic [$bits({found_offset_o, found_width_o, found_o})-1:0])
  ) u_found_checker (
      .clk_i,
      .rst_ni,
      .valid_i  (found_valid_o),
      .ready_i  (found_ready_i),
      .payload_i({found_offset_o, found_width_o, found_o})
  );
`endif

endmodule
