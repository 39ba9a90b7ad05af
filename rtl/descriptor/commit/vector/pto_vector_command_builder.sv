// Formats a checked vector operation as the command for its engine. Two go to the move engine:
// GMOV, which with one PE is a plain copy, and TPREFETCH, as a move of no quarters.
module pto_vector_command_builder
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
  import pto_vector_commit_pkg::*;
(
    input logic clk_i,

    input logic               enable_i,
    input tag_t               tag_i,
    input header_t            header_i,
    input vector_plan_t       plan_i,
    input logic               selected_i,
    input word_t        [1:0] registers_i,
    input lookup_t            sources_i     [     VectorSources],
    input record_t            destinations_i[VectorDestinations],
    input tile_addr_t         bases_i       [VectorDestinations],

    // Registers, loaded on enable_i.
    output vector_t vector_o,
    output move_t   move_o
);

  localparam word_t UnitScale = 64'h3f80_0000;
  localparam dim_t SortWidth = 32;

  function automatic vector_tile_t tile_of(record_t tile, tile_addr_t base);
    vector_tile_t operand = '{
        base: base,
        data_type: tile.shape.data_type,
        pitch_log2: log2(tile.shape.pitch),
        elements_log2: elements_log2(tile),
        rows: extent_t'(tile.shape.rows),
        columns: extent_t'(tile.shape.columns)
    };
    return operand;
  endfunction

  function automatic logic [2*$bits(word_t)-1:0] scalars();
    logic compares = plan_i.result_type == TYPE_NONE;
    word_t first = registers_i[0], second = registers_i[1];
    case (plan_i.schema.registers)
      REGISTERS_ELEMENT, REGISTERS_RAW: begin
        first = element_of(first, compares ? header_i.data_type : plan_i.result_type);
      end
      REGISTERS_SCALE:  first = header_i.has_ior ? word_t'(first[31:0]) : UnitScale;
      REGISTERS_STRIDE: if (!header_i.has_ior) second = word_t'(plan_i.frame.pitch);
      default:          ;
    endcase
    case (plan_i.schema.pattern)
      PATTERN_SORT:      second = word_t'(given_or(header_i.dim[0], SortWidth));
      PATTERN_HISTOGRAM: second = word_t'(byte_id(header_i));
      default:           ;
    endcase
    return {second, first};
  endfunction

  function automatic vector_t vector();
    vector_t command = '0;
    command.tag = tag_i;
    command.op = header_i.op;
    command.pattern = plan_i.schema.pattern;
    command.element = plan_i.op.element;
    command.gives_index = plan_i.schema.result == RESULT_INDEX;
    command.gives_flags = plan_i.schema.flags;
    command.source_count = 2'(plan_i.op.sources);
    for (int unsigned i = 0; i < VectorSources; i++) begin
      record_t tile = sources_i[i].tile;
      if (i < plan_i.op.sources) command.source[i] = tile_of(tile, tile.base);
    end
    for (int unsigned i = 0; i < VectorDestinations; i++) begin
      record_t tile = destinations_i[i];
      if (i < plan_i.op.destinations) command.destination[i] = tile_of(tile, bases_i[i]);
    end
    command.scalar = scalars();
    command.pad = plan_i.schema.padded && header_i.has_datr ? header_i.datr.pad : PAD_NULL;
    if (plan_i.schema.pattern == PATTERN_SCATTER) command.pad = PAD_ZERO;
    // TSTORE can show a predicate's padding, which the specification clears for Null.
    if (plan_i.result_type == TYPE_NONE && command.pad == PAD_NULL) command.pad = PAD_ZERO;
    command.comparison = header_i.datr.comparison;
    command.rounding   = header_i.datr.rounding;
    command.saturate   = header_i.datr.saturate;
    return command;
  endfunction

  function automatic move_t move();
    move_t command = '0;
    command.tag  = tag_i;
    command.size = tile_size_t'(1);
    if (plan_i.schema.pattern == PATTERN_PEER) begin
      command.source = sources_i[0].tile.base;
      command.destination = bases_i[0];
      command.size = destinations_i[0].shape.size;
      command.quarters.mask = selected_i ? AllPes : '0;
      command.exchange = Cooperates;
      command.peer = pe_id_t'(registers_i[0]);
    end
    return command;
  endfunction

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      vector_o <= vector();
      move_o   <= move();
    end
  end

endmodule
