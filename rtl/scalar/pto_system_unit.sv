// Executes the multi-cycle SYS forms: system register accesses, LSRGET, ASSERT, fences and hints.
//
// Tile bundles also raise the status flags in CORE_STATE. So an access to that register waits until
// none is in flight (drained_i), as a fence does.
module pto_system_unit
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_form_pkg::*;
  import pto_pkg::*;
  import pto_scalar_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic         run_i,
    input  instruction_t instruction_i,
    input  word_t        left_i,
    input  logic         left_is_zero_i,
    output scalar_step_t step_o,

    input pe_id_t thread_id_i,
    input word_t  cycle_i,
    input logic   drained_i,

    // The open bundle, and the instruction at pc_i being executed.
    input bundle_state_t bundle_i,
    input word_t         target_i,
    input word_t         pc_i,
    input logic          execute_i,

    input  numeric_flags_t flags_i,
    output flags_update_t  flags_o,
    output rounding_e      rounding_o,
    output logic           fenced_o,    // a fence completes
    output logic           refetch_o    // invalidate the instruction cache
);

  localparam bit HasRegisters = SystemRegisters != 0;

  // The fields of CORE_STATE that mean something here, and the bit of a FENCE.D's sets that stands
  // for instruction fetches.
  localparam int unsigned FlagsBit = 32;
  localparam int unsigned FlagBits = $bits(numeric_flags_t);
  localparam int unsigned RoundingBit = FlagsBit + FlagBits, RoundingBits = $bits(rounding_e);
  localparam int unsigned FetchBit = 3;

  decoded_t decoded;
  action_e action;
  readable_ssr_e address;
  logic ready_q, acts, accesses, sets;

  assign decoded = instruction_i.decoded;
  assign action = decoded.info.action;
  assign address = readable_ssr_e'(decoded.imm);
  assign accesses = action inside {ACTION_READ_SYSTEM, ACTION_WRITE_SYSTEM};
  assign acts = run_i && ready_q;
  assign sets = HasRegisters && action == ACTION_WRITE_SYSTEM && step_o.done;

  always_ff @(posedge clk_i) begin
    ready_q <= run_i && (drained_i ||
        !(action == ACTION_FENCE || (HasRegisters && accesses && address == SSR_CORE_STATE)));
  end

  ///////////////
  // Registers //
  ///////////////

  word_t thread_pointer_q, global_pointer_q, core_state_q, features_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      thread_pointer_q <= '0;
      global_pointer_q <= '0;
      core_state_q <= '0;
      features_q <= '0;
    end else if (sets) begin
      case (address)
        SSR_THREAD_PTR: thread_pointer_q <= left_i;
        SSR_GLOBAL_PTR: global_pointer_q <= left_i;
        SSR_CORE_STATE: core_state_q <= left_i;
        default: features_q <= left_i;
      endcase
    end
  end

  always_comb begin
    flags_o = '0;
    if (sets && address == SSR_CORE_STATE) begin
      flags_o = '{clear: 1'b1, raised: left_i[FlagsBit+:FlagBits]};
    end
  end

  always_comb begin
    case (core_state_q[RoundingBit+:RoundingBits])
      3'd1: rounding_o = ROUND_RTM;
      3'd2: rounding_o = ROUND_RTP;
      3'd3: rounding_o = ROUND_RTZ;
      default: rounding_o = ROUND_RNE;
    endcase
  end

  function automatic scalar_step_t register_step();
    readable_ssr_info_t info = readable_ssr_info(address);
    logic in_reach = decoded.imm >> $bits(address) == '0;
    logic writing = action == ACTION_WRITE_SYSTEM;
    word_t value = address == SSR_THREAD_ID ? word_t'(thread_id_i) : cycle_i;
    if (in_reach && info.basic && !writing) return writes(decoded.dst, value, 1'b1);
    if (!HasRegisters) return faults(RULE_SYSTEM_REGISTERS_LEFT_OUT, '0);

    if (!in_reach || !info.exists) begin
      return faults(RULE_SYSTEM_REGISTER_NOT_IMPLEMENTED, word_t'(decoded.imm));
    end
    if (writing && !info.writable) return faults(RULE_SYSTEM_REGISTER_READ_ONLY, word_t'(address));
    case (address)
      SSR_THREAD_PTR: value = thread_pointer_q;
      SSR_GLOBAL_PTR: value = global_pointer_q;
      SSR_CORE_FEATURE_ENABLE: value = features_q;
      SSR_CORE_STATE: begin
        value = core_state_q;
        value[FlagsBit+:FlagBits] = flags_i;
      end
      default: value = word_t'(info.fixed);
    endcase
    return writes(decoded.dst, value, 1'b1);
  endfunction

  /////////////////////
  // The open bundle //
  /////////////////////

  typedef struct packed {
    logic reduce;
    logic is_far;
    logic releases;
    logic acquires;
    logic atomic;
  } attributes_t;

  addr_t start_q;
  branch_e branch_q;
  attributes_t attributes_q;

  always_ff @(posedge clk_i) begin
    if (execute_i && action inside {ACTION_START, ACTION_TRACE}) begin
      start_q <= addr_t'(pc_i);
      branch_q <= branch_e'(decoded.branch);
      attributes_q <= '0;
    end else if (execute_i && action == ACTION_CONTROL_ATTRIBUTES) begin
      attributes_q <= '{
          reduce: field_reduce(instruction_i.fetched.word),
          is_far: place_catr_far(instruction_i.fetched.word),
          releases: place_catr_rl(instruction_i.fetched.word),
          acquires: place_catr_aq(instruction_i.fetched.word),
          atomic: field_atomic(instruction_i.fetched.word)
      };
    end
  end

  // In the control word, falling through counts as a transfer that is taken.
  function automatic scalar_step_t bundle_step();
    bundle_kind_info_t kind = bundle_kind_info(bundle_i.kind);
    branch_info_t branch = branch_info(branch_q);
    word_t index = word_t'(decoded.imm);
    word_t control = word_t'({
      attributes_q,
      kind.targets && (bundle_i.taken || branch_q == BRANCH_FALL),
      kind.targets ? branch.shown : '0,
      kind.shown
    });
    if (!HasRegisters) return faults(RULE_SYSTEM_REGISTERS_LEFT_OUT, '0);
    if (bundle_i.open) begin
      if (index == word_t'(BUNDLE_WORD_START)) return writes(decoded.dst, word_t'(start_q), 1'b1);
      if (index == word_t'(BUNDLE_WORD_CONTROL)) return writes(decoded.dst, control, 1'b1);
      if (index == word_t'(BUNDLE_WORD_TARGET) && kind.targets) begin
        return writes(decoded.dst, target_i, 1'b1);
      end
    end
    return faults(RULE_BUNDLE_WORD_MISSING, index);
  endfunction

  //////////////
  // The step //
  //////////////

  function automatic logic orders_fetches(word_t word);
    return 1'((field_predecessor(word) | field_successor(word)) >> FetchBit);
  endfunction

  always_comb begin
    step_o = '0;
    fenced_o = 1'b0;
    refetch_o = 1'b0;
    if (acts) begin
      if (accesses) step_o = register_step();
      else if (action == ACTION_READ_BUNDLE) step_o = bundle_step();
      else if (action == ACTION_ASSERT && left_is_zero_i) step_o = faults(RULE_ASSERTION, '0);
      else step_o.done = 1'b1;
      fenced_o  = action == ACTION_FENCE;
      refetch_o = decoded.info.refetch || (fenced_o && orders_fetches(instruction_i.fetched.word));
    end
  end

`ifndef SYNTHESIS
  assert property (@(posedge clk_i) disable iff (!rst_ni) fenced_o || flags_o.clear |-> drained_i);
`endif

endmodule
