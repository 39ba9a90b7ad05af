// The address generator on the tile store's side of a transfer: gives a piece a cycle, with its
// tile address and its place in the staging ring. The loops, outermost first, are over bands,
// pieces across a band, groups of rows, and steps. The last two run once if a word is a whole CELL.
module pto_piece_walker
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_tlsu_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic           plan_valid_i,
    output logic           plan_ready_o,
    input  transfer_plan_t plan_i,

    output logic   piece_valid_o,
    input  logic   piece_ready_i,
    output piece_t piece_o
);

  transfer_plan_t plan_q;
  logic busy_q;
  nibble_t rows_after_q;  // valid rows after the band's first
  nibble_t nibble_q;  // of the piece in its rows
  part_t group_q, step_q;
  nibble_t band_offset_q, cell_offset_q;  // in the tile
  ring_t band_q;

  logic start, advance, row_major, transposes;
  logic ends_group, ends_piece, ends_cell, ends_band, ends_command;
  part_t last_group;

  // How many of the positions from first on are no further than last.
  function automatic piece_extent_t extent(nibble_t first, nibble_t last);
    nibble_t after = last - first;
    if (first > last) return '0;
    if (after >= nibble_t'(MaxPieceExtent)) return piece_extent_t'(MaxPieceExtent);
    return piece_extent_t'(after) + 1'b1;
  endfunction

  function automatic shuffle_e shuffle();
    if (transposes) return SHUFFLE_TRANSPOSE;
    if (plan_q.layout == LAYOUT_CUBE_M16 && plan_q.element_log2 == '0) return SHUFFLE_M16;
    return cell_offset_q[0] ? SHUFFLE_NIBBLES : SHUFFLE_NONE;
  endfunction

  function automatic piece_t piece();
    log2_t   rows_log2 = WordLog2 - plan_q.piece_log2;
    nibble_t row = nibble_t'(group_q) << rows_log2;
    piece_t  p;
    p.place = '{
        line: line_t'(band_q) + line_t'(nibble_q >> WordLog2 << plan_q.band_log2 | row),
        rotation: {bank_t'(nibble_q >> BankLog2), $clog2(BankBytes)'(0)},
        lead: '0,
        run_log2: plan_q.piece_log2 - BankLog2,
        step_log2: '0,
        band_end: band_q + plan_q.band_lines,
        ends_band: ends_band
    };
    if (transposes) begin
      p.offset = cell_offset_q | (nibble_q & ones(plan_q.cell_log2)) << plan_q.band_log2 |
          nibble_t'(step_q) << WordLog2 | row << plan_q.element_log2;
      p.share = word_nibble_t'(last_group) << rows_log2 << plan_q.element_log2;
    end else begin
      p.offset = cell_offset_q | nibble_t'(group_q) << WordLog2;
      p.share  = row_major ? ~word_nibble_t'(ones(plan_q.pitch_log2)) : '0;
    end
    p.address = plan_q.base + (tile_addr_t'(p.offset) >> WordLog2 << PortLog2);
    p.quarters = plan_q.quarters;
    p.shuffle = shuffle();
    p.element_log2 = plan_q.element_log2;
    p.group = group_q;
    p.step = step_q;
    p.rows = extent(row, rows_after_q);
    p.nibbles = extent(nibble_q, plan_q.last_nibble);
    p.padded = !row_major && (p.rows >> rows_log2 == '0 || p.nibbles >> plan_q.piece_log2 == '0);
    p.data_type = plan_q.data_type;
    p.pad = plan_q.pad;
    p.ends_command = ends_command;
    return p;
  endfunction

  // CUBE_N8 CELLs go down the rows first. The other CUBE layouts have a single band.
  function automatic nibble_t next_cell_offset();
    nibble_t bands = (plan_q.last_row >> plan_q.band_log2) + 1'b1;
    return cell_offset_q + (row_major ? nibble_t'(WordNibbles) : bands << CellLog2);
  endfunction

  function automatic nibble_t next_band_offset();
    return band_offset_q + (nibble_t'(1) << (row_major ? plan_q.pitch_log2 : CellLog2));
  endfunction

  assign plan_ready_o = !busy_q;
  assign start = plan_valid_i && plan_ready_o;
  assign advance = busy_q && (!piece_valid_o || piece_ready_i);
  assign row_major = plan_q.layout == LAYOUT_ROW_MAJOR;
  assign transposes = plan_q.layout == LAYOUT_CUBE_N8;

  always_comb begin
    last_group = '0;
    {ends_group, ends_piece, ends_cell, ends_band, ends_command} = '0;
    if (busy_q) begin
      if (CellWords > 1) begin
        last_group = part_t'(ones(plan_q.band_log2 + plan_q.piece_log2 - WordLog2));
      end
      ends_group = !transposes || step_q == last_group;
      ends_piece = ends_group && group_q == last_group;
      ends_cell = ends_piece && (~nibble_q & ones(plan_q.cell_log2)) >> plan_q.piece_log2 == '0;
      ends_band = ends_cell && (nibble_q | ones(plan_q.cell_log2)) >= plan_q.last_nibble;
      ends_command = ends_band && rows_after_q >> plan_q.band_log2 == '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (start) begin
      plan_q <= plan_i;
      rows_after_q <= plan_i.last_row;
      nibble_q <= '0;
      group_q <= '0;
      step_q <= '0;
      band_offset_q <= '0;
      cell_offset_q <= '0;
    end else if (advance) begin
      step_q <= ends_group ? '0 : step_q + 1'b1;
      if (ends_group) group_q <= ends_piece ? '0 : group_q + 1'b1;
      if (ends_piece) nibble_q <= ends_band ? '0 : nibble_q + (nibble_t'(1) << plan_q.piece_log2);
      if (ends_band) begin
        rows_after_q  <= rows_after_q - (nibble_t'(1) << plan_q.band_log2);
        band_offset_q <= next_band_offset();
        cell_offset_q <= next_band_offset();
      end else if (ends_cell) begin
        cell_offset_q <= next_cell_offset();
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      busy_q <= 1'b0;
      band_q <= '0;
    end else begin
      if (start || (advance && ends_command)) busy_q <= start;
      if (advance && ends_band) band_q <= band_q + plan_q.band_lines;
    end
  end

  piece_t next;

  always_comb begin
    next = 'x;
    if (advance) next = piece();
  end

  pto_walker_output #(
      .item_t(piece_t)
  ) u_output (
      .clk_i,
      .rst_ni,
      .load_i (advance),
      .item_i (next),
      .valid_o(piece_valid_o),
      .ready_i(piece_ready_i),
      .item_o (piece_o)
  );

`ifndef SYNTHESIS
  OnlyRowMajorTilesHaveQuarters :
  assert property (@(posedge clk_i) disable iff (!rst_ni)
      busy_q && !row_major |-> plan_q.quarters.mask == '1);
`endif

endmodule
