// Picks the fault that a vector operation reports, from what has been found about each of its
// tiles, in the order of the steps of isa/rules_vector.tbl.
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

    // Zero without enable_i. A fault that yields stands only if the CONTENTS rules hold.
    output fault_t fault_o,
    output logic   yields_o
);

  typedef enum logic [1:0] {
    ABOUT_SOURCE,
    ABOUT_DESTINATION,
    ABOUT_FRAME,
    ABOUT_TYPE
  } subject_e;

  typedef struct packed {
    finding_t      finding;
    subject_e      subject;
    source_index_t index;
  } charge_t;

  function automatic charge_t first_of(charge_t earlier, charge_t later);
    return earlier.finding.rule != RULE_NONE ? earlier : later;
  endfunction

  // What the sources break of each group of rules.
  typedef struct packed {
    charge_t name;
    charge_t kind;
    charge_t shape;
    charge_t threat;
  } source_charges_t;

  function automatic source_charges_t source_charges();
    localparam word_t Room = word_t'(pto_config_pkg::HandBytes);
    source_charges_t first = '0;
    for (int i = VectorSources - 1; i >= 0; i--) begin
      lookup_t found = sources_i[i];
      source_findings_t findings = source_findings_i[i];
      logic [$bits(subject_e)+$bits(source_index_t)-1:0] who = {ABOUT_SOURCE, source_index_t'(i)};
      if (i < plan_i.op.sources) begin
        // Not covered: each configuration that has a vector unit has room for every named tile.
        if (found.displaced) first.name = {RULE_SOURCE_DISPLACED, Room, who};
        if (!found.exists) first.name = {RULE_SOURCE_MISSING, Room, who};
        if (findings.kind.rule != RULE_NONE) first.kind = {findings.kind, who};
        if (findings.shape.rule != RULE_NONE) first.shape = {findings.shape, who};
        // Not covered: for the same reason.
        if (found.threatened) first.threat = {RULE_SOURCE_DISPLACED_BY_RESULT, Room, who};
      end
    end
    return first;
  endfunction

  function automatic logic fills_frame(shape_t shape);
    return {shape.rows, shape.columns} == {frame_i.rows, frame_i.columns};
  endfunction

  function automatic charge_t pair_charge();
    shape_t left = sources_i[0].tile.shape, right = sources_i[1].tile.shape;
    word_t columns = word_t'(left.columns) + word_t'(right.columns);
    rule_e rule = RULE_NONE;
    case (plan_i.schema.pattern)
      PATTERN_PARTIAL: if (!fills_frame(left) && !fills_frame(right)) rule = RULE_PARTIAL_COVER;
      PATTERN_CONCAT:  if (columns != word_t'(frame_i.columns)) rule = RULE_CONCAT_COLUMNS;
      default:         ;
    endcase
    return {rule, columns, ABOUT_FRAME, source_index_t'(0)};
  endfunction

  function automatic data_type_e judged_type();
    return plan_i.schema.result == RESULT_BUNDLE ? plan_i.result_type : header_i.data_type;
  endfunction

  function automatic charge_t type_charge();
    type_members_t taken = members_of(plan_i.op.types);
    logic fixed = plan_i.schema.precedence == BEFORE_ALL && plan_i.op.sources != '0;
    if (!taken[judged_type()]) begin
      return {RULE_VECTOR_TYPE, word_t'(taken), ABOUT_TYPE, source_index_t'(0)};
    end
    if (!fixed || judged_type() == header_i.data_type) return '0;
    return {RULE_DESTINATION_TYPE, word_t'(0), ABOUT_SOURCE, source_index_t'(0)};
  endfunction

  function automatic charge_t destination_charge(finding_t first, finding_t second);
    logic is_first = first.rule != RULE_NONE;
    return {is_first ? first : second, ABOUT_DESTINATION, source_index_t'(!is_first)};
  endfunction

  function automatic fault_t fault_of(charge_t charge);
    fault_t fault = '0;
    {fault.rule, fault.value} = charge.finding;
    fault.operand = source_operand(charge.index);
    fault.name.id = 8'(header_i.source[3'(charge.index)]);
    fault.found = sources_i[charge.index].tile.shape;
    fault.wanted = source_findings_i[charge.index].wanted;
    case (charge.subject)
      ABOUT_DESTINATION: begin
        fault.operand = OPERAND_DESTINATION;
        fault.wanted  = destinations_i[charge.index[0]].shape;
      end
      ABOUT_FRAME: fault.wanted = frame_i;
      ABOUT_TYPE:  fault.found.data_type = judged_type();
      default:     ;
    endcase
    return fault;
  endfunction

  typedef struct packed {
    fault_t fault;
    logic   yields;
  } judgement_t;

  function automatic judgement_t judgement();
    destination_findings_t first = destination_findings_i[0], second = destination_findings_i[1];
    source_charges_t sources = source_charges();
    charge_t all = first_of(sources.kind, first_of(sources.shape, pair_charge()));
    charge_t made = first_of(destination_charge(first.storage, second.storage), type_charge());
    charge_t rest = first_of(made, first_of(all, destination_charge(first.room, second.room)));
    charge_t firm;

    case (plan_i.schema.precedence)
      BEFORE_ALL:  firm = all;
      BEFORE_KIND: firm = sources.kind;
      default:     firm = rest;
    endcase
    firm = first_of(sources.name, firm);
    rest = first_of(rest, sources.threat);
    return {fault_of(first_of(firm, rest)), firm.finding.rule == RULE_NONE};
  endfunction

  always_comb begin
    {fault_o, yields_o} = '0;
    if (enable_i) {fault_o, yields_o} = judgement();
  end

endmodule
