// Checks one source of a transfer or a matmul: derives the shape that the bundle requires, and
// gives the first rule of isa/rules_commit.tbl that the tile breaks.
module pto_source_rules
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
(
    input logic clk_i,

    input logic         enable_i,
    input header_t      header_i,
    input commit_plan_t plan_i,
    input operand_e     operand_i,
    input lookup_t      found_i,
    input layout_e      a_layout_i, // once A has passed

    // RULE_NONE without enable_i. For a legal transfer, wanted_o is the part of the tile that it
    // moves. The path has two pto_pipe_reg.
    output rule_e  rule_o,
    output shape_t wanted_o
);

  // The tile must match `shape`. A field that is not constrained is copied from the tile.
  typedef struct packed {
    shape_t shape;
    logic   ordinary;  // neither a CUBE tile nor a predicate
    logic   m_layout;
    logic   at_least;  // it may have more rows and columns
    logic   held;      // every PE of the mask has it
    logic   whole;
    logic   written;   // the quarters that are read have been written
  } requirement_t;

  function automatic requirement_t matrix_requirement(shape_t found);
    logic shared = plan_i.shared[operand_i];
    dim_t blocks = dim_t'((32'(plan_i.k) + ScaleBlock - 1) / ScaleBlock);
    requirement_t need = '0;
    shape_t shape = found;

    shape.layout = LAYOUT_ROW_MAJOR;
    shape.data_type = plan_i.sum_type;
    {shape.rows, shape.columns} = {dim_t'(1), plan_i.n};
    case (operand_i)
      OPERAND_A: begin
        need.m_layout = !shared;
        shape.data_type = header_i.data_type;
        shape.rows = header_i.fpatr.trans_a ? plan_i.k : plan_i.m;
        shape.columns = header_i.fpatr.trans_a ? plan_i.m : plan_i.k;
      end
      OPERAND_B: begin
        if (!shared) shape.layout = LAYOUT_CUBE_N8;
        shape.data_type = plan_i.b_type;
        shape.rows = header_i.fpatr.trans_b ? plan_i.n : plan_i.k;
        shape.columns = header_i.fpatr.trans_b ? plan_i.k : plan_i.n;
      end
      OPERAND_SCALE_A: begin
        shape.data_type = TYPE_E8M0;
        {shape.rows, shape.columns} = {plan_i.m, blocks};
      end
      OPERAND_SCALE_B: begin
        shape.data_type = TYPE_E8M0;
        shape.rows = blocks;
      end
      OPERAND_C: begin
        need.m_layout = plan_i.shared[OPERAND_A];
        shape.layout = a_layout_i;
        shape.rows = plan_i.m;
        if (header_i.fpatr.prequant == PREQUANT_NONE) shape.size = header_i.destination[0].size;
      end
      OPERAND_ROW_MAX_IN: {shape.rows, shape.columns} = {plan_i.m, dim_t'(1)};
      OPERAND_QUANT, OPERAND_SLOPE: shape.data_type = TYPE_U64;
      default: ;
    endcase
    if (need.m_layout) shape.layout = found.layout;
    if (shared) shape.pitch = shape.columns;
    need.shape = shape;
    need.at_least = shared;
    need.whole = 1'b1;
    return need;
  endfunction

  function automatic requirement_t transfer_requirement(shape_t found);
    requirement_t need = '0;
    need.shape = found;
    if (plan_i.path == PATH_CONVERSION || plan_i.shared[OPERAND_SOURCE]) begin
      need.shape.layout = plan_i.layout;
      need.shape.data_type = header_i.data_type;
      if (header_i.dim[0] != '0) need.shape.columns = header_i.dim[0];
      if (header_i.dim[1] != '0) need.shape.rows = header_i.dim[1];
      if (header_i.dim[2] != '0) need.shape.pitch = header_i.dim[2];
    end
    if (plan_i.path == PATH_CONVERSION) begin
      need.held = 1'b1;
    end else if (plan_i.shared[OPERAND_SOURCE]) begin
      if (header_i.op == OP_TMOV) need.shape.size = header_i.destination[0].size;
      need.at_least = 1'b1;
      need.whole = header_i.variant == VARIANT_S2L_BROADCAST;
      need.written = 1'b1;
    end else if (plan_i.path == PATH_LOCAL && header_i.op == OP_TMOV) begin
      // Where its destination has a type, the destination rules come first, and end with this one.
      need.ordinary = header_i.data_type == TYPE_NONE && header_i.datr.data_type == TYPE_NONE &&
          found.pitch == '0;
    end else begin
      need.ordinary = 1'b1;
      need.whole = 1'b1;
      if (header_i.op == OP_TMOV) need.shape.size = header_i.shared[0].size;
    end
    return need;
  endfunction

  requirement_t requirement_d, requirement;
  quarters_t quarters_d, quarters;
  offset_fields_t fields_d, fields;

  // A move reads every element of its quarters, and a store only those within `part`. A quarter
  // overlaps `part` if its first element does, whose offset has only the quarter's two bits set.
  function automatic pe_mask_t quarters_read(shape_t part);
    pe_mask_t read = plan_i.mask;
    for (int unsigned quarter = 0; quarter < $bits(pe_mask_t); quarter++) begin
      dim_t first = dim_t'(quarter / 2) << quarters.high_bit |
          dim_t'(quarter % 2) << quarters.low_bit;
      dim_t row = first >> fields.row_lsb;
      dim_t column = first >> fields.column_lsb & (part.pitch - 1'b1);
      if (header_i.op == OP_TSTORE) read[quarter] &= row < part.rows && column < part.columns;
    end
    return read;
  endfunction

  function automatic rule_e first_violation(requirement_t need);
    record_t tile = found_i.tile;
    shape_t found = tile.shape;
    shape_t wanted = need.shape;
    logic shared = plan_i.shared[operand_i];
    logic published = tile.whole && tile.mask == AllPes;

    if (!found_i.exists) return RULE_SOURCE_MISSING;
    if (found_i.displaced) return RULE_SOURCE_DISPLACED;
    if (need.ordinary && is_cube(found.layout)) return RULE_SOURCE_CUBE;
    if (need.ordinary && is_predicate(found)) return RULE_SOURCE_PREDICATE;
    if (need.m_layout && !(found.layout inside {LAYOUT_CUBE_M16, LAYOUT_CUBE_M32})) begin
      return RULE_SOURCE_M_LAYOUT;
    end
    if (found.layout != wanted.layout) return RULE_SOURCE_LAYOUT;
    if (found.data_type != wanted.data_type) return RULE_SOURCE_TYPE;
    if (!need.at_least && {found.rows, found.columns} != {wanted.rows, wanted.columns}) begin
      return RULE_SOURCE_SHAPE;
    end
    if (found.pitch != wanted.pitch) return RULE_SOURCE_PITCH;
    if (found.rows < wanted.rows || found.columns < wanted.columns) return RULE_SOURCE_EXTENT;
    if (found.size != wanted.size) return RULE_SOURCE_SIZE;
    if (need.held && (plan_i.mask & ~tile.mask) != '0) return RULE_SOURCE_MASK;
    if (need.whole && !shared && !tile.whole) return RULE_SOURCE_UNDEFINED;
    if (need.whole && shared && !published) return RULE_SOURCE_UNPUBLISHED;
    if (need.written) begin
      if ((quarters_read(wanted) & ~tile.mask) != '0) return RULE_SOURCE_UNWRITTEN;
    end
    return RULE_NONE;
  endfunction

  always_comb begin
    requirement_d = '0;
    if (enable_i) begin
      if (plan_i.path == PATH_MATRIX) requirement_d = matrix_requirement(found_i.tile.shape);
      else requirement_d = transfer_requirement(found_i.tile.shape);
    end
  end

  pto_pipe_reg #(
      .value_t(requirement_t)
  ) u_requirement_reg (
      .clk_i,
      .value_i(requirement_d),
      .value_o(requirement)
  );

  always_comb begin
    {quarters_d, fields_d} = '0;
    if (requirement.written) begin
      quarters_d = quarters_of(requirement.shape, plan_i.mask);
      fields_d   = offset_fields(requirement.shape);
    end
  end

  pto_pipe_reg #(
      .value_t(logic [$bits(quarters_t)+$bits(offset_fields_t)-1:0])
  ) u_quarters_reg (
      .clk_i,
      .value_i({quarters_d, fields_d}),
      .value_o({quarters, fields})
  );

  always_comb begin
    rule_o = RULE_NONE;
    if (enable_i) rule_o = first_violation(requirement);
  end

  assign wanted_o = requirement.shape;

endmodule
