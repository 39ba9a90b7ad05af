// A priority encoder for the faults of a vector operation. Selects one from the findings on all its
// operands, in the order of the steps of isa/rules_vector.tbl, and fills in its report.
module pto_vector_fault_select
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
  import pto_vector_commit_pkg::*;
(
    input logic                  enable_i,
    input header_t               header_i,
    input vector_plan_t          plan_i,
    input shape_t                frame_i,
    input lookup_t               sources_i             [     VectorSources],
    input source_findings_t      source_findings_i     [     VectorSources],
    input record_t               destinations_i        [VectorDestinations],
    input destination_findings_t destination_findings_i[VectorDestinations],

    // Zero without enable_i. A deferred fault has lower priority than the CONTENTS rules.
    output fault_t fault_o,
    output logic   deferred_o
);

  typedef enum logic [1:0] {
    SUBJECT_SOURCE,
    SUBJECT_DESTINATION,
    SUBJECT_FRAME,
    SUBJECT_TYPE
  } subject_e;

  typedef struct packed {
    finding_t      finding;
    subject_e      subject;
    source_index_t index;
  } violation_t;

  function automatic violation_t first_of(violation_t earlier, violation_t later);
    return earlier.finding.rule != RULE_NONE ? earlier : later;
  endfunction

  // For each group of rules, the first violation by any source.
  typedef struct packed {
    violation_t name;
    violation_t kind;
    violation_t shape;
    violation_t eviction;
  } source_violations_t;

  function automatic source_violations_t source_violations();
    localparam word_t Room = word_t'(pto_config_pkg::HandBytes);
    source_violations_t first = '0;
    for (int i = VectorSources - 1; i >= 0; i--) begin
      lookup_t found = sources_i[i];
      source_findings_t findings = source_findings_i[i];
      logic [$bits(subject_e)+$bits(source_index_t)-1:0] at = {SUBJECT_SOURCE, source_index_t'(i)};
      if (i < plan_i.op.sources) begin
        // Not covered: each configuration that has a vector unit has room for every named tile.
        if (found.displaced) first.name = {RULE_SOURCE_DISPLACED, Room, at};
        if (!found.exists) first.name = {RULE_SOURCE_MISSING, Room, at};
        if (findings.kind.rule != RULE_NONE) first.kind = {findings.kind, at};
        if (findings.shape.rule != RULE_NONE) first.shape = {findings.shape, at};
        // Not covered: for the same reason.
        if (found.would_be_evicted) first.eviction = {RULE_SOURCE_DISPLACED_BY_RESULT, Room, at};
      end
    end
    return first;
  endfunction

  function automatic logic fills_frame(shape_t shape);
    return {shape.rows, shape.columns} == {frame_i.rows, frame_i.columns};
  endfunction

  function automatic violation_t in_pair();
    shape_t left = sources_i[0].tile.shape, right = sources_i[1].tile.shape;
    word_t columns = word_t'(left.columns) + word_t'(right.columns);
    rule_e rule = RULE_NONE;
    case (plan_i.schema.pattern)
      PATTERN_PARTIAL: if (!fills_frame(left) && !fills_frame(right)) rule = RULE_PARTIAL_COVER;
      PATTERN_CONCAT:  if (columns != word_t'(frame_i.columns)) rule = RULE_CONCAT_COLUMNS;
      default:         ;
    endcase
    return {rule, columns, SUBJECT_FRAME, source_index_t'(0)};
  endfunction

  function automatic data_type_e checked_type();
    return plan_i.schema.result == RESULT_BUNDLE ? plan_i.result_type : header_i.data_type;
  endfunction

  function automatic violation_t in_type();
    type_members_t taken = members_of(plan_i.op.types);
    logic fixed = plan_i.schema.precedence == BEFORE_ALL && plan_i.op.sources != '0;
    if (!taken[checked_type()]) begin
      return {RULE_VECTOR_TYPE, word_t'(taken), SUBJECT_TYPE, source_index_t'(0)};
    end
    if (!fixed || checked_type() == header_i.data_type) return '0;
    return {RULE_DESTINATION_TYPE, word_t'(0), SUBJECT_SOURCE, source_index_t'(0)};
  endfunction

  function automatic violation_t in_destinations(finding_t first, finding_t second);
    logic is_first = first.rule != RULE_NONE;
    return {is_first ? first : second, SUBJECT_DESTINATION, source_index_t'(!is_first)};
  endfunction

  function automatic fault_t fault_of(violation_t violation);
    fault_t fault = '0;
    {fault.rule, fault.value} = violation.finding;
    fault.operand = source_operand(violation.index);
    fault.name.id = 8'(header_i.source[3'(violation.index)]);
    fault.found = sources_i[violation.index].tile.shape;
    fault.wanted = source_findings_i[violation.index].wanted;
    case (violation.subject)
      SUBJECT_DESTINATION: begin
        fault.operand = OPERAND_DESTINATION;
        fault.wanted  = destinations_i[violation.index[0]].shape;
      end
      SUBJECT_FRAME: fault.wanted = frame_i;
      SUBJECT_TYPE:  fault.found.data_type = checked_type();
      default:       ;
    endcase
    return fault;
  endfunction

  typedef struct packed {
    fault_t fault;
    logic   deferred;
  } selection_t;

  function automatic selection_t selection();
    destination_findings_t first = destination_findings_i[0], second = destination_findings_i[1];
    source_violations_t sources = source_violations();
    violation_t all = first_of(sources.kind, first_of(sources.shape, in_pair()));
    violation_t made = first_of(in_destinations(first.storage, second.storage), in_type());
    violation_t rest = first_of(made, first_of(all, in_destinations(first.room, second.room)));
    violation_t immediate;

    case (plan_i.schema.precedence)
      BEFORE_ALL:  immediate = all;
      BEFORE_KIND: immediate = sources.kind;
      default:     immediate = rest;
    endcase
    immediate = first_of(sources.name, immediate);
    rest = first_of(rest, sources.eviction);
    return {fault_of(first_of(immediate, rest)), immediate.finding.rule == RULE_NONE};
  endfunction

  always_comb begin
    {fault_o, deferred_o} = '0;
    if (enable_i) {fault_o, deferred_o} = selection();
  end

endmodule
