// The geometry of tile loads and stores. docs/maintainers/tlsu.md has diagrams.
//
// band     The rows that one row of CELLs covers. It is buffered whole, in the staging ring.
// segment  The part of a row that one AXI burst moves.
// beat     One bus word of a segment: the unit on memory's side of the ring.
// piece    A rectangle of a CELL that fills one tile-store word: the unit on the other side.
//
// A row-major tile is the case of one row to a band and one word to a CELL. Positions in a tile
// count nibbles, so that no element width is special.
package pto_tlsu_pkg;
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_pkg::*;

  localparam int unsigned PortLog2 = $clog2(PortBytes);

  typedef logic [$clog2(2*MaxTileBytes)-1:0] nibble_t;
  typedef logic [$clog2($bits(nibble_t)+1)-1:0] log2_t;

  localparam int unsigned WordNibbles = 2 * PortBytes;
  localparam log2_t WordLog2 = log2_t'($clog2(WordNibbles));
  localparam log2_t CellLog2 = log2_t'($clog2(2 * CellBytes));
  localparam int unsigned CellWords = CellBytes / PortBytes;

  // A CUBE_N8 CELL holds its columns one after the other.
  localparam int unsigned N8Columns = 8;
  localparam int unsigned N8ColumnBits = 8 * CellBytes / N8Columns;
  localparam int unsigned N8WordColumns = N8Columns / CellWords;

  function automatic nibble_t ones(log2_t count);
    return ~(nibble_t'('1) << count);
  endfunction

  /////////////
  // Staging //
  /////////////

  // A bank is as wide as the narrowest CELL, and a line of all banks as wide as a word.
  localparam int unsigned BankBytes = 4;
  localparam int unsigned BankBits = 8 * BankBytes;
  localparam log2_t BankLog2 = log2_t'($clog2(2 * BankBytes));
  localparam int unsigned StagingBanks = PortBytes / BankBytes;
  localparam int unsigned StagingLines = StagingBytes / PortBytes;

  typedef logic [$clog2(StagingBanks)-1:0] bank_t;
  typedef logic [$clog2(StagingLines)-1:0] line_t;
  typedef logic [$clog2(StagingBytes)-1:0] staged_byte_t;
  // Two more bits than a line: the band that waits for room may end two rings ahead of the reader.
  typedef logic [$bits(line_t)+1:0] ring_t;

  // Where a beat or a piece lies in the ring. It starts at byte `rotation` of a line, and the i-th
  // bank from there holds it in line + ((lead + i) >> run_log2 << step_log2).
  typedef struct packed {
    line_t               line;
    logic [PortLog2-1:0] rotation;
    bank_t               lead;
    log2_t               run_log2;
    log2_t               step_log2;
    ring_t               band_end;
    logic                ends_band;
  } place_t;

  ///////////
  // Plans //
  ///////////

  typedef struct packed {
    addr_t      address;
    addr_t      stride;
    tag_t       tag;
    tile_addr_t base;
    layout_e    layout;
    data_type_e data_type;
    pad_e       pad;
    quarters_t  quarters;
    nibble_t    last_row;
    nibble_t    last_nibble;   // of a row
    log2_t      element_log2;  // nibbles
    log2_t      band_log2;     // rows
    log2_t      cell_log2;     // nibbles across
    log2_t      piece_log2;    // nibbles across
    log2_t      pitch_log2;    // nibbles from row to row in a row-major tile, or else in a piece
    ring_t      band_lines;
  } transfer_plan_t;

  function automatic transfer_plan_t plan_of(transfer_t command);
    data_type_info_t element = data_type_info(command.tile.data_type);
    log2_t n8_word_log2;
    nibble_t last_word;
    transfer_plan_t plan;
    plan.address = command.address;
    plan.stride = command.stride;
    plan.tag = command.tag;
    plan.base = command.tile.base;
    plan.layout = command.tile.layout;
    plan.data_type = command.tile.data_type;
    plan.pad = command.pad;
    plan.quarters = command.quarters;
    plan.element_log2 = log2_t'(element.bits_log2) - log2_t'($clog2(4));
    plan.last_row = nibble_t'(command.rows) - 1'b1;
    plan.last_nibble = (nibble_t'(command.columns) << plan.element_log2) - 1'b1;

    case (plan.layout)
      LAYOUT_CUBE_M32: plan.band_log2 = log2_t'($clog2(32));
      LAYOUT_CUBE_M16: plan.band_log2 = log2_t'($clog2(16));
      LAYOUT_CUBE_N8: plan.band_log2 = log2_t'($clog2(N8ColumnBits / 4)) - plan.element_log2;
      default: plan.band_log2 = '0;
    endcase
    plan.cell_log2 = plan.layout == LAYOUT_ROW_MAJOR ? WordLog2 : CellLog2 - plan.band_log2;

    n8_word_log2   = plan.element_log2 + log2_t'($clog2(N8WordColumns));
    if (plan.layout != LAYOUT_CUBE_N8) plan.piece_log2 = plan.cell_log2;
    else plan.piece_log2 = n8_word_log2 > BankLog2 ? n8_word_log2 : BankLog2;

    if (plan.layout != LAYOUT_ROW_MAJOR) plan.pitch_log2 = plan.piece_log2;
    else plan.pitch_log2 = command.tile.pitch_log2 + plan.element_log2;

    last_word = (plan.last_nibble | ones(plan.cell_log2)) >> WordLog2;
    plan.band_lines = (ring_t'(last_word) + 1'b1) << plan.band_log2;
    return plan;
  endfunction

  ///////////////////
  // Memory's side //
  ///////////////////

  typedef logic [BusLog2-1:0] lane_t;  // a byte of the bus

  // The part of a row that one burst moves.
  typedef struct packed {
    burst_t              burst;
    tag_t                tag;
    lane_t               first_lane;    // of the first beat
    lane_t               last_lane;     // of the last beat
    logic                skipped;       // in an unselected quarter: no memory access
    logic                one_nibble;    // the segment is a single nibble
    logic                high;          // starts at a high nibble
    staged_byte_t        start;         // of the first beat in the row: negative if unaligned
    logic [PortLog2-1:0] skew;
    line_t               line;          // of the row's first byte
    log2_t               band_log2;
    ring_t               band_end;
    logic                ends_band;
    logic                ends_command;
  } segment_t;

  // One beat of a segment. A skipped segment has one beat, without strobes.
  typedef struct packed {
    bus_strobe_t strobe;
    burst_t      burst;
    addr_t       address;
    tag_t        tag;
    lane_t       lane;          // with one_nibble
    logic        skipped;
    logic        one_nibble;
    logic        high;
    place_t      place;
    logic        ends_burst;
    logic        ends_command;
  } transfer_beat_t;

  typedef struct packed {
    logic  error;
    addr_t address;
  } bus_status_t;

  function automatic bus_status_t first_error(bus_status_t so_far, logic error, addr_t address);
    return so_far.error ? so_far : '{error: error, address: address};
  endfunction

  ///////////////////////////
  // The tile store's side //
  ///////////////////////////

  // How a word differs from the rows of its piece, laid end to end.
  typedef enum logic [1:0] {
    SHUFFLE_NONE,
    SHUFFLE_NIBBLES,   // an odd row of a tile that is one nibble wide
    SHUFFLE_M16,       // 4-bit CUBE_M16: columns 4 to 7 change places with 8 to 11
    SHUFFLE_TRANSPOSE  // CUBE_N8
  } shuffle_e;

  typedef logic [WordLog2-1:0] word_nibble_t;
  typedef logic [$clog2(N8Columns)-1:0] part_t;
  // No side of a CELL is longer than a CUBE_N8 row of 32-bit elements, in nibbles.
  localparam int unsigned MaxPieceExtent = N8Columns * 32 / 4;
  typedef logic [$clog2(MaxPieceExtent+1)-1:0] piece_extent_t;

  // A narrow word may hold fewer CUBE_N8 columns than a bank does. A piece is then only a group of
  // the CELL's rows, and is spread over several words, one for each step.
  typedef struct packed {
    place_t        place;
    tile_addr_t    address;
    nibble_t       offset;        // in the tile
    word_nibble_t  share;         // offset bits that select the piece's part of the word
    quarters_t     quarters;
    shuffle_e      shuffle;
    log2_t         element_log2;
    part_t         group;
    part_t         step;
    logic          padded;
    piece_extent_t rows;          // that are not padding
    piece_extent_t nibbles;       // of each row, likewise
    data_type_e    data_type;
    pad_e          pad;
    logic          ends_command;
  } piece_t;

  /////////////
  // Strobes //
  /////////////

  typedef port_strobe_t [WordLog2-1:0] stripes_t;

  function automatic stripes_t make_stripes();
    stripes_t stripes;
    for (int unsigned b = 0; b < WordLog2; b++) begin
      for (int unsigned n = 0; n < WordNibbles; n++) stripes[b][n] = n[b];
    end
    return stripes;
  endfunction

  // Stripes[b] marks the nibbles of a word whose number has bit b set.
  localparam stripes_t Stripes = make_stripes();

  // The nibbles of the word at offset whose own offset has bit b set.
  function automatic port_strobe_t stripe(nibble_t offset, log2_t b);
    return b < WordLog2 ? Stripes[b] : {WordNibbles{offset[b]}};
  endfunction

  function automatic port_strobe_t quarter_strobe(quarters_t quarters, nibble_t offset);
    port_strobe_t high = stripe(offset, quarters.high_bit);
    port_strobe_t low = stripe(offset, quarters.low_bit);
    port_strobe_t strobe = '0;
    if (quarters.mask[0]) strobe |= ~high & ~low;
    if (quarters.mask[1]) strobe |= ~high & low;
    if (quarters.mask[2]) strobe |= high & ~low;
    if (quarters.mask[3]) strobe |= high & low;
    return strobe;
  endfunction

endpackage
