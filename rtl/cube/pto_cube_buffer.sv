// Holds one operand between the tile store and the array's edge, as a queue of entries. An entry is
// a chunk and a scale for each of Edge lines.
//
//   word -> rotate -> deal a piece to each line -> push the entry -> pick a slot of each line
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

    // word_i follows the read and its patch, as the tile store gives it.
    input logic       read_i,
    input patch_t     patch_i,
    input port_data_t word_i,

    // A step needs the same chunk of all its lines, and may begin when stocked_o.
    input  lines_t lines_i,
    output logic   stocked_o,
    input  take_t  take_i,

    // A cycle after take_i.read.
    output unpack_control_t control_o,
    output element_t        elements_o[Edge]
);

  localparam int unsigned Entries = BufferChunks * Groups;

  typedef logic [$clog2(Entries):0] pointer_t;  // an entry, and the lap

  logic arriving_q, arrived, push_q, halved_q, upper_q, ends_chunk;
  patch_t patch_q, patch;
  deal_t deal_q;
  port_data_t rotated_q;
  pointer_t claimed_q, tail_q, head_q, stock, groups;
  chunk_term_t in_chunk, term;
  chunk_offset_t offset;
  line_access_t access;
  element_t elements[Edge];

  assign groups = Groups == 1 ? 1 : pointer_t'({(lines_i - 1'b1) / lines_t'(Edge)}) + 1'b1;
  assign room_o = claimed_q - head_q != pointer_t'(Entries);
  assign stock = tail_q - head_q;
  assign stocked_o = Groups == 1 ? stock != '0 : 32'(stock) * Edge >= 32'(lines_i);

  assign in_chunk = chunk_mask(take_i.format.width);
  assign term = !take_i.format.swizzled ? take_i.term & in_chunk
      : {take_i.term[4], take_i.term[2], take_i.term[3], take_i.term[1:0]};
  assign offset = chunk_offset_t'(term) << take_i.format.width;
  assign access = '{
          push: push_q,
          push_entry: entry_t'(tail_q),
          pick: take_i.read,
          pick_entry: entry_t'(head_q) + entry_t'(take_i.group),
          pick_slot: offset[ChunkLog2-1:SlotLog2]
      };
  assign ends_chunk = take_i.ends_pass
      || &(take_i.term | ~in_chunk | (take_i.quad ? chunk_term_t'(QuadTerms - 1) : '0));

  for (genvar line = 0; line < Edge; line++) begin : g_line
    localparam int unsigned Lower = line % (Edge / 2);

    pto_cube_line #(
        .Entries(Entries)
    ) u_line (
        .clk_i,
        .position_i(lines_t'(line)),
        .deal_i    (deal_q),
        .word_i    (rotated_q),
        .access_i  (access),
        .element_o (elements[line])
    );

    assign elements_o[line] = Folds == 1 || !halved_q ? elements[line]
        : upper_q ? elements[Lower+Edge/2] : elements[Lower];
  end

  pto_pipe_reg #(
      .value_t(logic [$bits(patch_t):0]),
      .Stages   (ReadCuts)
  ) u_patch_cut (
      .clk_i,
      .value_i({arriving_q, patch_q}),
      .value_o({arrived, patch})
  );

  always_ff @(posedge clk_i) begin
    control_o.valid <= take_i.read;
    if (take_i.read) begin
      control_o.data_type <= take_i.format.data_type;
      control_o.scaled <= take_i.format.scaled;
      control_o.nibble <= offset[SlotLog2-1:0];
      control_o.quad <= take_i.quad;
      control_o.present <= take_i.present;
      halved_q <= take_i.halved;
      upper_q <= take_i.upper;
    end

    deal_q.valid <= rst_ni && arrived;
    if (arrived) begin
      automatic chunk_offset_t fixed = '1 << patch.piece_log2;  // bits alike in all the piece
      automatic port_data_t word = $bits(word_i)'({word_i, word_i} >> {patch.rotation, 2'b00});

      if (PairRows && patch.paired) begin
        automatic logic [8*Edge-1:0] even = (8 * Edge)'(word);
        automatic logic [8*Edge-1:0] odd = (8 * Edge)'(word >> (4 << patch.pitch_log2));
        for (int line = 0; line < Edge; line++) begin
          if (patch.piece_log2 == 1) word[8*line+:8] = {odd[4*line+:4], even[4*line+:4]};
          else word[16*line+:16] = {odd[8*line+:8], even[8*line+:8]};
        end
      end
      rotated_q <= word;

      deal_q.is_scale <= patch.is_scale;
      deal_q.closes <= patch.closes;
      deal_q.piece_log2 <= patch.piece_log2;
      deal_q.lines_log2 <= patch.lines_log2;
      deal_q.position <= patch.position;
      for (int i = 0; i < ChunkSlots; i++) begin
        deal_q.slots[i] <=
            ((chunk_offset_t'(i << SlotLog2) ^ patch.offset) & fixed) >> SlotLog2 == '0;
      end
      for (int i = 0; i < 2 ** SlotLog2; i++) begin
        deal_q.bits[4*i+:4] <= {4{SlotLog2'((chunk_offset_t'(i) ^ patch.offset) & fixed) == '0}};
      end
    end
    if (read_i) patch_q <= patch_i;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {arriving_q, push_q, claimed_q, tail_q, head_q} <= '0;
    end else begin
      arriving_q <= read_i;
      push_q <= deal_q.valid && deal_q.closes;
      if (claim_i) claimed_q <= claimed_q + 1'b1;
      if (push_q) tail_q <= tail_q + 1'b1;
      if (take_i.ends_step && ends_chunk) head_q <= head_q + groups;
    end
  end

`ifndef SYNTHESIS
  TakesOnlyWhatIsThere :
  assert property (@(posedge clk_i) disable iff (!rst_ni) take_i.read |-> stocked_o);
  ClaimsOnlyRoom :
  assert property (@(posedge clk_i) disable iff (!rst_ni) claim_i |-> room_o);
`endif

endmodule
