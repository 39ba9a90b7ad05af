// The first rule of isa/rules_scalar.tbl that an instruction breaks before it has done anything.
// The units that take several cycles check the later ones.
module pto_scalar_rules
  import pto_isa_pkg::*;
  import pto_form_pkg::*;
  import pto_pkg::*;
  import pto_scalar_pkg::*;
(
    input instruction_t instruction_i,
    input word_t        pc_i,
    input selectors_t   readable_i,
    input word_t        left_i,
    input word_t        third_i,
    input word_t        sum_i,

    input bundle_t bundle_i,
    input word_t   target_i,
    input word_t   return_address_i,
    input logic    reduce_i,

    input rule_e header_rule_i,
    input word_t header_value_i,

    output rule_e rule_o,
    output word_t value_o
);

  localparam word_t ServiceRequest = 1;
  localparam word_t ExitService = 94;

  decoded_t decoded;
  action_e action;
  bundle_kind_info_t kind;
  word_t word, immediate;
  logic has_target;

  assign decoded = instruction_i.decoded;
  assign action = decoded.info.action;
  assign word = instruction_i.fetched.word;
  assign immediate = instruction_i.immediate;
  assign kind = bundle_kind_info(bundle_i.kind);
  assign has_target = bundle_i.open && kind.targets;

  function automatic logic system_misplaced();
    logic in_system = bundle_i.open && bundle_i.kind == BUNDLE_SYSTEM;
    logic in_standard = bundle_i.open && bundle_i.kind == BUNDLE_STANDARD;
    if (action == ACTION_REQUEST) return !in_system && !in_standard;
    return action inside {ACTION_READ_SYSTEM, ACTION_BREAKPOINT} && !in_system;
  endfunction

  function automatic logic reads_empty_queue();
    if (action == ACTION_COMPARE && instruction_i.fetched.parcels == 1) return 1'b0;
    return !(readable_i[decoded.left] && readable_i[decoded.right] && readable_i[decoded.third] &&
             readable_i[decoded.fourth]);
  endfunction

  function automatic step_t scalar_verdict();
    if (action == ACTION_SET_CONDITION) begin
      if (!bundle_i.conditional) return broken(RULE_CONDITION_PLACEMENT, '0);
      if (bundle_i.condition_set) return broken(RULE_CONDITION_REPEATED, '0);
    end
    if (action inside {ACTION_SET_TARGET, ACTION_SET_TARGET_ONCE} && !has_target) begin
      return broken(RULE_TARGET_PLACEMENT, '0);
    end
    if (action == ACTION_SET_TARGET_ONCE && bundle_i.target_set) begin
      return broken(RULE_TARGET_REPEATED, '0);
    end
    if (reads_empty_queue()) return broken(RULE_QUEUE_EMPTY, '0);
    case (action)
      ACTION_READ_SYSTEM: begin
        if (immediate inside {word_t'(SSR_TIME), word_t'(SSR_THREAD_ID), word_t'(SSR_CYCLE)}) begin
          return '0;
        end
        return broken(RULE_SYSTEM_REGISTER_NOT_IMPLEMENTED, immediate);
      end
      ACTION_BREAKPOINT: return broken(RULE_BREAKPOINT, immediate);
      ACTION_REQUEST: begin
        if (immediate != ServiceRequest) return broken(RULE_REQUEST_TYPE, immediate);
        if (left_i != ExitService) return broken(RULE_REQUEST_NUMBER, left_i);
        return broken(RULE_EXIT, third_i);
      end
      ACTION_JUMP: return broken(sum_i[0] ? RULE_TARGET_MISALIGNED : RULE_NONE, sum_i);
      default: return '0;
    endcase
  endfunction

  function automatic step_t commit_verdict();
    logic indirect = branch_e'(decoded.branch) inside {BRANCH_IND, BRANCH_ICALL};
    if (decoded.info.kind == BUNDLE_ELEMENT && operation_of(decoded.info, word) == OP_NONE) begin
      return broken(RULE_UNKNOWN_OPERATION, word_t'(field_selector(word)));
    end
    if (indirect && !has_target) return broken(RULE_INDIRECT_WITHOUT_TARGET, '0);
    if (decoded.branch == BRANCH_RET && return_address_i[0]) begin
      return broken(RULE_TARGET_MISALIGNED, return_address_i);
    end
    if ((indirect || bundle_i.taken) && target_i[0]) begin
      return broken(RULE_TARGET_MISALIGNED, target_i);
    end
    if (action == ACTION_STOP && !bundle_i.open) return broken(RULE_STOP_OUTSIDE_BUNDLE, '0);
    return broken(reduce_i && !kind.reduces ? RULE_REDUCE_KIND : RULE_NONE, '0);
  endfunction

  function automatic step_t verdict();
    if (instruction_i.fetched.rule != RULE_NONE) return broken(instruction_i.fetched.rule, pc_i);
    if (!decoded.known) return broken(RULE_UNKNOWN_INSTRUCTION, word);
    if (system_misplaced()) return broken(RULE_SYSTEM_PLACEMENT, '0);
    if (!decoded.legal) return broken(RULE_RESERVED_FIELD, word);
    if (action == ACTION_UNIMPLEMENTED) return broken(RULE_INSTRUCTION_NOT_IMPLEMENTED, word);
    if (decoded.info.form_class != CLASS_COMMAND) return scalar_verdict();
    if (instruction_i.commits) return commit_verdict();
    return broken(header_rule_i, header_value_i);
  endfunction

  step_t first;

  always_comb first = verdict();
  assign rule_o  = first.rule;
  assign value_o = first.value;

endmodule
