// The multiplexer and register that give one lane its element of one operand, zero-extended.
//
// The lane's number is a port, so that in Verilator all pickers share one compiled body.
module pto_stream_picker
  import pto_pkg::*;
  import pto_stream_pkg::*;
#(
    parameter bit KeepsRow = 0  // has a word of its own, for FROM_ROWS
) (
    input logic        clk_i,
    input lane_index_t lane_i,

    // These lanes take their element, or with fill_i the word.
    input lane_mask_t   lanes_i,
    input logic         fill_i,
    input port_data_t   word_i,
    input pick_t        pick_i,
    input port_offset_t offset_i,

    output word_t element_o
);

  port_data_t row_q;

  always_ff @(posedge clk_i) begin
    if (lanes_i[lane_i] && !fill_i) begin
      automatic lane_index_t place = (lane_i >> pick_i.share_log2) & pick_i.wrap;
      automatic port_offset_t offset = offset_i | (port_offset_t'(place) << pick_i.stride_log2);
      // No element crosses a multiple of WideBits.
      automatic port_offset_t aligned = offset & ~port_offset_t'(WideBits - 1);
      automatic logic from_row = KeepsRow && pick_i.from == FROM_ROWS;
      automatic word_t bits = from_row ? row_q[aligned+:WideBits] : word_i[aligned+:WideBits];
      automatic word_t mask = ~('1 << (1 << pick_i.bits_log2));
      element_o <= pick_i.from == FROM_SCALAR ? pick_i.scalar : (bits >> (offset - aligned)) & mask;
    end
    if (KeepsRow && lanes_i[lane_i] && fill_i) row_q <= word_i;
  end

endmodule
