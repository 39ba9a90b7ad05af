// Checks one source of a vector operation against its role in isa/vector.tbl. Gives the shape that
// the role requires, and the first KIND rule and the first SHAPE rule of isa/rules_vector.tbl that
// the tile breaks.
module pto_vector_source_rules
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
  import pto_vector_commit_pkg::*;
(
    input logic clk_i,

    input logic               enable_i,
    input header_t            header_i,
    input vector_plan_t       plan_i,
    input word_t        [1:0] registers_i,
    input source_role_e       role_i,
    input record_t            tile_i,
    input record_t            first_i,      // the first source
    input shape_t             frame_i,

    output source_findings_t findings_o  // from the cycle after enable_i
);

  localparam int unsigned HistogramBytes = 4;

  // The bytes above the one that THISTOGRAM counts must equal the filter's: one for each row of a
  // U16 source, or the same for all rows of a U32 one.
  function automatic dim_t filter_rows();
    dim_t counted = dim_t'(byte_id(header_i));
    if (first_i.shape.data_type == TYPE_U16) return counted == '0 ? first_i.shape.rows : '0;
    return dim_t'(HistogramBytes - 1) - counted;
  endfunction

  function automatic dim_t saturated(word_t value);
    return value >> $bits(dim_t) != '0 ? '1 : dim_t'(value);
  endfunction

  function automatic dim_t wanted_extent(fit_e fit, dim_t own, dim_t frame, dim_t across,
                                         dim_t first, word_t register);
    dim_t offset = plan_i.schema.registers == REGISTERS_OFFSETS ? saturated(register) : '0;
    case (fit)
      FIT_SAME:    return frame;
      FIT_ONE:     return dim_t'(1);
      FIT_ATMOST:  return offset > frame ? '0 : frame - offset;
      FIT_ATLEAST: return saturated(word_t'(frame) + word_t'(offset));
      FIT_SWAPPED: return across;
      FIT_FIRST:   return first;
      default:     return own;
    endcase
  endfunction

  function automatic shape_t wanted_shape(source_role_info_t role);
    shape_t own = tile_i.shape, first = first_i.shape;
    shape_t wanted = own;
    case (role.layout)
      LAID_ROW_MAJOR: wanted.layout = LAYOUT_ROW_MAJOR;
      LAID_FROM:      wanted.layout = plan_i.source_layout;
      LAID_TO:        wanted.layout = frame_i.layout;
      default:        ;
    endcase
    if (role.types == TYPES_SAME) wanted.data_type = frame_i.data_type;
    wanted.rows = wanted_extent(role.rows, own.rows, frame_i.rows, frame_i.columns, first.rows,
                                registers_i[0]);
    wanted.columns = wanted_extent(role.columns, own.columns, frame_i.columns, frame_i.rows,
                                   first.columns, registers_i[1]);
    if (role.pitch != FIT_ANY) wanted.pitch = role.pitch == FIT_ONE ? dim_t'(1) : frame_i.pitch;
    if (role_i == ROLE_FILTER) wanted.rows = filter_rows();
    if (role_i == ROLE_PEER) wanted.size = header_i.destination[0].size;
    return wanted;
  endfunction

  function automatic finding_t kind_finding(source_role_info_t role, shape_t wanted);
    shape_t found = tile_i.shape;
    type_members_t types = members_of(role.types);
    logic predicate = is_predicate(found);
    logic unread = role_i == ROLE_FILTER && wanted.rows == '0;

    if (is_cube(found.layout)) return finding(RULE_SOURCE_CUBE);
    if (predicate != (role.types == TYPES_PREDICATE)) begin
      return finding(predicate ? RULE_SOURCE_PREDICATE : RULE_SOURCE_NOT_PREDICATE);
    end
    if (found.layout != wanted.layout) return finding(RULE_SOURCE_LAYOUT);
    if (found.data_type != wanted.data_type) return finding(RULE_SOURCE_TYPE);
    if (role.types != TYPES_SAME && !types[found.data_type]) begin
      return finding(RULE_SOURCE_TYPES, word_t'(types));
    end
    if (role_i == ROLE_COUNTED && found.data_type == TYPE_U16 && byte_id(header_i) > 2'd1) begin
      return finding(RULE_HISTOGRAM_BYTE, word_t'(byte_id(header_i)));
    end
    if (found.size != wanted.size) return finding(RULE_SOURCE_SIZE);
    if (role_i == ROLE_PEER && tile_i.mask != AllPes) return finding(RULE_SOURCE_HOLDERS);
    return finding(tile_i.whole || unread ? RULE_NONE : RULE_SOURCE_UNDEFINED);
  endfunction

  // How an extent fails its fit: it differs from an exact one, or is below or above a bound.
  typedef struct packed {
    logic differs;
    logic lacks;
    logic exceeds;
  } mismatch_t;

  function automatic mismatch_t mismatch(fit_e fit, dim_t found, dim_t wanted);
    return {
      !(fit inside {FIT_ATLEAST, FIT_ATMOST}) && found != wanted,
      fit == FIT_ATLEAST && found < wanted,
      fit == FIT_ATMOST && found > wanted
    };
  endfunction

  function automatic finding_t shape_finding(source_role_info_t role, shape_t wanted);
    shape_t found = tile_i.shape;
    mismatch_t rows = mismatch(role.rows, found.rows, wanted.rows);
    mismatch_t valid = rows | mismatch(role.columns, found.columns, wanted.columns);
    mismatch_t pitch = mismatch(role.pitch, found.pitch, wanted.pitch);
    dim_t room = physical_rows(first_i);

    if (valid.differs) return finding(RULE_SOURCE_SHAPE);
    if (pitch.differs) return finding(RULE_SOURCE_PITCH);
    if (valid.lacks) return finding(RULE_SOURCE_EXTENT);
    if (valid.exceeds) return finding(RULE_SOURCE_EXCESS);
    if (pitch.exceeds) return finding(RULE_SOURCE_PITCH_EXCESS);
    if (role.room == FIT_SAME && physical_rows(tile_i) != room) begin
      return finding(RULE_SOURCE_ROOM, word_t'(room));
    end
    return finding(RULE_NONE);
  endfunction

  function automatic source_findings_t findings();
    source_role_info_t role = source_role_info(role_i);
    shape_t wanted = wanted_shape(role);
    if (role_i == ROLE_NONE) return '0;
    return {kind_finding(role, wanted), shape_finding(role, wanted), wanted};
  endfunction

  always_ff @(posedge clk_i) begin
    if (enable_i) findings_o <= findings();
  end

endmodule
