// The TSTORE engine. One walker reads each command's tile into the staging ring, and a second sends
// complete bands to memory, so the data of a burst has no gaps. The read port is for the
// read-modify-write of a byte of which only one nibble is stored.
module pto_store
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_tlsu_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic        command_valid_i,
    output logic        command_ready_o,
    input  transfer_t   command_i,
    output completion_t completion_o,

    output read_req_t  read_req_o,
    input  read_rsp_t  read_rsp_i,
    input  read_beat_t r_i,

    output write_req_t write_req_o,
    input  write_rsp_t write_rsp_i,

    output tile_read_t tile_read_o,
    input  logic       tile_read_ready_i,
    input  port_data_t tile_read_data_i
);

  ///////////
  // Stage //
  ///////////

  transfer_plan_t plan, staged;
  piece_t piece, piece_q, word_piece;
  place_t rows_place_q;
  port_data_t rows, rows_q;
  logic [BankLog2-1:0] kept_nibbles;
  logic [BankBits-1:0] kept;
  logic planned, pieces_ready, staged_room, staged_valid, staged_ready;
  logic piece_valid, band_room, read, word_valid_q, word_valid, rows_valid_q;

  pto_transfer_planner u_planner (
      .clk_i,
      .rst_ni,
      .command_valid_i,
      .command_ready_o,
      .command_i,
      .plan_valid_o(planned),
      .plan_ready_i(pieces_ready && staged_room),
      .plan_o      (plan)
  );

  pto_piece_walker u_pieces (
      .clk_i,
      .rst_ni,
      .plan_valid_i (planned && staged_room),
      .plan_ready_o (pieces_ready),
      .plan_i       (plan),
      .piece_valid_o(piece_valid),
      .piece_ready_i(read),
      .piece_o      (piece)
  );

  pto_fifo #(
      .item_t(transfer_plan_t)
  ) u_staged (
      .clk_i,
      .rst_ni,
      .in_valid_i (planned && pieces_ready),
      .in_ready_o (staged_room),
      .in_i       (plan),
      .out_valid_o(staged_valid),
      .out_ready_i(staged_ready),
      .out_o      (staged)
  );

  // With CutPaths a word is read in every other cycle, which keeps up with the bus.
  pto_pipe_valid u_read_reg (
      .clk_i,
      .rst_ni,
      .valid_i(piece_valid && band_room),
      .valid_o(tile_read_o.valid),
      .taken_i(read)
  );

  assign tile_read_o.address = piece.address;
  assign read = tile_read_o.valid && tile_read_ready_i;

  pto_pipe_reg #(
      .value_t(logic [$bits(piece_t):0]),
      .Stages (ReadStages)
  ) u_piece_reg (
      .clk_i,
      .value_i({word_valid_q, piece_q}),
      .value_o({word_valid, word_piece})
  );

  pto_shuffle #(
      .ToWord(1'b0)
  ) u_shuffle (
      .valid_i(word_valid),
      .piece_i(word_piece),
      .data_i (tile_read_data_i),
      .data_o (rows)
  );

  // A piece of several steps is staged after each, with the columns of the earlier ones kept.
  assign kept_nibbles = BankLog2'(word_piece.step * N8WordColumns) << word_piece.element_log2;
  assign kept = CellWords == 1 ? '0 : ~({BankBits{1'b1}} << 4 * kept_nibbles);

  always_ff @(posedge clk_i) begin
    if (read) piece_q <= piece;
    if (word_valid) begin
      rows_q <= rows_q & {StagingBanks{kept}} | rows & ~{StagingBanks{kept}};
      rows_place_q <= word_piece.place;
    end
  end

  //////////
  // Send //
  //////////

  // AXI has no nibble strobes, and does not order reads against writes. So a single nibble waits
  // for the responses to all earlier writes, reads its byte, and writes it back merged.
  typedef enum logic [1:0] {
    MERGE_IDLE,
    MERGE_READ,
    MERGE_WAIT,
    MERGE_READY
  } merge_e;

  // A burst that awaits its response. If a command's last segment is skipped, a dummy entry that
  // needs no response marks its end.
  typedef struct packed {
    addr_t address;
    tag_t  tag;
    logic  skipped;
    logic  read_error;
    logic  ends_command;
  } sent_t;

  transfer_beat_t beat, beat_q;
  bus_data_t data;
  merge_e merge_d, merge_q;
  logic [3:0] neighbour_q;
  logic [7:0] own_bits;
  logic read_error_q;
  sent_t sending, sent;
  logic beat_valid, merges, may_send, beat_ready, send, data_valid, data_ready;
  logic sent_room, sent_valid, answered;

  pto_beat_walker #(
      .SplitOddNibble(1'b1)
  ) u_beats (
      .clk_i,
      .rst_ni,
      .plan_valid_i(staged_valid),
      .plan_ready_o(staged_ready),
      .plan_i      (staged),
      .beat_valid_o(beat_valid),
      .beat_ready_i(send),
      .beat_o      (beat)
  );

  pto_staging #(
      .WriteBytes(PortBytes),
      .ReadBytes (BusBytes)
  ) u_staging (
      .clk_i,
      .rst_ni,
      .claim_i       (piece.place.band_end),
      .room_o        (band_room),
      .write_i       (rows_valid_q),
      .write_place_i (rows_place_q),
      .write_strobe_i('1),
      .write_data_i  (rows_q),
      .read_valid_i  (beat_valid && may_send),
      .read_ready_o  (beat_ready),
      .read_place_i  (beat.place),
      .data_valid_o  (data_valid),
      .data_ready_i  (data_ready),
      .data_o        (data)
  );

  assign merges = beat.one_nibble && !beat.skipped;
  assign send = beat_valid && may_send && beat_ready;
  assign data_ready = !write_req_o.w_valid || write_rsp_i.w_ready;

  always_comb begin
    // A dummy entry needs an empty FIFO, so that it has left before any response can come.
    if (beat.skipped) may_send = !beat.ends_command || !sent_valid;
    else if (merges) may_send = merge_q == MERGE_READY;
    else may_send = sent_room;
  end

  always_comb begin
    merge_d = merge_q;
    unique case (merge_q)
      MERGE_IDLE:  if (beat_valid && merges && !sent_valid) merge_d = MERGE_READ;
      MERGE_READ:  if (read_rsp_i.ar_ready) merge_d = MERGE_WAIT;
      MERGE_WAIT:  if (read_rsp_i.r_valid) merge_d = MERGE_READY;
      MERGE_READY: if (send) merge_d = MERGE_IDLE;
    endcase
  end

  assign read_req_o.ar_valid = merge_q == MERGE_READ;
  assign read_req_o.ar = beat.burst;
  assign read_req_o.r_ready = merge_q == MERGE_WAIT;

  assign own_bits = !beat_q.one_nibble ? 8'hff : beat_q.high ? 8'hf0 : 8'h0f;

  always_ff @(posedge clk_i) begin
    if (read_rsp_i.r_valid && read_req_o.r_ready) begin
      neighbour_q  <= r_i.data[4*{beat.lane, !beat.high}+:4];
      read_error_q <= r_i.error;
    end
    if (send) beat_q <= beat;
    if (data_valid && data_ready) begin
      write_req_o.w.burst <= beat_q.burst;
      write_req_o.w.last <= beat_q.ends_burst;
      write_req_o.w.strobe <= beat_q.one_nibble && read_error_q ? '0 : beat_q.strobe;
      write_req_o.w.data <= data & {BusBytes{own_bits}} | {BusBytes{{2{neighbour_q}} & ~own_bits}};
    end
  end

  //////////////
  // Complete //
  //////////////

  bus_status_t status_d, status_q;
  logic failed;

  assign sending = '{
          address: beat.burst.address,
          tag: beat.tag,
          skipped: beat.skipped,
          read_error: merges && read_error_q,
          ends_command: beat.ends_command
      };

  pto_fifo #(
      .item_t(sent_t),
      .Depth (StoreBursts)
  ) u_sent (
      .clk_i,
      .rst_ni,
      .in_valid_i (send && (beat.skipped ? beat.ends_command : beat.ends_burst)),
      .in_ready_o (sent_room),
      .in_i       (sending),
      .out_valid_o(sent_valid),
      .out_ready_i(answered),
      .out_o      (sent)
  );

  assign answered = sent_valid && (sent.skipped || write_rsp_i.b.valid);
  assign failed   = sent.read_error || (write_rsp_i.b.valid && write_rsp_i.b.error);
  assign status_d = first_error(status_q, failed, sent.address);

  always_ff @(posedge clk_i) begin
    word_valid_q <= read;
    rows_valid_q <= word_valid;
    merge_q <= merge_d;
    if (data_ready) write_req_o.w_valid <= data_valid && !beat_q.skipped;
    if (answered) status_q <= sent.ends_command ? '0 : status_d;
    completion_o <= {answered && sent.ends_command, sent.tag, status_d};
    if (!rst_ni) begin
      word_valid_q <= 1'b0;
      rows_valid_q <= 1'b0;
      merge_q <= MERGE_IDLE;
      write_req_o.w_valid <= 1'b0;
      status_q.error <= 1'b0;
      completion_o.valid <= 1'b0;
    end
  end

`ifndef SYNTHESIS
  ResponseAnswersABurst :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      write_rsp_i.b.valid |-> sent_valid && !sent.skipped);
  BurstHasNoGaps :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      write_req_o.w_valid && !write_req_o.w.last |=> write_req_o.w_valid);
`endif

endmodule
