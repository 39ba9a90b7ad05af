// The sums that are not in the lanes: the block of C that waits for the next pass, and the results
// of the last two passes. Those wait for post-processing, and can also start another pass.
module pto_cube_sums
  import pto_config_pkg::*;
  import pto_pkg::*;
  import pto_cube_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // c_data_i follows a cycle after the read.
    input logic       c_read_i,
    input c_word_t    c_word_i,
    input port_data_t c_data_i,

    input  addend_select_t                         addend_i,
    output sum_t [ArrayColumns-1:0][ArrayRows-1:0] addends_o,

    input capture_t capture_i,
    input sum_t     sums_i   [ArrayColumns][ArrayRows],

    input  beat_select_t         beat_i,
    output sum_t [PostLanes-1:0] beat_o
);

  // A slab is the rows of one column that always arrive in the same word, in either layout.
  localparam int unsigned SlabRows = ArrayRows < WordSlots / 2 ? ArrayRows : WordSlots / 2;
  localparam int unsigned Slabs = ArrayRows / SlabRows;

  typedef sum_t [SlabRows-1:0] slab_t;
  typedef sum_t [ArrayColumns-1:0][ArrayRows-1:0] plane_t;  // one phase of all lanes

  logic arriving_q;
  c_word_t arriving_word_q;
  plane_t results_q[ResultPasses*LoopDepth];

  // The arrived word, laid out for an even and for an odd column of lanes.
  slab_t [1:0][Slabs-1:0] c_rows_q;
  logic [Slabs-1:0] c_slabs_q;
  logic [ArrayColumns-1:0] c_columns_q;
  phase_t c_phase_q;

  for (genvar column = 0; column < ArrayColumns; column++) begin : g_column
    for (genvar slab = 0; slab < Slabs; slab++) begin : g_slab
      localparam int unsigned Row = slab * SlabRows;
      slab_t c_q[LoopDepth];

      always_ff @(posedge clk_i) begin
        if (addend_i.valid) begin
          if (addend_i.start == START_C) addends_o[column][Row+:SlabRows] <= c_q[addend_i.phase];
          else if (ForwardSums && addend_i.start != START_ZERO)
            addends_o[column][Row+:SlabRows] <=
                results_q[{addend_i.result, addend_i.phase}][column][Row+:SlabRows];
          else addends_o[column][Row+:SlabRows] <= '0;
        end
        if (c_slabs_q[slab] && c_columns_q[column]) c_q[c_phase_q] <= c_rows_q[column%2][slab];
      end
    end
  end

  always_ff @(posedge clk_i) begin
    c_slabs_q <= '0;
    if (arriving_q) begin
      automatic c_word_t word = arriving_word_q;
      automatic sum_t [WordSlots-1:0] data = c_data_i;

      for (int lane_row = 0; lane_row < ArrayRows; lane_row++) begin
        automatic row_t row = word.block_row & ~row_t'(ArrayRows - 1)
            | row_t'(word.folded ? lane_row % FoldRows : lane_row);
        for (int odd = 0; odd < 2; odd++) begin
          c_rows_q[odd][lane_row/SlabRows][lane_row%SlabRows] <=
              word.m16 ? data[(2*32'(row)+odd)%WordSlots] : data[32'(row)%WordSlots];
        end
        if (lane_row % SlabRows == 0) begin
          c_slabs_q[lane_row/SlabRows] <= (32'({row ^ word.row}) << word.m16) < WordSlots
              && (!word.folded || word.seat.lower_half == (lane_row >= FoldRows));
        end
      end
      c_columns_q <= ArrayColumns'({word.m16, 1'b1}) << word.seat.column;
      c_phase_q   <= word.seat.phase;
    end
    if (c_read_i) arriving_word_q <= c_word_i;
    arriving_q <= rst_ni && c_read_i;
  end

  always_ff @(posedge clk_i) begin
    if (beat_i.valid) begin
      automatic row_t row = beat_i.row | (beat_i.seat.lower_half ? row_t'(FoldRows) : '0);
      automatic sum_t [ArrayRows/PostLanes-1:0][PostLanes-1:0] column =
          results_q[{beat_i.result, beat_i.seat.phase}][beat_i.seat.column];
      beat_o <= column[32'(row)%ArrayRows/PostLanes];
    end

    if (capture_i.valid) begin
      automatic plane_t plane;
      for (int column = 0; column < ArrayColumns; column++) begin
        for (int row = 0; row < ArrayRows; row++) plane[column][row] = sums_i[column][row];
      end
      results_q[{capture_i.result, capture_i.phase}] <= plane;
    end
  end

endmodule
