// The descriptor unit: checks, renames and issues tile bundles. It takes them from the scalar core
// in program order, raises every fault at commit, and queues one command for an engine. The
// scoreboard releases each command once its hazards have cleared. docs/maintainers/descriptor.md
// has the timing.
module pto_descriptor
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_descriptor_pkg::*;
  import pto_peers_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input addr_t  memory_last_i,
    input pe_id_t thread_id_i,

    // Commit. The header is held until commit_o.ready, and meanwhile the unit reads registers.
    input  logic        commit_valid_i,
    output commit_rsp_t commit_o,
    input  header_t     header_i,
    input  addr_t       pc_i,
    output gpr_t        gpr_index_o,
    input  word_t       gpr_value_i,
    output fault_t      fault_o,         // of a failed commit, without the PC

    // Ordering of the scalar core's accesses against the transfers in flight
    input  hazard_req_t hazard_i,
    output hazard_rsp_t hazard_o,
    output logic        drained_o, // no bundle is in flight

    // The engines, by engine_e
    output logic          [Engines-1:0] command_valid_o,
    input  logic          [Engines-1:0] command_ready_i,
    output transfer_t                   load_o,
    output transfer_t                   store_o,
    output move_t                       move_o,
    output matmul_t                     matmul_o,
    output vector_t                     vector_o,
    input  completion_t                 completion_i   [Engines],
    input  check_result_t               check_result_i,

    // The other PEs
    output logic            lock_req_o,
    input  logic            lock_grant_i,
    output rendezvous_req_t rendezvous_o,
    input  rendezvous_rsp_t rendezvous_i,
    output progress_t       progress_o,
    input  progress_t       progress_i  [NumPe],

    // abort_i follows a bus error in this PE or another. No bundle commits after it.
    input  logic       abort_i,
    output bus_error_t bus_error_o,

    output tile_read_t tile_read_o,
    input  logic       tile_read_ready_i,
    input  port_data_t tile_read_data_i,

    output activity_e                  activity_o,
    output activity_e                  engine_activity_o[Engines],
    output logic         [Engines-1:0] blocked_o,                   // the next command has a hazard
    output issue_trace_t               trace_o
);

  // Loads and matmuls queue up far behind the scalar core; stores and moves are fewer.
  localparam int unsigned LongQueue = InFlight / 2;
  localparam int unsigned ShortQueue = InFlight > 4 ? InFlight / 4 : 1;

  tag_t tag;
  tag_set_t unfinished, completed, shared_conflicts, dependent, waits_for_peers, waiting;
  logic commit_stalled, issue, dry_run, tag_free, tracker_room, retire;
  rendezvous_rsp_t rendezvous;
  logic [Engines-1:0] queue_ready;
  cells_t [Hands-1:0] retired;
  bundle_t bundle;
  transfer_t transfer;
  move_t move;
  matmul_t matmul;
  vector_t vector;
  activity_e vector_activity;

  assign drained_o = unfinished == '0;
  assign vector_activity = engine_activity_o[ENGINE_VECTOR];
  assign waiting = dependent | waits_for_peers;

  always_comb begin
    rendezvous = rendezvous_i;
    rendezvous.grant &= !abort_i;
  end

  pto_bundle_lock u_bundle_lock (
      .clk_i,
      .rst_ni,
      .commit_valid_i,
      .header_i,
      .stall_o  (commit_stalled),
      .drained_i(drained_o),
      .issued_i (issue),
      .lock_req_o,
      .lock_grant_i
  );

  pto_commit_unit u_commit (
      .clk_i,
      .rst_ni        (rst_ni && !abort_i),
      .memory_last_i,
      .thread_id_i,
      .valid_i       (commit_valid_i && !commit_stalled),
      .rsp_o         (commit_o),
      .fault_o,
      .header_i,
      .gpr_index_o,
      .gpr_value_i,
      .tag_i         (tag),
      .room_i        (tag_free && queue_ready[bundle.engine] && !abort_i),
      .unfinished_i  (unfinished),
      .retire_i      (retire),
      .retired_i     (retired),
      .issue_o       (issue),
      .bundle_o      (bundle),
      .transfer_o    (transfer),
      .move_o        (move),
      .matmul_o      (matmul),
      .vector_o      (vector),
      .tracker_room_i(tracker_room),
      .rendezvous_o,
      .rendezvous_i  (rendezvous),
      .vector_idle_i (vector_activity == ACTIVITY_IDLE),
      .dry_run_o     (dry_run),
      .check_result_i,
      .tile_read_o,
      .tile_read_ready_i,
      .tile_read_data_i,
      .activity_o,
      .trace_o
  );

  pto_scoreboard u_scoreboard (
      .clk_i,
      .rst_ni,
      .issue_i           (issue),
      .room_o            (tag_free),
      .tag_o             (tag),
      .bundle_i          (bundle),
      .pc_i,
      .collective_i      (rendezvous.grant),
      .shared_conflicts_o(shared_conflicts),
      .unfinished_o      (unfinished),
      .waiting_o         (dependent),
      .completed_o       (completed),
      .completion_i,
      .retire_o          (retire),
      .retired_o         (retired),
      .hazard_i,
      .hazard_o,
      .bus_error_o
  );

  if (Cooperates) begin : gen_tracker
    pto_collective_tracker u_tracker (
        .clk_i,
        .rst_ni,
        .thread_id_i,
        .room_o            (tracker_room),
        .collective_i      (rendezvous.grant),
        .issue_i           (issue),
        .tag_i             (tag),
        .bundle_i          (bundle),
        .shared_conflicts_i(shared_conflicts),
        .unfinished_i      (unfinished),
        .completed_i       (completed),
        .waiting_o         (waits_for_peers),
        .progress_o,
        .progress_i
    );
  end else begin : gen_no_tracker
    logic unused;
    assign unused = ^{shared_conflicts, completed, progress_i[0]};
    assign {tracker_room, waits_for_peers, progress_o} = '0;
  end

  pto_command_queue #(
      .command_t(transfer_t),
      .Depth(LongQueue)
  ) u_load_queue (
      .clk_i,
      .rst_ni,
      .in_valid_i (issue && bundle.engine == ENGINE_LOAD),
      .in_ready_o (queue_ready[ENGINE_LOAD]),
      .in_i       (transfer),
      .waiting_i  (waiting),
      .out_valid_o(command_valid_o[ENGINE_LOAD]),
      .out_ready_i(command_ready_i[ENGINE_LOAD]),
      .out_o      (load_o),
      .completed_i(completion_i[ENGINE_LOAD].valid),
      .blocked_o  (blocked_o[ENGINE_LOAD]),
      .activity_o (engine_activity_o[ENGINE_LOAD])
  );

  pto_command_queue #(
      .command_t(transfer_t),
      .Depth(ShortQueue)
  ) u_store_queue (
      .clk_i,
      .rst_ni,
      .in_valid_i (issue && bundle.engine == ENGINE_STORE),
      .in_ready_o (queue_ready[ENGINE_STORE]),
      .in_i       (transfer),
      .waiting_i  (waiting),
      .out_valid_o(command_valid_o[ENGINE_STORE]),
      .out_ready_i(command_ready_i[ENGINE_STORE]),
      .out_o      (store_o),
      .completed_i(completion_i[ENGINE_STORE].valid),
      .blocked_o  (blocked_o[ENGINE_STORE]),
      .activity_o (engine_activity_o[ENGINE_STORE])
  );

  pto_command_queue #(
      .command_t(move_t),
      .Depth(ShortQueue)
  ) u_move_queue (
      .clk_i,
      .rst_ni,
      .in_valid_i (issue && bundle.engine == ENGINE_MOVE),
      .in_ready_o (queue_ready[ENGINE_MOVE]),
      .in_i       (move),
      .waiting_i  (waiting),
      .out_valid_o(command_valid_o[ENGINE_MOVE]),
      .out_ready_i(command_ready_i[ENGINE_MOVE]),
      .out_o      (move_o),
      .completed_i(completion_i[ENGINE_MOVE].valid),
      .blocked_o  (blocked_o[ENGINE_MOVE]),
      .activity_o (engine_activity_o[ENGINE_MOVE])
  );

  pto_command_queue #(
      .command_t(matmul_t),
      .Depth(LongQueue)
  ) u_cube_queue (
      .clk_i,
      .rst_ni,
      .in_valid_i (issue && bundle.engine == ENGINE_CUBE),
      .in_ready_o (queue_ready[ENGINE_CUBE]),
      .in_i       (matmul),
      .waiting_i  (waiting),
      .out_valid_o(command_valid_o[ENGINE_CUBE]),
      .out_ready_i(command_ready_i[ENGINE_CUBE]),
      .out_o      (matmul_o),
      .completed_i(completion_i[ENGINE_CUBE].valid),
      .blocked_o  (blocked_o[ENGINE_CUBE]),
      .activity_o (engine_activity_o[ENGINE_CUBE])
  );

  // A dry run carries the tag that its bundle will get. It is still free, so it has no hazards.
  if (HasVector) begin : gen_vector_queue
    vector_t command;

    always_comb begin
      command = vector;
      command.dry_run = dry_run;
    end

    pto_command_queue #(
        .command_t(vector_t),
        .Depth(InFlight)
    ) u_vector_queue (
        .clk_i,
        .rst_ni,
        .in_valid_i (dry_run || (issue && bundle.engine == ENGINE_VECTOR)),
        .in_ready_o (queue_ready[ENGINE_VECTOR]),
        .in_i       (command),
        .waiting_i  (waiting & unfinished),
        .out_valid_o(command_valid_o[ENGINE_VECTOR]),
        .out_ready_i(command_ready_i[ENGINE_VECTOR]),
        .out_o      (vector_o),
        .completed_i(completion_i[ENGINE_VECTOR].valid || check_result_i.valid),
        .blocked_o  (blocked_o[ENGINE_VECTOR]),
        .activity_o (engine_activity_o[ENGINE_VECTOR])
    );
  end else begin : gen_no_vector_queue
    logic unused;
    assign unused = ^{vector, dry_run, command_ready_i[ENGINE_VECTOR]};
    assign {queue_ready[ENGINE_VECTOR], command_valid_o[ENGINE_VECTOR]} = '0;
    assign {vector_o, blocked_o[ENGINE_VECTOR]} = '0;
    assign engine_activity_o[ENGINE_VECTOR] = ACTIVITY_IDLE;
  end

`ifndef SYNTHESIS
  logic [Engines-1:0] dry_runs;
  assign dry_runs = Engines'(vector_o.dry_run) << ENGINE_VECTOR;

  pto_scoreboard_checker u_scoreboard_checker (
      .clk_i,
      .rst_ni,
      .issue_i  (issue),
      .tag_i    (tag),
      .bundle_i (bundle),
      .started_i(command_valid_o & command_ready_i & ~dry_runs),
      .completion_i,
      .retire_i (retire)
  );
`endif

endmodule
