// Derives the destinations of a vector operation in one cycle, and checks them against
// isa/rules_vector.tbl in the next.
module pto_vector_destinations
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
  import pto_vector_commit_pkg::*;
(
    input logic clk_i,

    input header_t      header_i,
    input vector_plan_t plan_i,
    input record_t      first_i,   // the first two sources
    input record_t      second_i,

    // From the cycle after derive_i: the tiles, without bases, and the frame that sources must fit.
    input  logic    derive_i,
    output record_t tiles_o[VectorDestinations],
    output shape_t  frame_o,

    // From the cycle after check_i.
    input  logic                  check_i,
    output destination_findings_t findings_o[VectorDestinations]
);

  localparam dim_t Bins = 256;  // of a histogram

  function automatic dim_t power_of_two_from(dim_t value);
    dim_t below = value - 1'b1;
    for (int unsigned shift = 1; shift < $bits(dim_t); shift *= 2) below |= below >> shift;
    return below + 1'b1;
  endfunction

  function automatic shape_t derived_frame();
    shape_t source = first_i.shape;
    shape_t shape = plan_i.frame;
    if (plan_i.schema.dimensions == DIMS_INHERITED && source.pitch != '0) begin
      shape.columns = given_or(header_i.dim[0], source.columns);
      shape.rows = given_or(header_i.dim[1], source.rows);
      shape.pitch = given_or(header_i.dim[2], source.pitch);
    end
    if (plan_i.schema.precedence == BEFORE_NONE) shape.data_type = plan_i.result_type;
    return shape;
  endfunction

  function automatic record_t first_tile(shape_t frame);
    shape_t source = first_i.shape;
    dim_t merged = source.columns + second_i.shape.columns;
    record_t tile = '0;
    shape_t shape = frame;

    case (plan_i.schema.pattern)
      PATTERN_PARTIAL: shape.pitch = given_or(header_i.dim[2], source.pitch);
      PATTERN_ROW_REDUCE: {shape.columns, shape.pitch} = {2{dim_t'(1)}};
      PATTERN_COLUMN_REDUCE: shape.rows = dim_t'(1);
      PATTERN_HISTOGRAM: {shape.rows, shape.columns, shape.pitch} = {source.rows, Bins, Bins};
      PATTERN_MERGE: {shape.columns, shape.pitch} = {merged, power_of_two_from(merged)};
      PATTERN_SORT, PATTERN_PEER: begin
        {shape.rows, shape.columns, shape.pitch} = {source.rows, source.columns, source.pitch};
      end
      default: ;
    endcase
    shape.data_type = plan_i.result_type;
    shape.size = header_i.destination[0].size;
    tile.shape = shape;
    tile.mask = header_i.local_mask;
    tile.whole = 1'b1;
    tile.predicate_log2 = $bits(tile.predicate_log2)'(capacity_log2(source));
    return tile;
  endfunction

  always_ff @(posedge clk_i) begin
    if (derive_i) begin
      automatic shape_t  shape = derived_frame();
      automatic record_t tile = first_tile(shape);
      frame_o <= shape;
      tiles_o[0] <= tile;
      // Only TSORT has a second destination, for its indices.
      tile.shape.data_type = TYPE_U32;
      tile.shape.size = header_i.destination[1].size;
      tiles_o[1] <= tile;
    end
  end

  function automatic finding_t storage_finding(record_t tile);
    shape_t shape = tile.shape;
    word_t  valid_rows = word_t'(shape.rows) << log2(shape.pitch);
    word_t  elements = is_predicate(shape) ? word_t'(1) << tile.predicate_log2 : valid_rows;
    word_t  needed = ((elements << bits_log2(shape.data_type)) + 7) / 8;

    if (!is_power_of_two(shape.pitch) || shape.pitch < shape.columns) begin
      return finding(RULE_DESTINATION_PITCH);
    end
    if (needed > word_t'(cells_of(shape.size)) * CellBytes) begin
      return finding(RULE_DESTINATION_SIZE, needed);
    end
    return finding(blocks_are_whole(shape) ? RULE_NONE : RULE_DESTINATION_FRACTAL);
  endfunction

  function automatic finding_t room_finding(record_t tile, fit_e fit, dim_t wanted);
    dim_t room = physical_rows(tile);
    if (fit == FIT_SAME && room != wanted) return finding(RULE_DESTINATION_ROOM, word_t'(wanted));
    if (fit == FIT_ATMOST && room < wanted) begin
      return finding(RULE_DESTINATION_ROOM_SHORT, word_t'(wanted));
    end
    return finding(RULE_NONE);
  endfunction

  always_ff @(posedge clk_i) begin
    if (check_i) begin
      automatic source_role_info_t role = source_role_info(plan_i.schema.first);
      automatic dim_t room = physical_rows(first_i);
      for (int unsigned i = 0; i < VectorDestinations; i++) begin
        findings_o[i] <= '0;
        if (i < plan_i.op.destinations) begin
          findings_o[i] <= {storage_finding(tiles_o[i]), room_finding(tiles_o[i], role.room, room)};
        end
      end
    end
  end

endmodule
