// Checks one destination of a transfer or a matmul. derive_i computes and registers its shape;
// check_i, from the next cycle on, gives the first rule of isa/rules_commit.tbl that it breaks.
module pto_destination_rules
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
(
    input logic clk_i,

    input header_t      header_i,
    input commit_plan_t plan_i,
    input operand_e     operand_i,
    input tile_size_t   size_i,
    input layout_e      d_layout_i,  // that of A or C; row-major where neither is Local
    input shape_t       source_i,    // of a move

    input logic    derive_i,
    input logic    check_i,
    input lookup_t existing_i,  // with check_i, for a Shared destination

    // RULE_NONE without check_i. The path has two pto_pipe_reg. shape_o is held until the next
    // derive_i.
    output rule_e  rule_o,
    output word_t  value_o,
    output shape_t shape_o
);

  // A CELL of CUBE_M16 has 16 rows of 64 bits, and one of CUBE_M32 32 rows of 32 bits. A CELL of
  // CUBE_N8 has 8 columns of 128 bits.
  localparam int unsigned M16Rows = 16, M32Rows = 32, N8Columns = 8;
  localparam int unsigned CellBits = 8 * CellBytes;

  // Wide enough for the largest dimensions with the widest type.
  typedef logic [2*$bits(dim_t)+2:0] bytes_t;

  // The columns of GroupMax. It is checked after D, whose size bounds N, and groups are multiples
  // of 8 columns. Multiplying by a reciprocal of twice the width is exact, and faster than a
  // divider.
  function automatic dim_t groups();
    localparam int unsigned Unit = 8;
    typedef logic [$clog2(2*MaxTileBytes/M16Rows/Unit):0] units_t;
    localparam int unsigned Point = 2 * $bits(units_t);
    units_t last = units_t'((plan_i.n - 1'b1) / dim_t'(Unit));
    logic [Point:0] reciprocal = '0;
    for (int unsigned size = 0; size < 2 ** $bits(group_size_e); size++) begin
      group_size_info_t group = group_size_info(group_size_e'(size));
      if (header_i.fpatr.group_size == group_size_e'(size) && group.columns != '0) begin
        reciprocal = (Point + 1)'(2 ** Point * Unit / 32'(group.columns) + 1);
      end
    end
    return dim_t'(32'(last) * 32'(reciprocal) >> Point) + 1'b1;
  endfunction

  // With a pto_pipe_reg in place of this register, a simulator would divide in every cycle.
  dim_t groups_q;

  always_ff @(posedge clk_i) begin
    if (CutPaths) groups_q <= groups();
  end

  function automatic shape_t matrix_shape();
    prequant_info_t prequant = prequant_info(header_i.fpatr.prequant);
    shape_t shape = '0;
    shape.data_type = plan_i.sum_type;
    shape.rows = plan_i.m;
    if (operand_i == OPERAND_D) begin
      shape.layout = d_layout_i;
      if (!is_cube(d_layout_i)) begin
        shape.layout = plan_i.m > dim_t'(M16Rows) ? LAYOUT_CUBE_M32 : LAYOUT_CUBE_M16;
      end
      if (prequant.to != TYPE_NONE) shape.data_type = prequant.to;
      shape.columns = plan_i.n;
    end else begin
      shape.columns = operand_i == OPERAND_ROW_MAX ? dim_t'(1) : CutPaths ? groups_q : groups();
      shape.pitch   = shape.columns;
    end
    return shape;
  endfunction

  // What the header leaves out comes from the source, if that has physical columns.
  function automatic shape_t transfer_shape();
    logic   inherits = header_i.op == OP_TMOV && source_i.pitch != '0;
    logic   shared = plan_i.shared[OPERAND_DESTINATION];
    shape_t shape = '0;
    if (shared && header_i.op == OP_TMOV) return source_i;
    shape.layout = plan_i.layout;
    if (!shared && header_i.datr.data_type != TYPE_NONE) shape.data_type = header_i.datr.data_type;
    else if (header_i.data_type != TYPE_NONE) shape.data_type = header_i.data_type;
    else shape.data_type = is_predicate(source_i) ? TYPE_U8 : source_i.data_type;
    shape.columns = given_or(header_i.dim[0], inherits ? source_i.columns : dim_t'(1));
    shape.rows = given_or(header_i.dim[1], inherits ? source_i.rows : dim_t'(1));
    shape.pitch = given_or(header_i.dim[2], inherits ? source_i.pitch : shape.columns);
    return shape;
  endfunction

  shape_t shape_q;

  always_ff @(posedge clk_i) begin
    if (derive_i) begin
      if (plan_i.path == PATH_MATRIX) shape_q <= matrix_shape();
      else shape_q <= transfer_shape();
      shape_q.size <= size_i;
    end
  end

  // How many units of 2^unit_log2 bits it takes to hold `count` elements.
  function automatic dim_t size_units(dim_t count, int unsigned unit_log2);
    return ((count - 1'b1) >> (3'(unit_log2) - bits_log2(shape_q.data_type))) + 1'b1;
  endfunction

  // The CELLs of a CUBE tile, along the side that depends on the type and across it.
  typedef struct packed {
    dim_t along;
    dim_t across;
  } grid_t;

  function automatic grid_t cell_grid();
    dim_t n8_groups = (shape_q.columns - 1'b1) / dim_t'(N8Columns) + 1'b1;
    logic n8 = shape_q.layout == LAYOUT_CUBE_N8;
    dim_t extent = n8 ? shape_q.rows : shape_q.columns;
    int unsigned unit_log2 = $clog2(CellBits / N8Columns);
    if (shape_q.layout == LAYOUT_CUBE_M16) unit_log2 = $clog2(CellBits / M16Rows);
    if (shape_q.layout == LAYOUT_CUBE_M32) unit_log2 = $clog2(CellBits / M32Rows);
    return '{size_units(extent, unit_log2), n8 ? n8_groups : dim_t'(1)};
  endfunction

  function automatic bytes_t needed_bytes(grid_t cells);
    logic [4:0] row_log2 = 5'(log2(shape_q.pitch)) + 5'({bits_log2(shape_q.data_type) - 3'd2});
    logic [$bits(bytes_t):0] nibbles = ($bits(bytes_t) + 1)'(shape_q.rows) << row_log2;
    if (!is_cube(shape_q.layout)) return bytes_t'((nibbles + 1) >> 1);
    return bytes_t'(cells.along) * bytes_t'(cells.across) << $clog2(CellBytes);
  endfunction

  // The columns of a CUBE tile with those that pad its last CELLs.
  function automatic dim_t cube_pitch();
    dim_t per_cell;
    case (shape_q.layout)
      LAYOUT_CUBE_M16: per_cell = dim_t'(CellBits / M16Rows) >> bits_log2(shape_q.data_type);
      LAYOUT_CUBE_M32: per_cell = dim_t'(CellBits / M32Rows) >> bits_log2(shape_q.data_type);
      default:         per_cell = dim_t'(N8Columns);
    endcase
    return ((shape_q.columns - 1'b1) | (per_cell - 1'b1)) + 1'b1;
  endfunction

  grid_t grid_d, grid;
  bytes_t needed_d, needed, capacity;
  logic cube, bad_pitch;
  dim_t max_rows;

  always_comb begin
    grid_d = '0;
    if (check_i) grid_d = cell_grid();
  end

  pto_pipe_reg #(
      .value_t(grid_t)
  ) u_grid_reg (
      .clk_i,
      .value_i(grid_d),
      .value_o(grid)
  );

  always_comb begin
    needed_d = '0;
    if (check_i) needed_d = needed_bytes(grid);
  end

  pto_pipe_reg #(
      .value_t(bytes_t)
  ) u_needed_reg (
      .clk_i,
      .value_i(needed_d),
      .value_o(needed)
  );

  always_comb begin
    rule_o = RULE_NONE;
    value_o = '0;
    shape_o = shape_q;
    {capacity, cube, bad_pitch, max_rows} = '0;
    if (check_i) begin
      capacity = bytes_t'(cells_of(shape_q.size)) << $clog2(CellBytes);
      cube = is_cube(shape_q.layout);
      bad_pitch = !cube && (!is_power_of_two(shape_q.pitch) || shape_q.pitch < shape_q.columns);
      case (shape_q.layout)
        LAYOUT_CUBE_M16: max_rows = dim_t'(M16Rows);
        LAYOUT_CUBE_M32: max_rows = dim_t'(M32Rows);
        default:         max_rows = '1;
      endcase
      if (cube) shape_o.pitch = needed == capacity ? cube_pitch() : '0;

      if (plan_i.shared[operand_i]) begin
        if (bad_pitch || needed > capacity) rule_o = RULE_SHARED_SHAPE;
        else if (!blocks_are_whole(shape_q)) rule_o = RULE_DESTINATION_FRACTAL;
        else if (!existing_i.exists) rule_o = RULE_NONE;
        else if (existing_i.tile.shape != shape_q) rule_o = RULE_SHARED_RESHAPED;
        else if ((plan_i.mask & ~existing_i.tile.mask) != '0) rule_o = RULE_SHARED_MASK_GROWN;
      end else if (bad_pitch) begin
        rule_o = RULE_DESTINATION_PITCH;
      end else if (shape_q.rows > max_rows) begin
        rule_o  = RULE_DESTINATION_ROWS;
        value_o = word_t'(max_rows);
      end else if (needed > capacity) begin
        rule_o  = RULE_DESTINATION_SIZE;
        value_o = word_t'(needed);
      end else if (!blocks_are_whole(shape_q)) begin
        rule_o = RULE_DESTINATION_FRACTAL;
      end else if (header_i.op == OP_TMOV) begin
        // From a Shared tile, fewer rows and columns may be taken, and the rest has been checked.
        if (is_cube(source_i.layout)) rule_o = RULE_SOURCE_CUBE;
        else if (source_i.data_type != shape_q.data_type) rule_o = RULE_MOVE_MISMATCH;
        else if (plan_i.path == PATH_LOCAL && source_i != shape_q) rule_o = RULE_MOVE_MISMATCH;
      end
    end
  end

endmodule
