// Commits a vector operation, as pto_serial_commit does the others. It looks the sources up, one a cycle,
// and then checks all the operands side by side, so a bundle takes five cycles and one for each
// source. Only one whose contents or addresses can break a rule waits for them to be examined.
module pto_vector_commit
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
  import pto_vector_commit_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input addr_t memory_last_i,

    // The scalar core. With ready_o the bundle has been issued, or has failed.
    input  logic    valid_i,
    output logic    ready_o,
    output logic    failed_o,
    output fault_t  fault_o,      // from then on, without the PC; until then its rule is RULE_NONE
    input  header_t header_i,
    output gpr_t    gpr_index_o,
    input  word_t   gpr_value_i,

    // The other PEs. Only a GMOV comes here without selecting this one, and then makes no tile.
    input  role_t  role_i,
    output logic   checked_o,
    output shape_t shape_o,

    // The hands
    output naming_t    naming_o,
    input  lookup_t    found_i,
    input  tile_addr_t base_i,
    input  logic       hands_room_i,

    // The scoreboard and the queues
    input  tag_t     tag_i,
    input  logic     room_i,        // for bundle_o
    input  tag_set_t unfinished_i,
    output logic     issue_o,
    output bundle_t  bundle_o,
    output vector_t  vector_o,      // with issue_o, or as a trial with try_o
    output move_t    move_o,

    // The vector unit
    input  logic     unit_idle_i,
    output logic     try_o,
    input  check_result_t check_result_i,

    output logic       tile_read_valid_o,
    input  logic       tile_read_ready_i,
    output tile_addr_t tile_read_address_o,
    input  port_data_t tile_read_data_i,

    output activity_e    activity_o,
    output issue_trace_t trace_o
);

  typedef enum logic [3:0] {
    IDLE,     // reads the header and the first register, and looks up the first source
    READ,     // takes a source and looks up the next; reads the second register
    DERIVE,   // the destinations; checks the header
    MEASURE,  // each operand; records the first destination
    JUDGE,    // records the second
    AWAIT,    // the makers of the sources
    EXAMINE,
    ISSUE,
    FAIL
  } state_e;

  state_e state_q;
  source_index_t index_q;  // of the source that found_i is about
  word_t [1:0] registers_q;
  lookup_t sources_q[VectorSources];
  tag_set_t producers_q;
  tile_addr_t first_base_q;
  fault_t held_q;  // stands unless the examination finds one

  vector_plan_t plan;
  record_t destinations[VectorDestinations];
  shape_t frame;
  claims_t claim;
  logic [1:0] made;  // destinations

  assign claim = role_i.selected ? plan.claim : '0;
  assign made  = role_i.selected ? plan.op.destinations : '0;

  pto_vector_plan u_plan (
      .clk_i,
      .enable_i(state_q == IDLE && valid_i),
      .header_i,
      .plan_o  (plan)
  );

  ///////////
  // Names //
  ///////////

  logic second;  // the destination at hand
  logic settled;  // a source's record, or the second destination's place, has come through its cut

  pto_pipe_wait u_settle (
      .clk_i,
      .changes_i(!(state_q inside {READ, JUDGE}) || settled),
      .settled_o(settled)
  );

  assign second = state_q == JUDGE;
  assign gpr_index_o = header_i.ior_source[state_q==READ?1 : 0];

  always_comb begin
    naming_o = '0;
    if (valid_i) begin
      naming_o.claim = claim;
      naming_o.lookup = state_q == IDLE || (state_q == READ && settled);
      naming_o.selector = header_i.source[state_q==READ?3'(index_q)+1'b1 : '0];
      naming_o.stage = (second ? settled : state_q == MEASURE) && 2'(second) < made;
      naming_o.hand = header_i.destination[2'(second)].hand;
      naming_o.ahead = claim_of(header_i.destination, naming_o.hand, 2'(second));
      naming_o.record = destinations[second];
    end
  end

  ///////////
  // Rules //
  ///////////

  fault_t header_fault, judged, examined;
  source_role_e roles[VectorSources];
  source_findings_t source_findings[VectorSources];
  destination_findings_t destination_findings[VectorDestinations];
  logic yields, examines, examines_contents, sources_written, examination_done, wants_trial;
  span_t span;

  assign roles = '{plan.schema.first, plan.schema.second, plan.schema.third};
  assign sources_written = (producers_q & unfinished_i) == '0;
  assign try_o = wants_trial && unit_idle_i && room_i;

  pto_vector_header_rules u_header_rules (
      .clk_i,
      .enable_i   (state_q == DERIVE),
      .header_i,
      .plan_i     (plan),
      .registers_i(registers_q),
      .fault_o    (header_fault)
  );

  pto_vector_destinations u_destinations (
      .clk_i,
      .header_i,
      .plan_i    (plan),
      .first_i   (sources_q[0].tile),
      .second_i  (sources_q[1].tile),
      .derive_i  (state_q == DERIVE),
      .tiles_o   (destinations),
      .frame_o   (frame),
      .measure_i (state_q == MEASURE),
      .findings_o(destination_findings)
  );

  for (genvar i = 0; i < VectorSources; i++) begin : gen_sources
    pto_vector_source_rules u_rules (
        .clk_i,
        .enable_i   (state_q == MEASURE),
        .header_i,
        .plan_i     (plan),
        .registers_i(registers_q),
        .role_i     (roles[i]),
        .tile_i     (sources_q[i].tile),
        .first_i    (sources_q[0].tile),
        .frame_i    (frame),
        .findings_o (source_findings[i])
    );
  end

  pto_vector_fault_select u_judge (
      .enable_i              (state_q == JUDGE),
      .header_i,
      .plan_i                (plan),
      .frame_i               (frame),
      .sources_i             (sources_q),
      .source_findings_i     (source_findings),
      .destinations_i        (destinations),
      .destination_findings_i(destination_findings),
      .fault_o               (judged),
      .yields_o              (yields)
  );

  pto_vector_content_check u_examiner (
      .clk_i,
      .rst_ni,
      .memory_last_i,
      .header_i,
      .plan_i       (plan),
      .frame_i      (frame),
      .decide_i     (state_q == MEASURE),
      .needed_o     (examines),
      .contents_o   (examines_contents),
      .start_i      (state_q == AWAIT && sources_written),
      .command_i    (vector_o),
      .done_o       (examination_done),
      .fault_o      (examined),
      .span_o       (span),
      .trial_valid_o(wants_trial),
      .trial_ready_i(try_o),
      .check_result_i,
      .tile_read_valid_o,
      .tile_read_ready_i,
      .tile_read_address_o,
      .tile_read_data_i
  );

  //////////////
  // Sequence //
  //////////////

  function automatic fault_t refusal();
    fault_t fault = '0;
    fault.rule  = role_i.refusal;
    fault.value = word_t'(role_i.culprit);
    return fault;
  endfunction

  task automatic fail(fault_t fault);
    fault_o <= fault;
    fault_o.op <= header_i.op;
    state_q <= FAIL;
  endtask

  always_ff @(posedge clk_i) begin
    case (state_q)
      IDLE:
      if (valid_i) begin
        registers_q[0] <= gpr_value_i;
        {index_q, producers_q} <= '0;
        state_q <= READ;
      end

      READ:
      if (settled) begin
        registers_q[1] <= gpr_value_i;
        sources_q[index_q] <= found_i;
        if (plan.op.sources != '0 && found_i.pending) producers_q[found_i.producer] <= 1'b1;
        index_q <= index_q + 1'b1;
        if (3'(index_q) + 1'b1 >= plan.op.sources) state_q <= DERIVE;
      end

      DERIVE: state_q <= MEASURE;

      MEASURE: begin
        first_base_q <= base_i;
        if (header_fault.rule != RULE_NONE) fail(header_fault);
        else state_q <= JUDGE;
      end

      JUDGE:
      if (settled) begin
        held_q <= judged;
        if (judged.rule != RULE_NONE && !(yields && examines_contents)) fail(judged);
        else state_q <= examines ? AWAIT : ISSUE;
      end

      AWAIT: if (sources_written) state_q <= EXAMINE;

      EXAMINE:
      if (examination_done) begin
        if (examined.rule != RULE_NONE) fail(examined);
        else if (held_q.rule != RULE_NONE) fail(held_q);
        else state_q <= ISSUE;
      end

      default:
      if (ready_o) state_q <= IDLE;
      else if (role_i.refusal != RULE_NONE) fail(refusal());
    endcase
    if (!rst_ni) begin
      state_q <= IDLE;
      fault_o.rule <= RULE_NONE;
    end
  end

  ///////////
  // Issue //
  ///////////

  tile_addr_t bases[VectorDestinations];
  logic moves;

  assign bases = '{first_base_q, base_i};
  assign moves = plan.schema.pattern inside {PATTERN_PEER, PATTERN_PREFETCH};

  pto_vector_command_builder u_commands (
      .clk_i,
      .enable_i      (state_q == JUDGE),
      .tag_i,
      .header_i,
      .plan_i        (plan),
      .selected_i    (role_i.selected),
      .registers_i   (registers_q),
      .sources_i     (sources_q),
      .destinations_i(destinations),
      .bases_i       (bases),
      .vector_o,
      .move_o
  );

  assign checked_o = state_q == ISSUE;
  assign shape_o = sources_q[0].tile.shape;
  assign issue_o = checked_o && room_i && hands_room_i;
  assign failed_o = state_q == FAIL;
  assign ready_o = issue_o || failed_o;

  // A scatter counts as a load too, so that it keeps its order against the store engine.
  always_comb begin
    bundle_o = '0;
    if (state_q != IDLE) begin
      bundle_o.engine = moves ? ENGINE_MOVE : ENGINE_VECTOR;
      bundle_o.loads = plan.pattern.loads || plan.pattern.stores;
      bundle_o.stores = plan.pattern.stores;
      bundle_o.ordered = header_i.ordered;
      bundle_o.producers = producers_q;
      bundle_o.span = span;
      bundle_o.cells = cells_claimed(claim);
    end
  end

  always_comb begin
    trace_o = '0;
    if (issue_o) begin
      trace_o.valid = issue_o;
      trace_o.tag = tag_i;
      trace_o.destination_count = made;
      for (int unsigned i = 0; i < VectorDestinations; i++) begin
        trace_o.destination[i] = vector_o.destination[i].base;
      end
    end
  end

  always_comb begin
    if (state_q == IDLE) activity_o = ACTIVITY_IDLE;
    else if (state_q == AWAIT || wants_trial) activity_o = ACTIVITY_DEPENDENCY;
    else if (state_q == ISSUE && !room_i) activity_o = ACTIVITY_SLOT;
    else if (state_q == ISSUE && !hands_room_i) activity_o = ACTIVITY_STORAGE;
    else activity_o = ACTIVITY_RUNNING;
  end

`ifndef SYNTHESIS
  HeaderHolds :
  assert property (@(posedge clk_i) disable iff (!rst_ni) state_q != IDLE |-> valid_i);
`endif

endmodule
