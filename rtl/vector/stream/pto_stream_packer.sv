// Packs the lanes' results into tile store words, which start as padding, and writes each word
// once.
//
// The lanes cannot stall, so a beat that will complete a word reserves an entry of the output queue
// (room_o, reserve_i) before it issues.
module pto_stream_packer
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_arith_pkg::*;
  import pto_stream_pkg::*;
#(
    parameter int unsigned Words = 2  // entries in the output queue
) (
    input logic clk_i,
    input logic rst_ni,

    output logic room_o,
    input  logic reserve_i,

    // One beat's results. The flags are the command's, in its last beat.
    input logic           valid_i,
    input writeback_t     writeback_i,
    input word_t          result_i   [StreamLanes],
    input numeric_flags_t flags_i,

    output logic        write_valid_o,
    input  logic        write_ready_i,
    output tile_write_t write_o,

    // High as the last write of a command is taken
    output logic           done_o,
    output tag_t           tag_o,
    output numeric_flags_t flags_o,
    output logic           busy_o
);

  typedef struct packed {
    tag_t           tag;
    logic           last;
    numeric_flags_t flags;
    tile_addr_t     address;
    port_data_t     data;
  } packed_word_t;

  packed_word_t entry_q, oldest;
  logic fresh_q, full_q, queue_ready, written;
  logic [$clog2(Words+1)-1:0] reserved_q;

  // Each element is written once, so it can be XORed in as its difference from the padding.
  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      automatic word_t padding = padding_of(writeback_i.pad, writeback_i.data_type);
      automatic word_t change[StreamLanes];
      automatic port_data_t changes = '0;
      for (int unsigned i = 0; i < StreamLanes; i++) begin
        change[i] = writeback_i.lanes[i] ? result_i[i] ^ padding : '0;
      end
      case (BitsLog2[writeback_i.data_type])
        0: for (int unsigned i = 0; i < StreamLanes; i++) changes[i] = change[i][0];
        2: for (int unsigned i = 0; i < StreamLanes; i++) changes[4*i+:4] = 4'(change[i]);
        3: for (int unsigned i = 0; i < StreamLanes; i++) changes[8*i+:8] = 8'(change[i]);
        4: for (int unsigned i = 0; i < StreamLanes; i++) changes[16*i+:16] = 16'(change[i]);
        5: for (int unsigned i = 0; i < StreamLanes; i++) changes[32*i+:32] = 32'(change[i]);
        default: for (int unsigned i = 0; i < WideLanes; i++) changes[64*i+:64] = change[i];
      endcase
      entry_q.data <= (fresh_q ? {(PortBits / WideBits) {padding}} : entry_q.data) ^
          changes << writeback_i.place.offset;
      entry_q.address <= writeback_i.place.word;
      entry_q.tag <= writeback_i.tag;
      entry_q.last <= writeback_i.last;
      entry_q.flags <= flags_i;
    end
  end

  pto_fifo #(
      .item_t(packed_word_t),
      .Depth (Words)
  ) u_queue (
      .clk_i,
      .rst_ni,
      .in_valid_i (full_q),
      .in_ready_o (queue_ready),
      .in_i       (entry_q),
      .out_valid_o(write_valid_o),
      .out_ready_i(write_ready_i),
      .out_o      (oldest)
  );

  assign write_o = '{address: oldest.address, strobe: '1, data: oldest.data};
  assign written = write_valid_o && write_ready_i;
  assign done_o  = written && oldest.last;
  assign tag_o   = oldest.tag;
  assign flags_o = oldest.flags;
  assign room_o  = 32'(reserved_q) != Words;
  assign busy_o  = reserved_q != '0;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      fresh_q <= 1'b1;
      full_q <= 1'b0;
      reserved_q <= '0;
    end else begin
      if (valid_i) fresh_q <= writeback_i.ends_word;
      full_q <= valid_i && writeback_i.ends_word;
      if (reserve_i != written) reserved_q <= reserve_i ? reserved_q + 1'b1 : reserved_q - 1'b1;
    end
  end

`ifndef SYNTHESIS
  WordQueueHasRoom :
  assert property (@(posedge clk_i) disable iff (!rst_ni) full_q |-> queue_ready);
  ReservesOnlyRoom :
  assert property (@(posedge clk_i) disable iff (!rst_ni) reserve_i |-> room_o);
`endif

endmodule
