// Gathers the words of one operand into entries, each a chunk and a scale for Edge lines, and hands
// the array's edge one slot a line. Whatever the layout was, a line's chunk is in K order here.
//
//   word -> rotate -> deal a piece to each line -> queue of entries -> pick a slot
module pto_cube_buffer
  import pto_pkg::*;
  import pto_cube_pkg::*;
#(
    parameter int unsigned Edge   = 2,
    parameter int unsigned Groups = 1   // of Edge lines, in the widest pass
) (
    input logic clk_i,
    input logic rst_ni,

    output logic room_o,
    input  logic claim_i,

    // word_i follows a cycle after the read and its patch.
    input logic       read_i,
    input patch_t     patch_i,
    input port_data_t word_i,

    // A step needs the same chunk of all its lines, and may begin when stocked_o.
    input  lines_t lines_i,
    output logic   stocked_o,
    input  take_t  take_i,

    // A cycle after take_i.read.
    output unpack_control_t    control_o,
    output slot_t  [Edge-1:0] slots_o,
    output scale_t [Edge-1:0] scales_o
);

  // Two chunks would cover the reads' latency, but the last chunk of a pass may hold a single term.
  localparam int unsigned Entries = 4 * Groups;
  localparam int unsigned SlotBits = $bits(slot_t);

  typedef slot_t [ChunkSlots-1:0] chunk_t;
  typedef logic [$clog2(Entries)-1:0] index_t;
  typedef logic [$clog2(Entries):0] pointer_t;  // an index, and the lap

  logic arriving_q, rotated_valid_q, gathered_valid_q;
  patch_t arriving_patch_q, patch_q;
  slot_t [WordSlots-1:0] rotated_q;

  slot_t [Edge-1:0] partial_q;  // the slot that pieces narrower than one are filling
  chunk_t [Edge-1:0] gathered_q, chunks_q[Entries];
  scale_t [Edge-1:0] gathered_scales_q, scales_q[Entries];
  pointer_t claimed_q, tail_q, head_q, groups;

  assign groups = Groups == 1 ? 1 : pointer_t'((lines_i - 1'b1) / lines_t'(Edge)) + 1'b1;
  assign room_o = claimed_q - head_q != pointer_t'(Entries);
  assign stocked_o = tail_q - head_q >= groups;

  // Each stage is written before the one that feeds it, which spares Verilator a copy of these wide
  // registers in every cycle.
  always_ff @(posedge clk_i) begin
    control_o.valid <= take_i.read;
    if (take_i.read) begin : pick
      automatic index_t entry = index_t'(head_q) + index_t'(take_i.group);
      automatic chunk_term_t term = take_i.term & chunk_mask(take_i.format.width);
      automatic chunk_offset_t offset;
      automatic slot_t [Edge-1:0] slots;
      automatic scale_t [Edge-1:0] scales = scales_q[entry];

      if (take_i.format.swizzled) term[3:2] = {term[2], term[3]};
      offset = chunk_offset_t'(term) << take_i.format.width;
      for (int line = 0; line < Edge; line++) begin
        slots[line] = chunks_q[entry][line][offset[ChunkLog2-1:SlotLog2]];
      end
      if (Folds > 1 && take_i.halved) begin
        slots  = {2{take_i.upper ? slots[Edge-1:Edge/2] : slots[Edge/2-1:0]}};
        scales = {2{take_i.upper ? scales[Edge-1:Edge/2] : scales[Edge/2-1:0]}};
      end
      slots_o <= slots;
      scales_o <= scales;
      control_o.data_type <= take_i.format.data_type;
      control_o.scaled <= take_i.format.scaled;
      control_o.nibble <= offset[SlotLog2-1:0];
      control_o.quad <= take_i.quad;
      control_o.present <= take_i.present;
    end

    if (gathered_valid_q) begin
      chunks_q[index_t'(tail_q)] <= gathered_q;
      scales_q[index_t'(tail_q)] <= gathered_scales_q;
    end

    if (rotated_valid_q) begin : deal
      automatic port_data_t word = rotated_q;
      automatic slot_t bits;
      automatic logic [ChunkSlots-1:0] slots;
      automatic slot_t [Edge-1:0] partial = partial_q;

      for (int i = 0; i < 2 ** SlotLog2; i++) begin
        bits[4*i+:4] = {4{(SlotLog2'(i) ^ SlotLog2'(patch_q.offset)) >> patch_q.piece_log2 == '0}};
      end
      for (int i = 0; i < ChunkSlots; i++) begin
        slots[i] = (chunk_offset_t'(i << SlotLog2) ^ patch_q.offset) >> SlotLog2 << SlotLog2
            >> patch_q.piece_log2 == '0;
      end

      for (int line = 0; line < Edge; line++) begin
        if ((lines_t'(line) ^ patch_q.position) >> patch_q.lines_log2 == '0) begin
          // The line's piece, repeated to fill a chunk; `slots` and `bits` then place it.
          automatic slot_t narrow;
          automatic chunk_t piece;
          unique case (patch_q.piece_log2)
            0: narrow = {8{word[4*line%$bits(word)+:4]}};
            1: narrow = {4{word[8*line%$bits(word)+:8]}};
            2: narrow = {2{word[16*line%$bits(word)+:16]}};
            default: narrow = word[SlotBits*line%$bits(word)+:SlotBits];
          endcase
          partial[line] = partial[line] & ~bits | narrow & bits;
          unique case (patch_q.piece_log2)
            0, 1, 2, 3: piece = {ChunkSlots{partial[line]}};
            4: piece = {(ChunkSlots / 2) {rotated_q[2*line%WordSlots+:2]}};
            5: piece = {(ChunkSlots / 4) {rotated_q[4*line%WordSlots+:4]}};
            default: piece = rotated_q[ChunkSlots*line%WordSlots+:ChunkSlots];
          endcase

          if (patch_q.is_scale) gathered_scales_q[line] <= scale_t'(piece[0]);
          for (int i = 0; i < ChunkSlots; i++) if (slots[i]) gathered_q[line][i] <= piece[i];
        end
      end
      partial_q <= partial;
    end

    if (arriving_q) begin
      rotated_q <= $bits(word_i)'({word_i, word_i} >> {arriving_patch_q.rotation, 2'b00});
      patch_q   <= arriving_patch_q;
    end
    if (read_i) arriving_patch_q <= patch_i;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {arriving_q, rotated_valid_q, gathered_valid_q} <= '0;
      {claimed_q, tail_q, head_q} <= '0;
    end else begin
      arriving_q <= read_i;
      rotated_valid_q <= arriving_q;
      gathered_valid_q <= rotated_valid_q && patch_q.closes;
      if (claim_i) claimed_q <= claimed_q + 1'b1;
      if (gathered_valid_q) tail_q <= tail_q + 1'b1;
      if (take_i.ends_step) begin
        automatic chunk_term_t last_term = take_i.term | (take_i.quad ? 5'(QuadTerms - 1) : '0);
        if (take_i.ends_pass || &(last_term | ~chunk_mask(take_i.format.width)))
          head_q <= head_q + groups;
      end
    end
  end

`ifndef SYNTHESIS
  TakesOnlyWhatIsThere :
  assert property (@(posedge clk_i) disable iff (!rst_ni) take_i.read |-> stocked_o);
  ClaimsOnlyRoom :
  assert property (@(posedge clk_i) disable iff (!rst_ni) claim_i |-> room_o);
`endif

endmodule
