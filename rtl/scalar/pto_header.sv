// Collects the header instructions of the open bundle into its descriptor, header_o, and checks the
// rules that apply to each of them alone. Rules on the whole header are checked at the commit.
module pto_header
  import pto_isa_pkg::*;
  import pto_form_pkg::*;
  import pto_pkg::*;
  import pto_scalar_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // rule_o is the rule that the instruction would violate, if it is a header instruction.
    input  instruction_t  instruction_i,
    input  bundle_state_t bundle_i,
    output rule_e         rule_o,

    // A BSTART may close one bundle and be executed in the same cycle.
    input logic close_i,
    input logic execute_i,
    input dim_t dim_i,

    output header_t header_o,
    output logic    trap_o,   // B.CATR asks for a trap after the commit
    output logic    reduce_o  // B.CATR has DR
);

  localparam int unsigned MaxTileBindings = 16;

  decoded_t decoded;
  action_e action;
  word_t word;
  pe_mask_t mask;
  logic has_catr_q, has_hint_q, takes_fpatr_q;
  logic opens, in_header, binds_nothing, mask_differs_from_local;

  assign decoded = instruction_i.decoded;
  assign action = decoded.info.action;
  assign word = instruction_i.fetched.word;
  assign mask = field_mask(word);
  assign opens = execute_i && action inside {ACTION_START, ACTION_TRACE};
  assign in_header = bundle_i.open && !bundle_i.in_body;
  assign binds_nothing = action inside {ACTION_BIND_TILES, ACTION_BIND_SHARED} && mask == '0;
  assign mask_differs_from_local = header_o.iot_count != '0 && mask != header_o.local_mask;

  function automatic datr_t datr();
    datr_t fields = '{
        data_type: data_type_e'(decoded.data_type),
        layout: layout_code_e'(field_layout(word)),
        pad: pad_e'(field_pad(word)),
        comparison: comparison_e'(field_comparison(word)),
        rounding: rounding_e'(field_rounding(word)),
        saturate: field_saturate(word),
        canonicalize: field_canonicalize(word)
    };
    return fields;
  endfunction

  function automatic fpatr_t fpatr();
    fpatr_t fields = '{
        prequant: prequant_e'(field_pre_quant(word)),
        relu: relu_e'(field_relu(word)),
        group_size: group_size_e'(field_group_size(word)),
        row_max: field_row_max(word),
        group_max: field_group_max(word),
        row_max_init: field_row_max_init(word),
        max_abs: field_max_abs(word),
        trans_a: field_trans_a(word),
        trans_b: field_trans_b(word)
    };
    return fields;
  endfunction

  ////////////
  // Checks //
  ////////////

  function automatic rule_e fpatr_rule();
    fpatr_t given = fpatr();
    if (header_o.has_fpatr) return RULE_HEADER_REPEATED;
    if (!takes_fpatr_q) return RULE_FPATR_OPERATION;
    if (header_o.has_ior || header_o.iot_count != '0 || header_o.shared_count != '0) begin
      return RULE_FPATR_LATE;
    end
    if (given.row_max_init && !given.row_max) return RULE_FPATR_ROW_MAX_INIT;
    if (given.group_max != (given.group_size != GROUP_NONE)) return RULE_FPATR_GROUP_SIZE;
    if (given.max_abs && !given.row_max && !given.group_max) return RULE_FPATR_MAX_ABS;
    return RULE_NONE;
  endfunction

  function automatic rule_e iot_rule();
    logic to_shared = header_o.variant inside {VARIANT_L2S_INSERT, VARIANT_L2S_PUBLISH};
    if (header_o.iot_last) return RULE_IOT_AFTER_LAST;
    if (mask_differs_from_local) return RULE_BINDING_MASK;
    if (to_shared && decoded.size != '0) return RULE_IOT_LOCAL_DESTINATION;
    return 32'(header_o.iot_count) == MaxTileBindings ? RULE_IOT_COUNT : RULE_NONE;
  endfunction

  function automatic rule_e ios_rule();
    logic repeated = 1'b0;
    for (int unsigned i = 0; i < MaxSharedBindings; i++) begin
      repeated |= i < header_o.shared_count && header_o.shared[i].id == field_shared_id(word);
    end
    if (mask_differs_from_local) return RULE_BINDING_MASK;
    if (header_o.shared_count != '0 && mask != header_o.shared_mask) return RULE_BINDING_MASK;
    if (repeated) return RULE_IOS_REPEATED;
    return 32'(header_o.shared_count) == MaxSharedBindings ? RULE_IOS_COUNT : RULE_NONE;
  endfunction

  function automatic rule_e once(logic given);
    return given ? RULE_HEADER_REPEATED : RULE_NONE;
  endfunction

  function automatic rule_e first_rule();
    if (binds_nothing) return RULE_NONE;
    if (!bundle_i.open) return RULE_HEADER_OUTSIDE_BUNDLE;
    if (bundle_i.in_body) return RULE_HEADER_IN_BODY;
    case (action)
      ACTION_CONTROL_ATTRIBUTES: return once(has_catr_q);
      ACTION_DATA_ATTRIBUTES: return once(header_o.has_datr);
      ACTION_BIND_REGISTERS: return once(header_o.has_ior);
      ACTION_HINT: return once(has_hint_q);
      ACTION_DIMENSION: return header_o.has_dim[decoded.dim] ? RULE_DIMENSION_REPEATED : RULE_NONE;
      ACTION_POST_ATTRIBUTES: return fpatr_rule();
      ACTION_BIND_TILES: return iot_rule();
      ACTION_BIND_SHARED: return ios_rule();
      default: return RULE_NONE;
    endcase
  endfunction

  always_comb rule_o = first_rule();

  ///////////////
  // Gathering //
  ///////////////

  function automatic header_t with_tiles(header_t header);
    header_t result = header;
    for (int unsigned i = 0; i < MaxSources; i++) begin
      if (decoded.sources >= 1 && 32'(header.source_count) == i) begin
        result.source[i] = field_tile0(word);
      end
      if (decoded.sources == 2 && 32'(header.source_count) + 1 == i) begin
        result.source[i] = field_tile1(word);
      end
    end
    for (int unsigned i = 0; i < MaxDestinations; i++) begin
      if (decoded.size != '0 && 32'(header.destination_count) == i) begin
        result.destination[i] = '{hand: hand_e'(field_hand(word)), size: decoded.size};
      end
    end
    if (header.iot_count == '0) begin
      result.iot_opens_with_pair = decoded.sources == 2 && decoded.size == '0;
    end
    result.source_count += $bits(result.source_count)'(decoded.sources);
    result.destination_count += $bits(result.destination_count)'(decoded.size != '0);
    result.iot_count += 1'b1;
    result.iot_last   = field_last(word);
    result.local_mask = mask;
    return result;
  endfunction

  function automatic header_t with_shared(header_t header);
    header_t result = header;
    for (int unsigned i = 0; i < MaxSharedBindings; i++) begin
      if (32'(header.shared_count) == i) begin
        result.shared[i] = '{id: field_shared_id(word), size: decoded.size};
      end
    end
    result.shared_count += 1'b1;
    result.shared_mask = mask;
    return result;
  endfunction

  function automatic header_t with_instruction(header_t header);
    header_t result = header;
    case (action)
      ACTION_DATA_ATTRIBUTES: begin
        result.has_datr = 1'b1;
        result.datr = datr();
      end
      ACTION_POST_ATTRIBUTES: begin
        result.has_fpatr = 1'b1;
        result.fpatr = fpatr();
      end
      ACTION_DIMENSION: begin
        for (int unsigned i = 0; i < $bits(header.has_dim); i++) begin
          if (32'(decoded.dim) == i) begin
            result.has_dim[i] = 1'b1;
            result.dim[i] = dim_i;
          end
        end
      end
      ACTION_BIND_REGISTERS: begin
        result.has_ior = 1'b1;
        result.ior_source = {decoded.third, decoded.right, decoded.left};
        result.ior_destination = decoded.dst;
      end
      ACTION_BIND_TILES: result = with_tiles(header);
      ACTION_BIND_SHARED: result = with_shared(header);
      default: ;
    endcase
    return result;
  endfunction

  function automatic header_t fresh();
    header_t result = '0;
    result.datr.data_type = TYPE_NONE;
    if (rst_ni && opens) begin
      result.op = operation_of(decoded.info, word);
      result.variant = decoded.info.variant;
      result.data_type = data_type_e'(decoded.data_type);
    end
    return result;
  endfunction

  always_ff @(posedge clk_i) begin
    if (!rst_ni || close_i || opens) begin
      header_o <= fresh();
      has_catr_q <= 1'b0;
      trap_o <= 1'b0;
      reduce_o <= 1'b0;
      has_hint_q <= action == ACTION_TRACE;
      takes_fpatr_q <= action == ACTION_TRACE || decoded.info.kind == BUNDLE_MATRIX;
    end else if (execute_i && in_header) begin
      if (binds_nothing) header_o.zero_mask <= 1'b1;
      else header_o <= with_instruction(header_o);
      if (action == ACTION_HINT) has_hint_q <= 1'b1;
      if (action == ACTION_CONTROL_ATTRIBUTES) begin
        has_catr_q <= 1'b1;
        header_o.ordered <= place_catr_aq(word) || place_catr_rl(word);
        header_o.atomic <= field_atomic(word);
        trap_o <= field_trap(word);
        reduce_o <= field_reduce(word);
      end
    end
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) disable iff (!rst_ni) header_o.op != OP_NONE |-> bundle_i.open);
`endif

endmodule
