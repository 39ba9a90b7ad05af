// Gives each tile bundle to the commit that knows its rules, pto_serial_commit or pto_vector_commit, and
// holds the hands, which the two have in common. Only one of them works at a time.
module pto_commit_unit
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
  import pto_peers_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input addr_t  memory_last_i,
    input pe_id_t thread_id_i,

    // The scalar core. With ready_o the bundle has been issued, has failed, or is not for this PE.
    input  logic    valid_i,
    output logic    ready_o,
    output logic    failed_o,
    output fault_t  fault_o,      // from then on; without the PC
    input  header_t header_i,
    output gpr_t    gpr_index_o,
    input  word_t   gpr_value_i,

    // The scoreboard and the queues
    input  tag_t                 tag_i,
    input  logic                 room_i,        // for bundle_o
    input  tag_set_t             unfinished_i,
    input  logic                 retire_i,
    input  cells_t   [Hands-1:0] retired_i,
    output logic                 issue_o,
    output bundle_t              bundle_o,
    output transfer_t            transfer_o,
    output move_t                move_o,
    output matmul_t              matmul_o,
    output vector_t              vector_o,

    // The other PEs
    input  logic     meeting_room_i,
    output arrival_t arrival_o,
    input  meeting_t meeting_i,

    // Trials on the vector unit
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

  logic is_vector, hands_room;
  lookup_t found;
  tile_addr_t base;
  naming_t naming;

  always_comb begin
    is_vector = 1'b0;
    if (HasVector && VectorOps[header_i.op]) is_vector = path_of(header_i) == PATH_VECTOR;
  end

  pto_hands u_hands (
      .clk_i,
      .rst_ni,
      .claim_i   (naming.claim),
      .room_o    (hands_room),
      .lookup_i  (naming.lookup),
      .selector_i(naming.selector),
      .found_o   (found),
      .stage_i   (naming.stage),
      .hand_i    (naming.hand),
      .ahead_i   (naming.ahead),
      .record_i  (naming.record),
      .tag_i,
      .base_o    (base),
      .publish_i (issue_o),
      .retire_i,
      .retired_i
  );

  // TSTORE sees a predicate as a U8 tile of the same shape, if its bits fill every byte of that.
  function automatic logic bits_fill_bytes(shape_t shape, int unsigned count_log2);
    dim_t bytes = ((shape.rows - 1'b1) << log2(shape.pitch)) + shape.columns;
    return 8 * 32'(bytes) <= 32'(1) << count_log2;
  endfunction

  lookup_t seen;

  always_comb begin
    seen = found;
    if (is_predicate(found.tile.shape) && header_i.op == OP_TSTORE) begin
      if (bits_fill_bytes(found.tile.shape, 32'(found.tile.predicate_log2)) &&
          path_of(header_i) == PATH_LOCAL) begin
        seen.tile.shape.data_type = TYPE_U8;
      end
    end
  end

  // Each of these is driven by pto_serial_commit, and with the prefix by pto_vector_commit.
  logic checked, ready, failed, issue, read_valid;
  logic vector_checked, vector_ready, vector_failed, vector_issue, vector_read_valid;
  shape_t shape, vector_shape;
  gpr_t gpr_index, vector_gpr_index;
  fault_t fault, vector_fault;
  naming_t names, vector_names;
  bundle_t bundle, vector_bundle;
  move_t move, vector_move;
  tile_addr_t read_address, vector_read_address;
  activity_e activity, vector_activity;
  issue_trace_t trace, vector_trace;

  role_t role;
  logic excused, waits, room;

  pto_pe_select u_attendance (
      .thread_id_i,
      .header_i,
      .role_o   (role),
      .excused_o(excused),
      .checked_i(checked || vector_checked),
      .shape_i  (is_vector ? vector_shape : shape),
      .room_i   (room_i && hands_room),
      .meeting_room_i,
      .waits_o  (waits),
      .arrival_o,
      .meeting_i
  );

  assign room = role.collective ? meeting_i.held : room_i;

  pto_serial_commit u_commit (
      .clk_i,
      .rst_ni,
      .memory_last_i,
      .valid_i            (valid_i && !excused && !is_vector),
      .ready_o            (ready),
      .failed_o           (failed),
      .fault_o            (fault),
      .header_i,
      .gpr_index_o        (gpr_index),
      .gpr_value_i,
      .role_i             (role),
      .checked_o          (checked),
      .shape_o            (shape),
      .met_shape_i        (meeting_i.shape),
      .naming_o           (names),
      .found_i            (seen),
      .base_i             (base),
      .hands_room_i       (hands_room),
      .tag_i,
      .room_i             (room),
      .unfinished_i,
      .issue_o            (issue),
      .bundle_o           (bundle),
      .transfer_o,
      .move_o             (move),
      .matmul_o,
      .tile_read_valid_o  (read_valid),
      .tile_read_ready_i,
      .tile_read_address_o(read_address),
      .tile_read_data_i,
      .activity_o         (activity),
      .trace_o            (trace)
  );

  if (HasVector) begin : gen_vector
    pto_vector_commit u_vector_commit (
        .clk_i,
        .rst_ni,
        .memory_last_i,
        .valid_i            (valid_i && !excused && is_vector),
        .ready_o            (vector_ready),
        .failed_o           (vector_failed),
        .fault_o            (vector_fault),
        .header_i,
        .gpr_index_o        (vector_gpr_index),
        .gpr_value_i,
        .role_i             (role),
        .checked_o          (vector_checked),
        .shape_o            (vector_shape),
        .naming_o           (vector_names),
        .found_i            (found),
        .base_i             (base),
        .hands_room_i       (hands_room),
        .tag_i,
        .room_i             (room),
        .unfinished_i,
        .issue_o            (vector_issue),
        .bundle_o           (vector_bundle),
        .vector_o,
        .move_o             (vector_move),
        .unit_idle_i,
        .try_o,
        .check_result_i,
        .tile_read_valid_o  (vector_read_valid),
        .tile_read_ready_i,
        .tile_read_address_o(vector_read_address),
        .tile_read_data_i,
        .activity_o         (vector_activity),
        .trace_o            (vector_trace)
    );
  end else begin : gen_no_vector
    logic unused;
    assign unused = ^{unit_idle_i, check_result_i};
    assign {vector_ready, vector_failed, vector_issue, vector_read_valid, try_o} = '0;
    assign {vector_gpr_index, vector_read_address, vector_trace} = '0;
    assign {vector_checked, vector_shape} = '0;
    assign vector_fault = '0;
    assign vector_names = '0;
    assign vector_bundle = '0;
    assign vector_move = '0;
    assign vector_o = '0;
    assign vector_activity = ACTIVITY_IDLE;
  end

  assign ready_o = ready || vector_ready || (valid_i && excused);
  assign failed_o = failed || vector_failed;
  assign issue_o = issue || vector_issue;
  assign tile_read_valid_o = read_valid || vector_read_valid;
  assign fault_o = vector_fault.rule != RULE_NONE ? vector_fault : fault;
  assign gpr_index_o = is_vector ? vector_gpr_index : gpr_index;
  assign naming = is_vector ? vector_names : names;
  assign bundle_o = is_vector ? vector_bundle : bundle;
  assign move_o = is_vector ? vector_move : move;
  assign tile_read_address_o = is_vector ? vector_read_address : read_address;
  assign activity_o = waits ? ACTIVITY_RENDEZVOUS : is_vector ? vector_activity : activity;
  assign trace_o = is_vector ? vector_trace : trace;

`ifndef SYNTHESIS
  pto_hands_checker u_hands_checker (
      .clk_i,
      .rst_ni,
      .naming_i (naming),
      .base_i   (base),
      .publish_i(issue_o),
      .retire_i,
      .retired_i
  );
`endif

endmodule
