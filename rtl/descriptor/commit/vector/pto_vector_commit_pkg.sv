// The types and functions that the parts of pto_vector_commit share. isa/rules_vector.tbl has the
// rules and their order, and isa/vector.tbl the schemas and roles that select them.
package pto_vector_commit_pkg;
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;

  // The decoded header. It is meaningless if the header breaks a rule. The frame is the shape that
  // the operation iterates over.
  typedef struct packed {
    tile_op_info_t        op;
    vector_schema_info_t  schema;
    vector_pattern_info_t pattern;
    shape_t               frame;          // from the dimensions, in BSTART's type
    layout_e              source_layout;  // that B.DATR converts from
    data_type_e           result_type;    // of the first destination
    claim_t [Hands-1:0]   claim;
  } vector_plan_t;

  typedef logic [$clog2(VectorSources)-1:0] source_index_t;

  function automatic operand_e source_operand(source_index_t index);
    return index == 2'd0 ? OPERAND_SOURCE : index == 2'd1 ? OPERAND_SECOND : OPERAND_THIRD;
  endfunction

  // A rule that is broken, or RULE_NONE, with the value of its message.
  typedef struct packed {
    rule_e rule;
    word_t value;
  } finding_t;

  function automatic finding_t finding(rule_e rule, word_t value = '0);
    return {rule, value};
  endfunction

  // For each group of rules, the first that a source breaks.
  typedef struct packed {
    finding_t kind;
    finding_t shape;
    shape_t   wanted;
  } source_findings_t;

  typedef struct packed {
    finding_t storage;  // its pitch, size and blocks
    finding_t room;     // its physical rows, against the first source's
  } destination_findings_t;

  typedef logic [2**$bits(data_type_e)-1:0] type_members_t;

  function automatic type_members_t members_of(type_set_e set);
    type_set_info_t info = type_set_info(set);
    return info.members;
  endfunction

  function automatic type_members_t only(data_type_e data_type);
    return type_members_t'(1) << data_type;
  endfunction

  // The low bits of a word, as many as an element has.
  function automatic word_t element_of(word_t word, data_type_e data_type);
    return word & ~(~word_t'(0) << (7'd1 << bits_log2(data_type)));
  endfunction

  // The physical elements of a tile that is no predicate: those that its size holds.
  function automatic logic [3:0] capacity_log2(shape_t shape);
    localparam int unsigned CellBitsLog2 = $clog2(8 * CellBytes);
    return 4'(CellBitsLog2 - 1) + 4'(shape.size) - 4'(bits_log2(shape.data_type));
  endfunction

  function automatic logic [3:0] elements_log2(record_t tile);
    return is_predicate(tile.shape) ? 4'(tile.predicate_log2) : capacity_log2(tile.shape);
  endfunction

  function automatic dim_t physical_rows(record_t tile);
    return dim_t'(1) << (elements_log2(tile) - log2(tile.shape.pitch));
  endfunction

  // THISTOGRAM's byte index reuses B.DATR's pad field.
  function automatic logic [1:0] byte_id(header_t header);
    return header.datr.pad;
  endfunction

  function automatic logic divides_integers(vector_plan_t plan, data_type_e data_type);
    data_type_info_t element = data_type_info(data_type);
    return plan.op.element inside {FUNCTION_DIV, FUNCTION_REM} && element.kind != KIND_FLOAT;
  endfunction

endpackage
