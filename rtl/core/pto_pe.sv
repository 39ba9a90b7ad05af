// One processing element: the scalar core, the descriptor unit, the engines and the Local tiles.
// The Shared tiles and the memory port are outside, since a core's PEs have them in common.
//
// It runs from the end of reset to its first fault, and halts when nothing is left in flight.
module pto_pe
  import pto_config_pkg::*;
  import pto_isa_pkg::*;
  import pto_pkg::*;
  import pto_peers_pkg::*;
  import pto_tile_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    // Constant while the PE runs. Addresses from 0 to memory_last_i exist.
    input word_t  entry_i,
    input word_t  stack_i,
    input addr_t  memory_last_i,
    input pe_id_t thread_id_i,
    input word_t  cycle_i,

    // Memory, by axi_reader_e and axi_writer_e
    output logic            [Readers-1:0] ar_valid_o,
    input  logic            [Readers-1:0] ar_ready_i,
    output burst_t                        ar_o       [Readers],
    input  logic            [Readers-1:0] r_valid_i,
    output logic            [Readers-1:0] r_ready_o,
    input  read_beat_t                    r_i,
    output logic            [Writers-1:0] w_valid_o,
    input  logic            [Writers-1:0] w_ready_i,
    output write_beat_t                   w_o        [Writers],
    input  write_response_t               b_i        [Writers],
    input  write_snoop_t                      written_i,

    // The Shared store
    output logic        shared_read_valid_o,
    input  logic        shared_read_ready_i,
    output tile_addr_t  shared_read_address_o,
    input  port_data_t  shared_read_data_i,
    output logic        shared_write_valid_o,
    input  logic        shared_write_ready_i,
    output tile_write_t shared_write_o,

    // The other PEs, by way of pto_peers or directly
    output standing_e standing_o,
    input  logic      stopping_i,
    input  logic      aborting_i,
    output arrival_t  arrival_o,
    input  meeting_t  meeting_i,
    output logic      asks_turn_o,
    input  logic      turn_i,
    output progress_t progress_o,
    input  progress_t progress_i [NumPe],
    output offer_t    offer_o,
    input  offer_t    offers_i   [NumPe],

    // Status
    output logic           halted_o,
    output fault_t         fault_o,
    output numeric_flags_t flags_o,
    output macs_t          macs_o,
    output cube_use_e      cube_use_o,
    output activity_e      scalar_activity_o,
    output activity_e      descriptor_activity_o,
    output activity_e      engine_activity_o    [Engines],

    // Trace
    output scalar_trace_t                   scalar_trace_o,
    output issue_trace_t                    issue_trace_o,
    output logic          [    Engines-1:0] blocked_o,
    output logic          [    Engines-1:0] started_o,
    output completion_t                     completion_o  [    Engines],
    output logic          [TileWriters-1:0] tile_written_o,
    output tile_writes_t                    tile_write_o
);

  logic [TileReaders-1:0] read_valid, read_ready;
  tile_addr_t read_address[TileReaders];
  tile_words_t read_data;
  logic [TileWriters-1:0] write_valid, write_ready;

  /////////////////
  // Scalar core //
  /////////////////

  header_t open_header;
  logic commit_valid, commit_ready, commit_failed, commit_stores;
  logic data_write, data_blocked, fetch_blocked, bus_error, abort;
  logic scalar_asks_turn, scalar_halting, scalar_halted;
  span_t commit_span, data_span, fetch_span;
  gpr_t gpr_index;
  word_t gpr_value, pc, halt_value;
  rule_e halt_rule;
  logic drained;
  flags_update_t scalar_flags;

  assign abort = bus_error || aborting_i;

  pto_scalar u_scalar (
      .clk_i,
      .rst_ni,
      .entry_i,
      .stack_i,
      .memory_last_i,
      .thread_id_i,
      .cycle_i,
      .fetch_ar_valid_o(ar_valid_o[READER_FETCH]),
      .fetch_ar_ready_i(ar_ready_i[READER_FETCH]),
      .fetch_ar_o      (ar_o[READER_FETCH]),
      .fetch_r_valid_i (r_valid_i[READER_FETCH]),
      .fetch_r_ready_o (r_ready_o[READER_FETCH]),
      .ar_valid_o      (ar_valid_o[READER_SCALAR]),
      .ar_ready_i      (ar_ready_i[READER_SCALAR]),
      .ar_o            (ar_o[READER_SCALAR]),
      .r_valid_i       (r_valid_i[READER_SCALAR]),
      .r_ready_o       (r_ready_o[READER_SCALAR]),
      .r_i,
      .w_valid_o       (w_valid_o[WRITER_SCALAR]),
      .w_ready_i       (w_ready_i[WRITER_SCALAR]),
      .w_o             (w_o[WRITER_SCALAR]),
      .b_i             (b_i[WRITER_SCALAR]),
      .data_span_o     (data_span),
      .data_write_o    (data_write),
      .data_blocked_i  (data_blocked),
      .fetch_span_o    (fetch_span),
      .fetch_blocked_i (fetch_blocked),
      .header_o        (open_header),
      .commit_valid_o  (commit_valid),
      .commit_ready_i  (commit_ready),
      .commit_failed_i (commit_failed),
      .commit_stores_i (commit_stores),
      .commit_span_i   (commit_span),
      .gpr_index_i     (gpr_index),
      .gpr_value_o     (gpr_value),
      .drained_i       (drained),
      .flags_i         (flags_o),
      .flags_o         (scalar_flags),
      .written_i,
      .asks_turn_o     (scalar_asks_turn),
      .turn_i,
      .last_i          (stopping_i),
      .stop_i          (abort),
      .halting_o       (scalar_halting),
      .halted_o        (scalar_halted),
      .rule_o          (halt_rule),
      .pc_o            (pc),
      .value_o         (halt_value),
      .activity_o      (scalar_activity_o),
      .trace_o         (scalar_trace_o)
  );

  /////////////////////
  // Descriptor unit //
  /////////////////////

  logic [Engines-1:0] command_valid, command_ready;
  transfer_t load_command, store_command;
  move_t move_command;
  matmul_t cube_command;
  vector_t vector_command;
  check_result_t trial_verdict;
  fault_t commit_fault;
  addr_t bus_error_address, bus_error_pc;

  logic commit_held, bundle_asks_turn;

  pto_bundle_lock u_bundle_turn (
      .clk_i,
      .rst_ni,
      .commits_i(commit_valid),
      .header_i (open_header),
      .held_o   (commit_held),
      .drained_i(drained),
      .issued_i (issue_trace_o.valid),
      .asks_o   (bundle_asks_turn),
      .turn_i
  );

  assign asks_turn_o = scalar_asks_turn || bundle_asks_turn;

  pto_descriptor u_descriptor (
      .clk_i,
      .rst_ni,
      .memory_last_i,
      .thread_id_i,
      .commit_valid_i     (commit_valid && !commit_held),
      .commit_ready_o     (commit_ready),
      .commit_failed_o    (commit_failed),
      .commit_stores_o    (commit_stores),
      .commit_span_o      (commit_span),
      .header_i           (open_header),
      .pc_i               (addr_t'(pc)),
      .gpr_index_o        (gpr_index),
      .gpr_value_i        (gpr_value),
      .fault_o            (commit_fault),
      .data_span_i        (data_span),
      .data_write_i       (data_write),
      .data_blocked_o     (data_blocked),
      .fetch_span_i       (fetch_span),
      .fetch_blocked_o    (fetch_blocked),
      .drained_o          (drained),
      .command_valid_o    (command_valid),
      .command_ready_i    (command_ready),
      .load_o             (load_command),
      .store_o            (store_command),
      .move_o             (move_command),
      .matmul_o           (cube_command),
      .vector_o           (vector_command),
      .completion_i       (completion_o),
      .check_result_i          (trial_verdict),
      .arrival_o,
      .meeting_i,
      .progress_o,
      .progress_i,
      .abort_i            (abort),
      .bus_error_o        (bus_error),
      .bus_error_address_o(bus_error_address),
      .bus_error_pc_o     (bus_error_pc),
      .tile_read_valid_o  (read_valid[DescriptorRead]),
      .tile_read_ready_i  (read_ready[DescriptorRead]),
      .tile_read_address_o(read_address[DescriptorRead]),
      .tile_read_data_i   (read_data[DescriptorRead]),
      .activity_o         (descriptor_activity_o),
      .engine_activity_o,
      .blocked_o,
      .trace_o            (issue_trace_o)
  );

  /////////////
  // Engines //
  /////////////

  pto_load u_load (
      .clk_i,
      .rst_ni,
      .command_valid_i   (command_valid[ENGINE_LOAD]),
      .command_ready_o   (command_ready[ENGINE_LOAD]),
      .command_i         (load_command),
      .completion_o      (completion_o[ENGINE_LOAD]),
      .ar_valid_o        (ar_valid_o[READER_LOAD]),
      .ar_ready_i        (ar_ready_i[READER_LOAD]),
      .ar_o              (ar_o[READER_LOAD]),
      .r_valid_i         (r_valid_i[READER_LOAD]),
      .r_ready_o         (r_ready_o[READER_LOAD]),
      .r_i,
      .tile_write_valid_o(write_valid[TILE_WRITER_LOAD]),
      .tile_write_ready_i(write_ready[TILE_WRITER_LOAD]),
      .tile_write_o      (tile_write_o[TILE_WRITER_LOAD])
  );

  pto_store u_store (
      .clk_i,
      .rst_ni,
      .command_valid_i    (command_valid[ENGINE_STORE]),
      .command_ready_o    (command_ready[ENGINE_STORE]),
      .command_i          (store_command),
      .completion_o       (completion_o[ENGINE_STORE]),
      .ar_valid_o         (ar_valid_o[READER_STORE]),
      .ar_ready_i         (ar_ready_i[READER_STORE]),
      .ar_o               (ar_o[READER_STORE]),
      .r_valid_i          (r_valid_i[READER_STORE]),
      .r_ready_o          (r_ready_o[READER_STORE]),
      .r_i,
      .w_valid_o          (w_valid_o[WRITER_STORE]),
      .w_ready_i          (w_ready_i[WRITER_STORE]),
      .w_o                (w_o[WRITER_STORE]),
      .b_i                (b_i[WRITER_STORE]),
      .tile_read_valid_o  (read_valid[StoreRead]),
      .tile_read_ready_i  (read_ready[StoreRead]),
      .tile_read_address_o(read_address[StoreRead]),
      .tile_read_data_i   (read_data[StoreRead])
  );

  pto_move u_move (
      .clk_i,
      .rst_ni,
      .command_valid_i    (command_valid[ENGINE_MOVE]),
      .command_ready_o    (command_ready[ENGINE_MOVE]),
      .command_i          (move_command),
      .completion_o       (completion_o[ENGINE_MOVE]),
      .tile_read_valid_o  (read_valid[MoveRead]),
      .tile_read_ready_i  (read_ready[MoveRead]),
      .tile_read_address_o(read_address[MoveRead]),
      .tile_read_data_i   (read_data[MoveRead]),
      .tile_write_valid_o (write_valid[TILE_WRITER_MOVE]),
      .tile_write_ready_i (write_ready[TILE_WRITER_MOVE]),
      .tile_write_o       (tile_write_o[TILE_WRITER_MOVE]),
      .offer_o,
      .offers_i
  );

  numeric_flags_t cube_flags;
  cube_status_t cube_status;
  tile_addr_t cube_read_address[CubeReads];
  cube_words_t cube_read_data;

  for (genvar port = 0; port < CubeReads; port++) begin : gen_cube_reads
    assign read_address[port]   = cube_read_address[port];
    assign cube_read_data[port] = read_data[port];
  end

  pto_cube u_cube (
      .clk_i,
      .rst_ni,
      .command_valid_i    (command_valid[ENGINE_CUBE]),
      .command_ready_o    (command_ready[ENGINE_CUBE]),
      .command_i          (cube_command),
      .completion_o       (completion_o[ENGINE_CUBE]),
      .flags_o            (cube_flags),
      .macs_o,
      .status_o           (cube_status),
      .tile_read_valid_o  (read_valid[CubeReads-1:0]),
      .tile_read_ready_i  (read_ready[CubeReads-1:0]),
      .tile_read_address_o(cube_read_address),
      .tile_read_data_i   (cube_read_data),
      .tile_write_valid_o (write_valid[TILE_WRITER_CUBE]),
      .tile_write_ready_i (write_ready[TILE_WRITER_CUBE]),
      .tile_write_o       (tile_write_o[TILE_WRITER_CUBE])
  );

  numeric_flags_t vector_flags;
  logic vector_done;

  assign vector_done = completion_o[ENGINE_VECTOR].valid;

  if (HasVector) begin : gen_vector
    tile_addr_t address[VectorReads];
    vector_words_t data;

    for (genvar port = 0; port < VectorReads; port++) begin : gen_reads
      assign read_address[VectorRead+port] = address[port];
      assign data[port] = read_data[VectorRead+port];
    end

    pto_vector u_vector (
        .clk_i,
        .rst_ni,
        .memory_last_i,
        .command_valid_i    (command_valid[ENGINE_VECTOR]),
        .command_ready_o    (command_ready[ENGINE_VECTOR]),
        .command_i          (vector_command),
        .completion_o       (completion_o[ENGINE_VECTOR]),
        .flags_o            (vector_flags),
        .check_result_o          (trial_verdict),
        .ar_valid_o         (ar_valid_o[READER_VECTOR]),
        .ar_ready_i         (ar_ready_i[READER_VECTOR]),
        .ar_o               (ar_o[READER_VECTOR]),
        .r_valid_i          (r_valid_i[READER_VECTOR]),
        .r_ready_o          (r_ready_o[READER_VECTOR]),
        .r_i,
        .w_valid_o          (w_valid_o[WRITER_VECTOR]),
        .w_ready_i          (w_ready_i[WRITER_VECTOR]),
        .w_o                (w_o[WRITER_VECTOR]),
        .b_i                (b_i[WRITER_VECTOR]),
        .tile_read_valid_o  (read_valid[VectorRead+:VectorReads]),
        .tile_read_ready_i  (read_ready[VectorRead+:VectorReads]),
        .tile_read_address_o(address),
        .tile_read_data_i   (data),
        .tile_write_valid_o (write_valid[TILE_WRITER_VECTOR]),
        .tile_write_ready_i (write_ready[TILE_WRITER_VECTOR]),
        .tile_write_o       (tile_write_o[TILE_WRITER_VECTOR])
    );
  end else begin : gen_no_vector
    assign {command_ready[ENGINE_VECTOR], write_valid[TILE_WRITER_VECTOR]} = '0;
    assign {vector_flags, trial_verdict} = '0;
    assign completion_o[ENGINE_VECTOR] = '0;
    assign tile_write_o[TILE_WRITER_VECTOR] = '0;
  end

  pto_tile_store u_tile_store (
      .clk_i,
      .read_valid_i  (read_valid),
      .read_ready_o  (read_ready),
      .read_address_i(read_address),
      .read_data_o   (read_data),
      .write_valid_i (write_valid),
      .write_ready_o (write_ready),
      .write_i       (tile_write_o),
      .shared_read_valid_o,
      .shared_read_ready_i,
      .shared_read_address_o,
      .shared_read_data_i,
      .shared_write_valid_o,
      .shared_write_ready_i,
      .shared_write_o
  );

  assign tile_written_o = write_valid & write_ready;

  ////////////
  // Status //
  ////////////

  pto_cycle_account u_cycle_account (
      .clk_i,
      .rst_ni,
      .cube_i           (cube_status),
      .macs_i           (macs_o),
      .product_blocked_i(blocked_o[ENGINE_CUBE]),
      .scalar_halted_i  (scalar_halted),
      .use_o            (cube_use_o)
  );

  // A trial is part of its bundle's commit.
  always_comb begin
    started_o = command_valid & command_ready;
    started_o[ENGINE_VECTOR] &= !vector_command.dry_run;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      flags_o <= '0;
    end else begin
      flags_o <= (scalar_flags.clear ? '0 : flags_o) | scalar_flags.raised |
          (completion_o[ENGINE_CUBE].valid ? cube_flags : '0) | (vector_done ? vector_flags : '0);
    end
  end

  pto_pe_status u_status (
      .clk_i,
      .rst_ni,
      .scalar_halting_i   (scalar_halting),
      .scalar_halted_i    (scalar_halted),
      .scalar_rule_i      (halt_rule),
      .scalar_value_i     (halt_value),
      .pc_i               (pc),
      .commit_fault_i     (commit_fault),
      .bus_error_i        (bus_error),
      .bus_error_pc_i     (bus_error_pc),
      .bus_error_address_i(bus_error_address),
      .engine_activity_i  (engine_activity_o),
      .aborting_i,
      .halted_o,
      .standing_o,
      .fault_o
  );

endmodule
