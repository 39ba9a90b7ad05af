// The vector unit's streaming engine, for every operation that applies a function to elements:
// element-wise operations, conversions, broadcasts and reductions.
//
//   walk -> read -> issue -> lanes -> pack -> write
//
// A beat (an element for each lane) can stall only before it issues. Its write-back record then
// waits in a queue for its results, and room in the packer is reserved. Commands that use only the
// lanes follow each other without a gap.
module pto_stream
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_tile_pkg::*;
  import pto_element_pkg::*;
  import pto_stream_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic    command_valid_i,
    output logic    command_ready_o,
    input  vector_t command_i,
    output logic    busy_o,

    // High as the last write of a command is taken
    output logic           done_o,
    output tag_t           tag_o,
    output numeric_flags_t flags_o,

    // Tile store
    output logic          [Operands-1:0] tile_read_valid_o,
    input  logic          [Operands-1:0] tile_read_ready_i,
    output tile_addr_t                   tile_read_address_o[Operands],
    input  vector_words_t                tile_read_data_i,
    output logic                         tile_write_valid_o,
    input  logic                         tile_write_ready_i,
    output tile_write_t                  tile_write_o
);

  // A word holds its reservation from its issue, through the operand registers, the lanes, the
  // packer and its queue, until the cycle after it is written.
  localparam int unsigned Words = LaneLatency + 4;
  localparam int unsigned Writebacks = LaneLatency + pto_sfu_pkg::ExpLatency + 2;

  typedef struct packed {
    stream_beat_t               beat;
    ring_index_t [Operands-1:0] slot;
  } waiting_t;

  ///////////////////
  // Walk and read //
  ///////////////////

  stream_beat_t walker_beat, beat;
  ring_index_t [Operands-1:0] walker_slot, slot;
  logic walking, beat_room, waiting, issues;
  lane_mask_t issued_lanes;
  logic [Operands-1:0] reads, arrived;
  tile_addr_t address[Operands];
  word_t element[Operands][StreamLanes];

  pto_stream_walker u_walker (
      .clk_i,
      .rst_ni,
      .command_valid_i,
      .command_ready_o,
      .command_i,
      .beat_valid_o(walking),
      .beat_ready_i(beat_room),
      .beat_o      (walker_beat),
      .reads_o     (reads),
      .address_o   (address)
  );

  pto_fifo #(
      .item_t(waiting_t),
      .Depth (Beats)
  ) u_beats (
      .clk_i,
      .rst_ni,
      .in_valid_i (walking),
      .in_ready_o (beat_room),
      .in_i       ({walker_beat, walker_slot}),
      .out_valid_o(waiting),
      .out_ready_i(issues),
      .out_o      ({beat, slot})
  );

  for (genvar k = 0; k < Operands; k++) begin : gen_operands
    pto_stream_operand #(
        .KeepsRows(k == OperandA)
    ) u_operand (
        .clk_i,
        .rst_ni,
        .reads_i       (reads[k]),
        .address_i     (address[k]),
        .invalidate_i  (command_ready_o),
        .slot_o        (walker_slot[k]),
        .read_valid_o  (tile_read_valid_o[k]),
        .read_ready_i  (tile_read_ready_i[k]),
        .read_address_o(tile_read_address_o[k]),
        .read_data_i   (tile_read_data_i[k]),
        .slot_i        (slot[k]),
        .arrived_o     (arrived[k]),
        .lanes_i       (issued_lanes),
        .fill_i        (beat.fills),
        .pick_i        (beat.pick[k]),
        .offset_i      (beat.offset[k]),
        .element_o     (element[k])
    );
  end

  ///////////
  // Issue //
  ///////////

  lane_mask_t lanes_q;
  lane_work_t work_q;
  extent_t step_q;
  logic [$clog2(LaneLatency)-1:0] stall_q;  // cycles until a step may use the last beat's results
  logic fetched, computing, room, starts, would_overtake;

  assign fetched = waiting && &arrived;
  assign would_overtake = computing && (beat.work.route == ROUTE_ITERATIVE ||
      (beat.first && (beat.work.route != ROUTE_LANES || work_q.route != ROUTE_LANES)));
  assign starts = fetched && !beat.fills && !would_overtake && (beat.step == '0 || stall_q == '0) &&
      (room || !beat.writeback.ends_word);
  assign issues = starts || (fetched && beat.fills);
  assign issued_lanes = issues ? beat.lanes : '0;

  always_ff @(posedge clk_i) lanes_q <= rst_ni && starts ? beat.lanes : '0;

  always_ff @(posedge clk_i) begin
    if (starts) begin
      work_q  <= beat.work;
      step_q  <= beat.step;
      stall_q <= beat.work.route == ROUTE_EARLY ? '0 : $bits(stall_q)'(LaneLatency - 1);
    end else if (stall_q != '0) begin
      stall_q <= stall_q - 1'b1;
    end
  end

  ////////////////////////
  // Compute and retire //
  ////////////////////////

  writeback_t writeback;
  word_t result[StreamLanes];
  numeric_flags_t raised, flags_q;
  logic writeback_room, computed, retires, packing;

  pto_stream_lanes u_lanes (
      .clk_i,
      .rst_ni,
      .lanes_i (lanes_q),
      .work_i  (work_q),
      .step_i  (step_q),
      .a_i     (element[0]),
      .b_i     (element[1]),
      .c_i     (element[2]),
      .valid_o (computed),
      .result_o(result),
      .flags_o (raised)
  );

  pto_fifo #(
      .item_t(writeback_t),
      .Depth (Writebacks)
  ) u_writebacks (
      .clk_i,
      .rst_ni,
      .in_valid_i (starts),
      .in_ready_o (writeback_room),
      .in_i       (beat.writeback),
      .out_valid_o(computing),
      .out_ready_i(retires),
      .out_o      (writeback)
  );

  // A beat of padding issued in a cycle of its own, so no result arrives while it retires.
  assign retires = computing && (computed || !writeback.computes);

  always_ff @(posedge clk_i) begin
    flags_q <= !rst_ni || (retires && writeback.last) ? '0 : flags_q | raised;
  end

  pto_stream_packer #(
      .Words(Words)
  ) u_packer (
      .clk_i,
      .rst_ni,
      .room_o       (room),
      .reserve_i    (starts && beat.writeback.ends_word),
      .valid_i      (retires),
      .writeback_i  (writeback),
      .result_i     (result),
      .flags_i      (writeback.gives_flags ? flags_q | raised : '0),
      .write_valid_o(tile_write_valid_o),
      .write_ready_i(tile_write_ready_i),
      .write_o      (tile_write_o),
      .done_o,
      .tag_o,
      .flags_o,
      .busy_o       (packing)
  );

  // A command's last beat holds a reservation in the packer from its issue on.
  assign busy_o = walking || waiting || packing;

`ifndef SYNTHESIS
  WritebackQueueHasRoom :
  assert property (@(posedge clk_i) disable iff (!rst_ni) starts |-> writeback_room);
  EveryResultHasAWriteback :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      computed |-> computing && writeback.computes);
`endif

endmodule
