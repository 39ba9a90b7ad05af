// Commits a TLOAD, TSTORE, TMOV or matmul. One state machine checks the header, each source, each
// destination and the memory footprint in turn, so all operands share one copy of each check.
// Architectural state changes only in the last cycle, the issue, and nothing faults after it.
// Faults are therefore precise, however far the engines lag.
module pto_serial_commit
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input addr_t memory_last_i,

    // The scalar core holds the header until result_o.ready.
    input  logic           valid_i,
    input  header_t        header_i,
    input  word_t          gpr_value_i,
    output commit_state_t  state_o,
    output commit_result_t result_o,
    output fault_t         fault_o,      // from state_o.failed on, without the PC

    // The other PEs. For a collective, room_i is the rendezvous's grant, and peer_shape_i gives a
    // PE outside the mask the shape of the Shared destination.
    input pe_role_t role_i,
    input shape_t   peer_shape_i,

    // The hands
    output rename_req_t rename_o,
    input  lookup_t     found_i,
    input  tile_addr_t  base_i,
    input  logic        hands_room_i,

    // The scoreboard and the queues
    input  tag_t      tag_i,
    input  logic      room_i,        // to issue the bundle
    input  tag_set_t  unfinished_i,
    output transfer_t transfer_o,
    output matmul_t   matmul_o,

    input logic       tile_read_ready_i,
    input port_data_t tile_read_data_i
);

  typedef enum logic [3:0] {
    IDLE,         // reads the header and the first register
    REGISTER,     // reads the second
    HEADER,
    LOOKUP,       // of the next operand
    SOURCE,
    WAIT_TILE,    // for the producer of a parameter tile
    SCAN,         // checks its contents
    DESTINATION,
    STORAGE,      // checks for evicted sources and a full Shared pool
    FOOTPRINT,
    ISSUE,
    SKIP,         // every mask is empty
    FAIL
  } state_e;

  state_e state_q;
  commit_plan_t plan;

  // The fault report doubles as working state: the current operand, the last source's name and
  // shape, and the shape last required or derived.
  fault_t work_q;
  operand_set_t todo_q;  // the operands after the current one
  logic [$clog2(MaxSources)-1:0] local_index_q;
  logic [$clog2(MaxSharedBindings)-1:0] shared_index_q;
  logic [$clog2(MaxDestinations+1)-1:0] destination_index_q;

  word_t first_q, second_q;  // the two registers
  tile_ref_t tiles_q[Operands];
  layout_e m_layout_q;
  logic source_whole_q;
  quarters_t quarters_q;
  tag_set_t producers_q, c_producer_q;
  shared_set_t shared_reads_q, shared_writes_q;

  // The first source that the destinations would displace, which is reported after their own rules.
  logic evicts_q;
  operand_e evicted_operand_q;
  tile_name_t evicted_name_q;

  ///////////
  // Names //
  ///////////

  logic is_shared, is_source, pool_room, commits, issue;
  tile_name_t name;
  tile_size_t size;
  lookup_t shared_found, found;
  shape_t made;
  tile_addr_t base;

  assign is_shared = name.shared;
  assign is_source = work_q.operand < OPERAND_DESTINATION;

  pto_commit_plan u_plan (
      .clk_i,
      .enable_i(state_q == IDLE && valid_i),
      .header_i,
      .plan_o  (plan)
  );

  pto_operand_rename u_rename (
      .clk_i,
      .rst_ni,
      .header_i,
      .plan_i             (plan),
      .operand_i          (work_q.operand),
      .local_index_i      (local_index_q),
      .shared_index_i     (shared_index_q),
      .destination_index_i(destination_index_q),
      .name_o             (name),
      .size_o             (size),
      .lookup_i           (state_q == LOOKUP),
      .found_o            (found),
      .shared_found_o     (shared_found),
      .stage_i            (state_q == DESTINATION),
      .commit_i           (commits),
      .shape_i            (role_i.selected ? made : peer_shape_i),
      .source_whole_i     (source_whole_q),
      .base_o             (base),
      .pool_room_o        (pool_room),
      .rename_o,
      .found_i,
      .base_i
  );

  ///////////
  // Rules //
  ///////////

  fault_t header_fault_d, header_fault;
  rule_e source_rule_d, source_rule, destination_rule_d, destination_rule, footprint_rule;
  shape_t required, made_d;
  word_t destination_value, illegal_word, footprint_address;
  logic tile_written, scan_done, scan_illegal, storage_fits, transfers, footprint_done;
  span_t span;

  assign tile_written = !(found_i.pending && unfinished_i[found_i.producer]);
  assign storage_fits = !evicts_q && (pool_room || !role_i.selected);
  assign transfers = role_i.selected && plan.engine inside {ENGINE_LOAD, ENGINE_STORE};

  pto_header_rules u_header_rules (
      .clk_i,
      .enable_i    (state_q == HEADER),
      .header_i,
      .plan_i      (plan),
      .quant_word_i(first_q),
      .slope_word_i(second_q),
      .fault_o     (header_fault_d)
  );

  pto_source_rules u_source_rules (
      .clk_i,
      .enable_i  (state_q == SOURCE),
      .header_i,
      .plan_i    (plan),
      .operand_i (work_q.operand),
      .found_i   (found),
      .a_layout_i(m_layout_q),
      .rule_o    (source_rule_d),
      .wanted_o  (required)
  );

  pto_parameter_scan u_parameter_scan (
      .clk_i,
      .rst_ni,
      .start_i    (state_q == WAIT_TILE && tile_written),
      .base_i     (found_i.tile.base),
      .count_i    (plan.n),
      .slopes_i   (work_q.operand == OPERAND_SLOPE),
      .prequant_i (header_i.fpatr.prequant),
      .done_o     (scan_done),
      .illegal_o  (scan_illegal),
      .word_o     (illegal_word),
      .tile_read_o(state_o.tile_read),
      .tile_read_ready_i,
      .tile_read_data_i
  );

  pto_destination_rules u_destination_rules (
      .clk_i,
      .header_i,
      .plan_i    (plan),
      .operand_i (work_q.operand),
      .size_i    (size),
      .d_layout_i(m_layout_q),
      .source_i  (work_q.found),
      .derive_i  (state_q == LOOKUP && !is_source),
      .check_i   (state_q == DESTINATION),
      .existing_i(shared_found),
      .rule_o    (destination_rule_d),
      .value_o   (destination_value),
      .shape_o   (made_d)
  );

  pto_pipe_reg #(
      .value_t(fault_t)
  ) u_header_reg (
      .clk_i,
      .value_i(header_fault_d),
      .value_o(header_fault)
  );

  pto_pipe_reg #(
      .value_t(logic [2*$bits(rule_e)+$bits(shape_t)-1:0])
  ) u_rules_reg (
      .clk_i,
      .value_i({source_rule_d, destination_rule_d, made_d}),
      .value_o({source_rule, destination_rule, made})
  );

  // A source has the longest path: its record, `found`, two registers in its rules, and
  // u_rules_reg. WaitCoversEveryStage checks the count.
  logic checking, settled;

  assign checking = state_q inside {REGISTER, HEADER, SOURCE, DESTINATION};

  pto_pipe_wait #(
      .Stages(5)
  ) u_wait (
      .clk_i,
      .changes_i(!checking || settled),
      .settled_o(settled)
  );

  pto_footprint u_footprint (
      .clk_i,
      .rst_ni,
      .memory_last_i,
      .start_i   (state_q == STORAGE && storage_fits && transfers),
      .base_i    (first_q),
      .stride_i  (second_q),
      .shape_i   (work_q.wanted),
      .quarters_i(quarters_q),
      .done_o    (footprint_done),
      .rule_o    (footprint_rule),
      .address_o (footprint_address),
      .span_o    (span)
  );

  //////////////
  // Sequence //
  //////////////

  assign state_o.gpr_index = header_i.ior_source[state_q==REGISTER&&!plan.slope_first?1 : 0];

  task automatic fail(rule_e rule, word_t value);
    work_q.rule <= rule;
    work_q.value <= value;
    state_q <= FAIL;
  endtask

  task automatic next_operand(operand_set_t todo);
    for (int i = Operands - 1; i >= 0; i--) if (todo[i]) work_q.operand <= operand_e'(i);
    todo_q  <= todo & (todo - 1'b1);
    state_q <= todo != '0 ? LOOKUP : STORAGE;
  endtask

  task automatic take_source();
    automatic tag_set_t producer = tag_set_t'(found.pending) << found.producer;
    tiles_q[work_q.operand] <= ref_of(found.tile.shape, found.tile.base);
    source_whole_q <= found.tile.whole;
    if (work_q.operand inside {OPERAND_A, OPERAND_C}) m_layout_q <= found.tile.shape.layout;
    if (work_q.operand == OPERAND_C) c_producer_q <= producer;
    else producers_q <= producers_q | producer;
    if (is_shared) begin
      shared_reads_q <= shared_reads_q | shared_set_of(name.id);
      shared_index_q <= shared_index_q + 1'b1;
    end else if (work_q.operand != OPERAND_C) begin
      local_index_q <= local_index_q + 1'b1;
    end
    if (found.would_be_evicted && !evicts_q) begin
      evicts_q <= 1'b1;
      evicted_operand_q <= work_q.operand;
      evicted_name_q <= work_q.name;
    end
  endtask

  // Without a B.IOR, rows are densely packed. The type is BSTART's, even if the tile has another.
  function automatic word_t dense_stride();
    dim_t columns = header_i.dim[2] != '0 ? header_i.dim[2] : work_q.wanted.pitch;
    if (plan.path == PATH_CONVERSION) columns = work_q.wanted.columns;
    return word_t'(dense_bytes(addr_t'(columns), header_i.data_type));
  endfunction

  // A PE writes or stores its own quarter of a Shared tile, but copies all that the mask selects.
  function automatic pe_mask_t quarters_moved();
    if (plan.path != PATH_SHARED) return AllPes;
    return plan.engine == ENGINE_MOVE && plan.shared[OPERAND_SOURCE] ? plan.mask
                                                                     : plan.mask & role_i.own;
  endfunction

  always_ff @(posedge clk_i) begin
    case (state_q)
      IDLE:
      if (valid_i) begin
        first_q <= gpr_value_i;
        state_q <= REGISTER;
      end

      REGISTER:
      if (settled) begin
        second_q <= gpr_value_i;
        local_index_q <= $bits(local_index_q)'(plan.sources[OPERAND_C]);
        {shared_index_q, destination_index_q, evicts_q} <= '0;
        {producers_q, c_producer_q, shared_reads_q, shared_writes_q} <= '0;
        state_q <= HEADER;
      end

      HEADER:
      if (settled) begin
        work_q <= header_fault;
        work_q.op <= header_i.op;
        if (header_fault.rule != RULE_NONE) state_q <= FAIL;
        else if (plan.path == PATH_NOTHING) state_q <= SKIP;
        else next_operand(role_i.selected ? plan.sources | plan.destinations : plan.shared);
      end

      LOOKUP: begin
        if (is_shared || is_source) work_q.name <= name;
        state_q <= is_source ? SOURCE : DESTINATION;
      end

      SOURCE:
      if (settled) begin
        work_q.found  <= found.tile.shape;
        work_q.wanted <= required;
        take_source();
        if (source_rule != RULE_NONE) fail(source_rule, word_t'(HandBytes));
        else if (work_q.operand inside {OPERAND_QUANT, OPERAND_SLOPE}) state_q <= WAIT_TILE;
        else next_operand(todo_q);
      end

      WAIT_TILE: if (tile_written) state_q <= SCAN;

      SCAN:
      if (scan_done) begin
        if (!scan_illegal) next_operand(todo_q);
        else if (work_q.operand == OPERAND_QUANT) fail(RULE_SOURCE_QUANT_WORD, illegal_word);
        else fail(RULE_SOURCE_SLOPE_WORD, illegal_word);
      end

      DESTINATION:
      if (settled) begin
        work_q.wanted <= made;
        tiles_q[work_q.operand] <= ref_of(made, base);
        destination_index_q <= destination_index_q + 1'b1;
        if (is_shared) begin
          work_q.found <= shared_found.tile.shape;
          shared_writes_q <= shared_set_of(name.id);
        end
        if (destination_rule == RULE_SOURCE_CUBE) work_q.operand <= OPERAND_SOURCE;
        if (destination_rule == RULE_NONE || !role_i.selected) next_operand(todo_q);
        else fail(destination_rule, destination_value);
      end

      STORAGE: begin
        quarters_q <= quarters_of(work_q.wanted, quarters_moved());
        if (transfers && !header_i.has_ior) second_q <= dense_stride();
        if (storage_fits) begin
          state_q <= transfers ? FOOTPRINT : ISSUE;
        end else if (evicts_q) begin
          work_q.operand <= evicted_operand_q;
          work_q.name <= evicted_name_q;
          fail(RULE_SOURCE_DISPLACED_BY_RESULT, word_t'(HandBytes));
        end else begin
          fail(RULE_SHARED_POOL_FULL, word_t'(SharedBytes));
        end
      end

      FOOTPRINT:
      if (footprint_done) begin
        if (footprint_rule != RULE_NONE) fail(footprint_rule, footprint_address);
        else state_q <= ISSUE;
      end

      default:
      if (result_o.ready) state_q <= IDLE;
      else if (role_i.fault_rule != RULE_NONE) fail(role_i.fault_rule, word_t'(role_i.fault_pe));
    endcase
    if (!rst_ni) state_q <= IDLE;
  end

  ///////////
  // Issue //
  ///////////

  pto_pipe_valid u_issue_reg (
      .clk_i,
      .rst_ni,
      .valid_i(state_o.checked && room_i && (hands_room_i || !role_i.selected)),
      .valid_o(commits),
      .taken_i(commits)
  );

  assign state_o.checked = state_q == ISSUE;
  assign state_o.shape = work_q.wanted;
  assign issue = commits && role_i.selected;
  assign result_o.issue = issue;
  assign state_o.failed = state_q == FAIL;
  assign result_o.ready = commits || state_o.failed || state_q == SKIP;
  assign fault_o = work_q;

  always_comb begin
    state_o.bundle.engine = plan.engine;
    {state_o.bundle.producers, state_o.bundle.c_producer} = {producers_q, c_producer_q};
    {state_o.bundle.shared_reads, state_o.bundle.shared_writes} = {shared_reads_q, shared_writes_q};
    state_o.bundle.loads = plan.engine == ENGINE_LOAD;
    state_o.bundle.stores = plan.engine == ENGINE_STORE;
    state_o.bundle.ordered = header_i.ordered;
    state_o.bundle.span = span;
    state_o.bundle.cells = cells_claimed(plan.claim);
  end

  pto_command_builder u_commands (
      .enable_i  (issue),
      .tag_i,
      .header_i,
      .plan_i    (plan),
      .tiles_i   (tiles_q),
      .first_i   (first_q),
      .second_i  (second_q),
      .shape_i   (work_q.wanted),
      .quarters_i(quarters_q),
      .transfer_o,
      .move_o    (result_o.move),
      .matmul_o,
      .trace_o   (result_o.trace)
  );

  always_comb begin
    if (state_q == IDLE) result_o.activity = ACTIVITY_IDLE;
    else if (state_q == WAIT_TILE) result_o.activity = ACTIVITY_DEPENDENCY;
    else if (state_q == ISSUE && !room_i) result_o.activity = ACTIVITY_SLOT;
    else if (state_q == ISSUE && !hands_room_i) result_o.activity = ACTIVITY_STORAGE;
    else result_o.activity = ACTIVITY_RUNNING;
  end

`ifndef SYNTHESIS
  HeaderHolds :
  assert property (@(posedge clk_i) disable iff (!rst_ni) state_q != IDLE |-> valid_i);

  if (CutPaths) begin : gen_wait_check
    // verilog_format: off
    WaitCoversEveryStage :
    assert property (@(posedge clk_i) disable iff (!rst_ni) checking && settled |->
        {header_fault_d, source_rule_d, destination_rule_d} ==
        {header_fault, source_rule, destination_rule} &&
        $stable({found.tile, gpr_value_i, made_d}));
    // verilog_format: on
  end
`endif

endmodule
