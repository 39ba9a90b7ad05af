// Reads the words of one source, each once for as long as beats stay in it, and hands every lane
// its element.
//
// A word is asked for while its beat is in the walker, and used two stages later. The beats between
// hold at most three words, so the ring of words needs no flow control of its own.
module pto_stream_operand
  import pto_pkg::*;
  import pto_stream_pkg::*;
#(
    parameter bit KeepsRows = 0  // has a word for each lane, for FROM_ROWS
) (
    input logic clk_i,
    input logic rst_ni,

    // The walker's beat. It may move on once settled_o is high, and takes slot_o with it.
    input  logic       reads_i,
    input  tile_addr_t address_i,
    input  logic       forget_i,   // the command ends, and its tiles may be overwritten
    output logic       settled_o,
    output slot_t      slot_o,

    // The tile store
    output logic       read_valid_o,
    input  logic       read_ready_i,
    input  port_data_t read_data_i,

    // The beat that issues. These lanes take their element, or with fill_i the word.
    input  lanes_t  lanes_i,
    input  logic    fill_i,
    input  slot_t   slot_i,
    input  pick_t   pick_i,
    input  offset_t offset_i,
    output word_t   element_o[StreamLanes]
);

  port_data_t words_q[Slots];
  slot_t slot_q;
  tile_addr_t address_q;
  logic held_q, arriving_q, read;

  assign read_valid_o = reads_i && !(held_q && address_q == address_i);
  assign read = read_valid_o && read_ready_i;
  assign settled_o = !read_valid_o || read_ready_i;
  assign slot_o = slot_q + slot_t'(read_valid_o);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      slot_q <= '0;
      held_q <= 1'b0;
      arriving_q <= 1'b0;
    end else begin
      if (read) slot_q <= slot_o;
      held_q <= (held_q || read) && !forget_i;
      arriving_q <= read;
    end
  end

  always_ff @(posedge clk_i) begin
    if (read) address_q <= address_i;
    if (arriving_q) words_q[slot_q] <= read_data_i;
  end

  port_data_t word;
  assign word = words_q[slot_i];

  for (genvar lane = 0; lane < StreamLanes; lane++) begin : gen_lanes
    pto_stream_picker #(
        .KeepsRow(KeepsRows)
    ) u_picker (
        .clk_i,
        .lane_i   (lane_index_t'(lane)),
        .lanes_i,
        .fill_i,
        .word_i   (word),
        .pick_i,
        .offset_i,
        .element_o(element_o[lane])
    );
  end

endmodule
